# SPDX-License-Identifier: GPL-2.0-or-later
"""Fairway says that a limit holds a job exactly when slurmctld holds it, and names that limit."""

import json
import re
from collections import Counter

import pytest

from harness import STOCK, Account, Nodes, Tree, User, state, wait_until
from random_limits import KINDS, USERS, Department

DEPARTMENTS = len(KINDS)
ROUNDS = 8

#: The first pattern that one of Slurm's reasons matches gives the limit's name on a QOS.
REASONS = {
    "GrpJobs": "GrpJobs", "GrpWall": "GrpWall", "Grp.*RunMin": "GrpTRESRunMins",
    "Grp.*Minutes": "GrpTRESMins", "Grp": "GrpTRES", "JobsPerAccount": "MaxJobsPerAccount",
    "MaxJobs": "MaxJobsPerUser", "MaxWall": "MaxWall", "RunMinsPerUser": "MaxTRESRunMinsPerUser",
    "RunMinsPerAccount": "MaxTRESRunMinsPerAccount", "MinutesPerJob": "MaxTRESMinsPerJob",
    "PerJob": "MaxTRESPerJob", "PerNode": "MaxTRESPerNode", "PerUser": "MaxTRESPerUser",
    "PerAccount": "MaxTRESPerAccount", "QOSMin": "MinTRESPerJob",
}


def slurms_limit(job):
    """Whose limit holds a job, and of which kind; None if none does."""
    kinds = [kind for pattern, kind in REASONS.items() if re.search(pattern, job.reason)]
    if job.state != "PENDING" or not kinds:
        return None
    return "association" if job.reason.startswith("Assoc") else "QOS", kinds[0]


def our_limit(row):
    if "limit" not in row:
        return None
    owner, name = row["limit"]["owner"], row["limit"]["name"]
    return "QOS" if owner.startswith("QOS ") else "association", (
        "MaxJobsPerUser" if name == "MaxJobs" else name
    )


def start_cluster(make_cluster, departments, enforce):
    cluster = make_cluster(
        plugin=STOCK, logins=USERS, nodes=[Nodes(count=2, cpus=1000)],
        # With no cycle during the test, nothing is charged.
        settings={"AccountingStorageEnforce": enforce, "PriorityCalcPeriod": 60,
                  "AccountingStorageTRES": "license/tool", "Licenses": "tool:10000"},
    )
    # slurmdbd knows the licence only once slurmctld has run.
    cluster.stop_controller()
    cluster.load_tree(Tree(
        [account for each in departments for account in each.accounts],
        [user for each in departments for user in each.users],
        {name: words for each in departments for name, words in each.qos.items()},
    ))
    cluster.configure(partitions=[each.partition for each in departments])

    def ids(query):
        rows = (line.split("|") for line in cluster.sacctmgr(f"-nP show {query}").splitlines())
        return {tuple(row[:-1]): int(row[-1]) for row in rows}

    users, qos = ids("assoc format=account,user,id"), ids("qos format=name,id")
    state.write_budgets(cluster.state_dir / "assoc_usage", {
        users[user.account, user.name]: each.spent() for each in departments for user in each.users
    }, cluster.clock.now())
    state.write_budgets(cluster.state_dir / "qos_usage", {
        qos[name, ]: each.spent() for each in departments for name in each.qos
    }, cluster.clock.now())
    cluster.start_controller()
    cluster.hail_nodes()
    return cluster


def play_round(cluster, departments):
    """Each department submits a job. Gives Fairway's row from before its release, and its fate."""
    jobs = [cluster.submit("--hold", options, user=user)
            for user, options in (each.job() for each in departments)]
    rows = {row["id"]: row for row in json.loads(cluster.fairway("queue", "--json").stdout)["jobs"]}
    cluster.scontrol(f"release {','.join(map(str, jobs))}")

    def decided():
        found = cluster.jobs()
        waiting = [job for job in jobs if found[job].state != "RUNNING"]
        return all(slurms_limit(found[job]) for job in waiting) and found

    fates = wait_until(decided, "each job to start or to meet a limit")
    if held := [job for job in jobs if slurms_limit(fates[job])]:
        cluster.run("scancel", *held)
    return [(rows[job], fates[job]) for job in jobs]


def compare(make_cluster, enforce, seed):
    """Returns how many jobs each owner and kind of limit held; None counts those that started."""
    departments = [Department(seed, number) for number in range(DEPARTMENTS)]
    cluster = start_cluster(make_cluster, departments, enforce)
    seen = Counter()
    for _ in range(ROUNDS):
        for row, job in play_round(cluster, departments):
            ours, theirs = our_limit(row), slurms_limit(job)
            context = f"{job}\n{row.get('limit')}\n{vars(departments[int(job.partition[1:])])}"
            assert (ours is None) == (theirs is None), context
            # Of several limits that hold a job, slurmctld may come to one on nodes first.
            assert ours == theirs or re.search("Node(Limit|Per)", job.reason), context
            seen[theirs] += 1
    return seen


