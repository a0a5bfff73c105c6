# SPDX-License-Identifier: GPL-2.0-or-later
"""`fairway simulate` against a real slurmctld, and its job array on one.

The controller's clock moves from hour to hour. At each hour the test ends and submits the jobs
that are due, and lets both schedulers run. Run it with -s to see the errors.
"""

import contextlib
import csv
import json
import random
import re
import statistics
from pathlib import Path

import pytest

import workload
from harness import CLUSTER_NAME, Account, Config, Lockstep, Nodes, Tree, User, wait_until
from help_desk.random_sites import seeds

HOUR = 3600
ARRIVAL_HOURS = 12
JOBS = 120
SHARES = {"physics": 3, "biology": 2, "chemistry": 1}
USERS = [(f"{account[:3]}{number}", account) for account in SHARES for number in (1, 2)]
#: Those with the fewest shares send the most jobs, so that fair share has work to do.
DEMAND = [2, 2, 3, 3, 4, 4]
SETTINGS = {
    "PriorityParameters": f"calc_period={HOUR}",
    "PriorityDecayHalfLife": "1-0",
    "PriorityMaxAge": "1-0",
    "PriorityWeightFairshare": 100000,
    "PriorityWeightAge": 50000,
    "SchedulerParameters": "batch_sched_delay=0",
}
OTHER_POLICIES = ("PriorityWeightFairshare=0", "PriorityType=priority/basic")
EXAMPLE = Path(__file__).parents[2] / "etc" / "simulate"


def planned_jobs(seed):
    """Submit times count from 0. The widest jobs take half the cluster."""
    chance = random.Random(seed)
    jobs = []
    for _ in range(JOBS):
        cpus, nodes = chance.choices(
            [(1, 1), (2, 1), (4, 1), (6, 2), (8, 1), (16, 2)], [3, 4, 5, 1, 2, 1]
        )[0]
        run = chance.randint(1, 3) * HOUR
        limit = run + 60 * chance.randint(5, 150)
        submit = chance.randrange(ARRIVAL_HOURS) * HOUR
        owner = chance.choices(USERS, DEMAND)[0]
        jobs.append(workload.Job(submit, *owner, cpus, nodes, run, limit))
    return sorted(jobs, key=lambda job: job.submit)


