# SPDX-License-Identifier: GPL-2.0-or-later
"""snapshot, queue and why, run by ordinary users against a real controller."""

import dataclasses
import json
import math

import pytest

from harness import ALIAS, FAIRWAY, STOCK, Account, Nodes, User, small_tree, wait_until

WEIGHTS = {
    "PriorityWeightAge": 70001, "PriorityWeightAssoc": 333, "PriorityWeightJobSize": 777,
    "PriorityWeightPartition": 1000, "PriorityWeightQOS": 5000, "PriorityMaxAge": 30,
    "PriorityWeightTRES": "CPU=101,Mem=7000",
}
# No cycle but a restart's, so that two readings see the same priorities.
BASE = {
    "PriorityCalcPeriod": 60, "PriorityParameters": None, "Licenses": "seat:1",
    "PreemptType": None, "PreemptMode": None, "PrivateData": None, "PriorityFlags": None,
    "FairShareDampeningFactor": None, **dict.fromkeys(WEIGHTS),
}


@pytest.fixture(scope="module")
def shared(make_module_cluster):
    tree = small_tree()
    tree = dataclasses.replace(
        tree,
        accounts=[*tree.accounts, Account("capped", options="GrpTRES=cpu=2 Priority=3")],
        users=[*tree.users, User("kirk", "capped", usage=9e7), User("uhura", "capped", usage=1e7)],
        qos={"normal": "Priority=1", "urgent": "Priority=3 Preempt=normal",
             "single": "MaxJobsPerUser=1"},
    )
    return make_module_cluster(
        plugin=STOCK, tree=tree, settings=BASE, nodes=[Nodes(cpus=6)],
        partitions=["batch Nodes=ALL Default=YES PriorityJobFactor=3",
                    "other Nodes=ALL PriorityJobFactor=7",
                    "fast Nodes=ALL PriorityTier=5 PriorityJobFactor=1"],
    )


@pytest.fixture
def cluster(shared):
    yield shared
    active = "--states=pending,running,completing"
    if jobs := shared.jobs(active):
        shared.run("scancel", *jobs, check=False)
    wait_until(lambda: not shared.jobs(active), "an empty queue")


def ask(cluster, *arguments, user="spock"):
    return json.loads(cluster.fairway(*arguments, "--json", user=user).stdout)


def occupy(cluster, options="-c6", user="potter"):
    job = cluster.submit(options, user=user)
    cluster.wait_state(job, "RUNNING")
    return job


def wait_reason(cluster, job, reason):
    wait_until(lambda: cluster.job(job).reason == reason, f"job {job} to wait for {reason}")


@pytest.mark.parametrize("plugin, preemption", [(STOCK, "qos"), (FAIRWAY, "partition_prio")])
def test_queue_predicts_the_order_in_which_jobs_start(cluster, plugin, preemption):
    cluster.restart(
        {**BASE, "PreemptType": f"preempt/{preemption}", "PreemptMode": "CANCEL"}, plugin=plugin
    )
    cluster.scontrol(
        f"create reservation ReservationName={preemption} StartTime=now Duration=10"
        " Flags=ANY_NODES Licenses=seat:1 Users=picard"
    )
    blocker = occupy(cluster, "-c6 -p fast -q urgent")
    record = cluster.folder / f"started-{preemption}"
    record.touch()
    record.chmod(0o666)

    def submit(options, user):
        script = f"echo $SLURM_JOB_ID >>{record}"
        return cluster.submit("-c6 -t1", options, user=user, script=script)

    plain = submit("", "spock")
    twin = submit("", "spock")
    best = submit("", "hermione")
    tiered = submit("-p fast --nice=9000", "picard")
    reserved = submit(f"--reservation={preemption} --nice=9500", "picard")
    urgent = submit("-q urgent --nice=9900", "picard")
    held = submit("--hold", "hermione")

    listing = ask(cluster, "queue")["jobs"]
    predicted = [job["id"] for job in listing if job["position"]]
    assert (listing[-1]["id"], listing[-1]["waits_for"]) == (held, "held")
    by_priority = sorted(predicted, key=lambda job: -cluster.job(job).priority)
    assert by_priority[:3] == [best, plain, twin] != predicted[:3]
    leader = urgent if preemption == "qos" else tiered
    assert ask(cluster, "why", reserved, leader)["decided_by"] == "preemption"

    cluster.cancel(blocker)
    wait_until(lambda: len(record.read_text().split()) == len(predicted), "all jobs to start")
    assert list(map(int, record.read_text().split())) == predicted
    cluster.wait_state(reserved, "COMPLETED", "PREEMPTED", "CANCELLED")
    cluster.scontrol(f"delete ReservationName={preemption}")