@pytest.mark.parametrize("enforce, seed", [("limits,qos", 3), ("safe,qos", 2)])
def test_a_job_is_held_exactly_when_slurm_holds_it(make_cluster, enforce, seed):
    seen = compare(make_cluster, enforce, seed)
    started = seen.pop(None)
    assert min(started, sum(seen.values())) >= DEPARTMENTS * ROUNDS // 4
    assert len({kind for _, kind in seen}) >= 11, seen
    assert {"GrpTRESMins", "GrpWall"} <= {kind for _, kind in seen}
    assert {owner for owner, _ in seen} == {"QOS", "association"}


@pytest.mark.parametrize("limit", ["GrpTRES", "MaxTRESPerUser", "MaxTRESPerAccount"])
def test_a_node_that_jobs_share_counts_once(make_cluster, limit):
    cluster = make_cluster(
        plugin=STOCK, nodes=[Nodes(count=2, cpus=4)],
        tree=Tree([Account("lab")], [User("ana", "lab")], {"normal": f"{limit}=node=1"}),
    )

    def named(job):
        return json.loads(cluster.fairway("why", "--json", job).stdout)["job"].get("limit")

    for _ in range(2):
        cluster.wait_state(cluster.submit("-c1 --mem=1", user="ana"), "RUNNING")
    fits = cluster.submit("--hold -c1 --mem=1", user="ana")
    assert named(fits) is None
    cluster.scontrol(f"release {fits}")
    cluster.wait_state(fits, "RUNNING")

    too_wide = cluster.submit("-c2 --mem=1", user="ana")
    wait_until(lambda: slurms_limit(cluster.jobs()[too_wide]), "slurmctld to hold the job")
    assert {"name": limit, "limit": 1, "used": 1}.items() <= named(too_wide).items()


def test_no_limit_is_named_for_a_job_that_has_a_way_round_it(make_cluster):
    cluster = make_cluster(
        plugin=STOCK,
        settings={"AccountingStorageEnforce": "safe,qos", "SchedulerType": "sched/backfill",
                  "SchedulerParameters": "bf_interval=1"},
        tree=Tree([Account("lab", options="MaxTRESMinsPerJob=cpu=100")], [User("ana", "lab")],
                  {"narrow": "MaxTRESPerUser=cpu=1"}),
        partitions=["first Nodes=ALL QOS=narrow", "open Nodes=ALL Default=YES"],
    )

    def is_named(job):
        answer = json.loads(cluster.fairway("why", "--json", job).stdout)["job"]
        return answer["limit"] is not None

    for pair in (("-t200", "-t200 --time-min=30"), ("-t9 -c2 -p first", "-t9 -c2 -p first,open")):
        held, free = (cluster.submit("--hold", options, user="ana") for options in pair)
        assert (is_named(held), is_named(free)) == (True, False)
        cluster.scontrol(f"release {held},{free}")
        cluster.wait_state(free, "RUNNING")
        wait_until(lambda: slurms_limit(cluster.jobs()[held]), "slurmctld to hold the other")


def test_a_job_without_a_time_limit_gets_the_one_that_forecast_bills(make_cluster):
    cluster = make_cluster(
        plugin=STOCK, slurmd=False,
        tree=Tree([Account("lab", options="MaxWallDurationPerJob=50")], [User("ana", "lab")], {
            "short": "MaxWall=20", "budget": "GrpWall=30", "long": "MaxWall=500",
            "strict": "MaxTRESMinsPerJob=cpu=80 Flags=DenyOnLimit",
        }),
        partitions=[
            "open Nodes=ALL", "capped Nodes=ALL MaxTime=100", "set Nodes=ALL DefaultTime=25",
        ],
    )
    for partition, qos in [
        ("open", "normal"), ("open", "short"), ("open", "budget"), ("open", "long"),
        ("open", "strict"), ("capped", "short"), ("capped", "long"), ("set", "short"),
        ("set", "long"),
    ]:
        options = f"-p {partition} -q {qos} -c 2"
        job = cluster.submit(options, user="ana")
        shown = re.findall(r"TimeLimit=(\d+):(\d+)", cluster.scontrol(f"show job {job}"))
        hours, minutes = map(int, shown[0])
        report = cluster.fairway("forecast", "--json", *options.split(), user="ana").stdout
        limit, bill = 60 * hours + minutes, json.loads(report)["job"]
        # Slurm's default can itself be over the partition's MaxTime or the QOS's MaxWall.
        never = (partition == "capped" and limit > 100) or (qos == "short" and limit > 20)
        assert (bill["never"], bill["seconds"]) == (never, None if never else 60 * limit), options