def play(lockstep, plan):
    """Returns each job's real start, counted from the first hour."""
    origin = lockstep.now
    jobs, ends = {}, {}
    while len(ends) < len(plan) or lockstep.now <= max(ends.values()):
        for job in (job for job in plan if origin + job.submit == lockstep.now):
            tasks = job.cpus if job.nodes == 1 else job.nodes
            options = (
                f"--nodes={job.nodes} --ntasks={tasks} --time={job.limit // 60}"
                f" --cpus-per-task={job.cpus // tasks} --mem-per-cpu=2G"
            )
            jobs[str(lockstep.submit(options, job.user))] = job
        # Backfill may find more to start at its next pass.
        for _ in range(2):
            lockstep.schedule()
            lockstep.advance(30)
        ends = {
            label: start // HOUR * HOUR + jobs[label].run
            for label, (start,) in lockstep.starts.items()
        }
        hour = (lockstep.now // HOUR + 1) * HOUR
        assert hour < origin + 100 * HOUR, "the cluster does not run its jobs"
        lockstep.advance(hour - lockstep.now, *(label for label in ends if ends[label] == hour))
    return [lockstep.starts[label][0] - origin for label in jobs]


def mean_wait(plan, starts, accounts=SHARES):
    pairs = zip(plan, starts)
    return statistics.mean(start - job.submit for job, start in pairs if job.account in accounts)


@pytest.fixture(scope="module", params=seeds(1))
def plan(request):
    return planned_jobs(request.param)


@pytest.fixture(scope="module")
def lockstep(services, plan):
    with contextlib.closing(Lockstep(services)) as each:
        yield each


@pytest.fixture(scope="module")
def cluster(make_module_cluster, lockstep):
    nodes = [Nodes(count=4, cpus=8, memory=32768)]
    accounts = [Account(name, shares=shares) for name, shares in SHARES.items()]
    tree = Tree(accounts, [User(*user) for user in USERS])
    config = Config(tree=tree, nodes=nodes, settings=SETTINGS)
    cluster = make_module_cluster(lockstep.fitted(config))
    lockstep.take_over(cluster)
    return cluster


@pytest.fixture(scope="module")
def outset(cluster, lockstep):
    """A snapshot from before the first job."""
    lockstep.advance(HOUR)
    return cluster.site.write("outset.json", cluster.fairway("snapshot").stdout)


@pytest.fixture(scope="module")
def real_starts(lockstep, plan, outset):
    return play(lockstep, plan)


@pytest.fixture(scope="module")
def site(cluster):
    """The arguments that describe the real cluster."""
    dump = cluster.folder / "accounts.cfg"
    cluster.sacctmgr(f"dump {CLUSTER_NAME} file={dump}")
    return ["--config", cluster.slurm_conf, "--from", dump]


@pytest.fixture(scope="module")
def replay(cluster, plan, outset, real_starts):
    """replay(a line for slurm.conf, options) gives each job's start, counted as real_starts is."""
    origin = json.loads(outset.read_text())["taken"]
    trace = "".join(workload.as_sacct(job._replace(submit=origin + job.submit) for job in plan))

    def starts(line, *options):
        conf = cluster.site.write("tried.conf", f"{cluster.slurm_conf.read_text()}{line}\n")
        cluster.fairway(
            "simulate", "-", "--config", conf, "--from", outset, "--jobs-out=jobs.csv", *options,
            stdin=trace,
        )
        with (cluster.folder / "jobs.csv").open() as table:
            found = [int(row["start"]) - origin for row in csv.DictReader(table)]
        assert len(found) == len(real_starts) == JOBS
        return found

    return starts


def test_each_job_starts_as_on_the_controller_and_only_under_its_settings(replay, real_starts):
    def agreement(line, *options):
        starts = replay(line, *options)
        same = sum(real // HOUR == ours // HOUR for real, ours in zip(real_starts, starts))
        print(f"\n{same} of {JOBS} in the same hour with", line, *options, end="")
        return same / JOBS

    assert agreement("") >= 0.95
    assert agreement("", "--vary=account:chemistry:Fairshare=6") < 0.7
    for line in (
        *OTHER_POLICIES, "PriorityWeightAge=500000", "PriorityWeightJobSize=100000",
        "PriorityDecayHalfLife=1:00:00", "PriorityFlags=NO_FAIR_TREE",
        "SchedulerType=sched/builtin",
    ):
        assert agreement(line) < 0.7, line


def test_the_quick_search_for_large_clusters_keeps_the_waits_of_accounts(replay, plan, real_starts):
    """It sets other nodes aside now and then, and from there on single jobs start differently."""
    def error(line):
        """The largest of an account's mean wait, as a part of the mean wait of all jobs."""
        starts = replay(f"NodeName=idle[1-100] CPUs=8\n{line}")
        worst = max(
            abs(mean_wait(plan, starts, [account]) - mean_wait(plan, real_starts, [account]))
            for account in SHARES
        ) / mean_wait(plan, real_starts)
        print(f"\nan account's mean wait is off by {worst:.0%} with", line, end="")
        return worst

    assert error("") <= 0.2
    for line in OTHER_POLICIES:
        assert error(line) > 0.5, line


def test_the_manuals_sacct_command_gives_a_trace(cluster, site, plan, real_starts):
    manual = (EXAMPLE.parents[1] / "doc" / "simulate.md").read_text()
    fields = re.search(r"-o (JobID,\S+)", manual)[1]

    def whole_record():
        # The controller's clock is days ahead of this one.
        text = cluster.run(
            "sacct", "-a", "-D", "-P", "-S", "now-1days", "-E", "now+30days", "-o", fields,
            "--name=sbatch", env={"SLURM_TIME_FORMAT": "%s"},
        ).stdout
        return "Unknown" not in text and len(re.findall(r"^\d+\|", text, re.M)) == JOBS and text

    trace = wait_until(whole_record, "slurmdbd to know every end")
    report = json.loads(cluster.fairway("simulate", "-", *site, "--json", stdin=trace).stdout)
    assert report["trace"]["jobs"] == JOBS
    assert report["trace"]["skipped"].keys() == {"job step"}
    run = report["runs"][0]
    print(f"\nfrom sacct: simulated {run['overall']['wait']}, recorded {run['recorded_wait']}")
    real = mean_wait(plan, real_starts)
    assert run["recorded_wait"]["mean"] == pytest.approx(real, rel=0.02)
    assert run["overall"]["jobs"] == JOBS


def test_a_job_array_gives_what_one_machine_gives(make_cluster):
    cluster = make_cluster(slurmdbd=False)
    sweep = [
        EXAMPLE / "jobs.txt", "--config", EXAMPLE / "fairshare.conf",
        "--vary=PriorityWeightAge=0,50000", "--vary=PriorityCalcPeriod=60,120",
    ]
    folder = cluster.folder / "it's a sweep"
    cluster.fairway("simulate", *sweep, "--array", folder, "--tasks=3")
    cluster.run("sbatch", folder / "sweep.sbatch")
    wait_until(lambda: not cluster.jobs("--states=PENDING,RUNNING,COMPLETING"), "the array's end")
    merged = json.loads(cluster.fairway("simulate", "--merge", folder, "--json").stdout)
    assert len(merged["runs"]) == 4
    assert merged == json.loads(cluster.fairway("simulate", *sweep, "--json").stdout)