@pytest.mark.parametrize("plugin", [STOCK, FAIRWAY])
def test_terms_are_sprios_and_add_up_to_the_priority(cluster, plugin):
    cluster.restart({**BASE, **WEIGHTS}, plugin=plugin)
    blocker = occupy(cluster)
    first = cluster.submit("-c2 --mem=3G", user="spock")
    jobs = [
        first,
        cluster.submit("-c5 -q urgent --nice=1234", user="hermione"),
        twofold := cluster.submit("-p batch,other", user="picard"),
        cluster.submit("-A capped --array=1-9", user="kirk"),
        sited := cluster.submit(user="kirk"),
        fixed := cluster.submit(user="malfoy"),
    ]
    dependent = cluster.submit(f"-d afterok:{blocker}", user="spock")
    cluster.scontrol(f"update JobId={sited} SiteFactor=55")
    cluster.scontrol(f"update JobId={fixed} Priority=4242")
    cluster.wait_accruing(first)
    cluster.clock.wait_past(cluster.clock.now() + 1)
    cluster.restart()

    columns = {"age": "age", "association": "association", "fair share": "fairshare",
               "size": "size", "partition": "partition_term", "qos": "qos_term", "site": "site"}
    rows = {(int(row["job"]), row["partition"]): row for row in cluster.sprio()}
    listing = ask(cluster, "queue")["jobs"]
    assert len(rows) == len(jobs) + 1 == len(listing) - 1
    for job in listing:
        terms = {term["name"]: term["points"] for term in job["terms"]}
        assert math.floor(sum(terms.values()) + 1e-6) == job["priority"], job
        if job["id"] in (dependent, fixed):
            continue
        row = rows[job["id"], job["partition"]]
        assert "other" not in terms and abs(float(row["priority"]) - job["priority"]) <= 1
        for name, column in columns.items():
            assert terms.get(name, 0) == pytest.approx(float(row[column]), abs=0.51), name

    real = cluster.jobs()
    for job in [*jobs, dependent]:
        answer = ask(cluster, "why", job)["job"]
        total = sum(term["points"] for term in answer["terms"])
        assert math.floor(total + 1e-6) == answer["priority"]
        # squeue shows one priority for a job that has one in each of its partitions.
        assert answer["priority"] == real[job].priority or answer["partition"] == "other"
        assert all(term["cause"] for term in answer["terms"])
    assert ask(cluster, "why", first)["job"]["terms"][0]["points"] > 0
    assert [term["name"] for term in ask(cluster, "why", fixed)["job"]["terms"]] == ["fixed"]

    saved = cluster.fairway("snapshot", user="spock").stdout
    again = cluster.fairway("queue", "--json", "--from", "-", stdin=saved).stdout
    assert json.loads(again)["jobs"] == ask(cluster, "queue", "-M", "test")["jobs"]

    cluster.scontrol(f"update JobId={twofold} Priority=4242")
    assert [job["priority"] for job in ask(cluster, "queue", "-j", twofold)["jobs"]] == [4242] * 2


def test_the_verdict_names_what_holds_a_job_back(cluster):
    cluster.restart(BASE, plugin=STOCK)
    running = occupy(cluster, "-c2 -A capped", "kirk")
    occupy(cluster, "-q single", "spock")
    by_account = cluster.submit(user="uhura")
    by_qos = cluster.submit("-q single", user="spock")
    dependent = cluster.submit(f"-d afterok:{running}", user="spock")
    later = cluster.submit("--begin=now+3hours", user="spock")
    held = cluster.submit("--hold", user="spock")
    wait_reason(cluster, by_account, "AssocGrpCpuLimit")
    wait_reason(cluster, by_qos, "QOSMaxJobsPerUserLimit")
    head = cluster.submit("-c6", user="hermione")
    behind = cluster.submit("-c6", user="picard")
    parts = cluster.submit("-c3 : -c3", user="picard")
    wait_reason(cluster, head, "Resources")

    expected = {
        by_account: "account capped has GrpTRES cpu=2, with 2 taken, and the job needs 1",
        by_qos: "QOS single has MaxJobsPerUser=1, with 1 running",
        dependent: f"waits for a dependency: afterok:{running}",
        later: "waits for its begin time",
        held: "is held by its owner",
        head: "is next in line",
        behind: "waits its turn behind 1 job",
        running: "is not waiting",
        f"{parts}+1": f"Job {parts}+1 ",
    }
    for job, words in expected.items():
        assert words in cluster.fairway("why", job, user="spock").stdout.splitlines()[0]


@pytest.mark.parametrize("flags", [None, "NO_FAIR_TREE"])
def test_private_data_hides_others_and_the_answer_says_so(cluster, flags):
    cluster.restart({
        **BASE, "PriorityFlags": flags, "FairShareDampeningFactor": 3,
        "PrivateData": "accounts,jobs,nodes,partitions,usage,users",
    }, plugin=FAIRWAY if flags else STOCK)
    occupy(cluster)
    theirs = cluster.submit(user="hermione")
    mine = cluster.submit(user="spock")

    answer = ask(cluster, "why", mine)
    assert answer["job"]["priority"] == cluster.job(mine).priority
    assert [term["name"] for term in answer["job"]["terms"]] == ["fair share"]
    assert "other people's jobs" in " ".join(answer["unseen"])
    assert [job["id"] for job in ask(cluster, "queue")["jobs"]] == [mine]
    refused = cluster.fairway("why", theirs, user="spock", check=False)
    assert refused.returncode == 1 and "PrivateData" in refused.stderr

    standing = ask(cluster, "why")
    assert f"{standing['associations'][0]['fair_share']:.6f}" == (
        cluster.shares()["startrek", "spock"]["FairShare"]
    )
    assert "usage and limits of other people" in " ".join(standing["unseen"])
    saved = cluster.fairway("snapshot", user="spock").stdout
    assert not any(name in saved for name in ("hermione", "hogwarts", "picard", "potter"))
    assert ask(cluster, "queue", user=None)["unseen"] == []


POLICIES = {
    "interleave": ("", "interleave ranks"),
    "policy=htcondor": ("Group=startrek Quota=4\nGroup=hogwarts Quota=2\n", "Its group startrek"),
    "policy=maui": ("QueueTimeWeight=0 CredWeight=1 UserWeight=1\nUser=spock Priority=700\n",
                    "Maui's own figure is 700."),
}


@pytest.mark.parametrize("policy", POLICIES)
def test_each_policy_is_explained_with_and_without_its_file(cluster, policy):
    tables, words = POLICIES[policy]
    cluster.site.write("fairway.conf", tables)
    occupy(cluster)
    jobs = [cluster.submit(user=user) for user in ("spock", "spock", "hermione", "picard")]
    cluster.restart({**BASE, "PriorityParameters": policy}, plugin=FAIRWAY)

    def explained():
        real = cluster.jobs()
        listing = ask(cluster, "queue")
        assert policy.split("=")[-1] in listing["policy"]
        assert [job["id"] for job in listing["jobs"]] == sorted(
            jobs, key=lambda job: -real[job].priority
        )
        answer = ask(cluster, "why", jobs[1])["job"]
        assert math.floor(sum(term["points"] for term in answer["terms"])) == real[jobs[1]].priority
        assert "other" not in [term["name"] for term in answer["terms"]]
        assert "spock in startrek" in ask(cluster, "why", "--versus", "hermione")["verdict"]
        return cluster.fairway("why", jobs[1], user="spock").stdout

    assert words in explained()
    (cluster.folder / "fairway.conf").unlink()
    assert ("fairway.conf, which cannot be used here" in explained()) == bool(tables)


def test_stock_ignores_priority_parameters_and_so_does_why(cluster):
    cluster.restart({**BASE, "PriorityParameters": "policy=maui"}, plugin=STOCK)
    answer = ask(cluster, "why", "--versus", "hermione")
    assert answer["policy"] == "multifactor" and answer["unseen"] == []
    assert "The accounts decide" in answer["verdict"]
    cluster.restart(plugin=ALIAS)
    assert ask(cluster, "queue")["policy"] == "maui"


@pytest.mark.slurm(since="24.11")
@pytest.mark.parametrize("plugin", [STOCK, FAIRWAY])
def test_a_job_stands_once_for_each_partition_and_qos(cluster, plugin):
    cluster.restart({**BASE, **WEIGHTS}, plugin=plugin)
    occupy(cluster)
    cluster.submit("-p batch,other -q normal,urgent", user="spock")
    real = {(row["partition"], row["qos"]): float(row["priority"]) for row in cluster.sprio()}
    listing = ask(cluster, "queue")["jobs"]
    assert [(job["partition"], job["qos"]) for job in listing] == sorted(real, key=real.get)[::-1]
    for job in listing:
        assert job["priority"] == pytest.approx(real[job["partition"], job["qos"]], abs=1)
    assert len(listing) == 4


def test_a_cluster_without_slurmdbd(make_cluster):
    cluster = make_cluster(plugin=STOCK, slurmdbd=False, slurmd=False,
                           settings={"PriorityWeightAge": 1000, "PriorityWeightJobSize": 6400})
    small, large = cluster.submit("-c1"), cluster.submit("-c2")
    answer = ask(cluster, "why", small, large, user=None)
    assert (answer["leader"], answer["turns_after_seconds"]) == (large, None)
    assert [(term["name"], term["points"]) for term in answer["job"]["terms"]] == [
        ("age", 0), ("fair share", 0), ("size", 6400 * (1 + 1 / 64) / 2),
    ]
    assert "no slurmdbd" in cluster.fairway("why", check=False).stderr
