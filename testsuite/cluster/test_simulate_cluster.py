# SPDX-License-Identifier: GPL-2.0-or-later
"""`fairway simulate` against a real slurmctld, and its job array on one.

The controller's clock jumps from hour to hour. At each hour the test ends and submits the jobs
that are due, and then lets both schedulers finish. So 33 hours pass in about a minute, and a busy
machine makes the test slower but hardly different. Run it with -s to see the error.
"""

import csv
import json
import random
import re
import statistics
import time
from collections import Counter
from pathlib import Path

import pytest

import workload
from harness import CLUSTER_NAME, Account, Nodes, Tree, User, wait_until

HOUR = 3600
#: Jobs arrive in ARRIVAL_HOURS, and keep the cluster full for BUSY_HOURS.
ARRIVAL_HOURS = 12
BUSY_HOURS = 30
JOBS = 360
SHARES = {"physics": 3, "biology": 2, "chemistry": 1}
USERS = [(f"{account[:3]}{number}", account) for account in SHARES for number in (1, 2)]
SETTINGS = {
    "PriorityParameters": f"calc_period={HOUR}",
    "PriorityDecayHalfLife": "1-0",
    "PriorityMaxAge": "2-0",
    "PriorityWeightFairshare": 100000,
    "PriorityWeightAge": 10000,
    "SchedulerParameters": "batch_sched_delay=0,sched_min_interval=0,sched_interval=1,"
                           "bf_interval=1,bf_max_time=3600",
    # Nothing may time out because the clock jumped.
    "MessageTimeout": 20000,
    "BatchStartTimeout": 60000,
    "OverTimeLimit": "UNLIMITED",
}
EXAMPLE = Path(__file__).parents[2] / "etc" / "simulate"


def planned_jobs():
    """Submit times count from 0.

    Jobs are small beside the cluster. With ones that take a third of it, two runs of the real
    controller differ from each other by more than this test allows.
    """
    chance = random.Random(7)
    jobs = []
    for _ in range(JOBS):
        cpus = chance.choices([1, 2, 4, 6, 8], [3, 4, 5, 1, 1])[0]
        run = chance.randint(1, 3 if cpus < 8 else 2) * HOUR
        limit = run + 60 * chance.randint(5, 150)
        submit = chance.randrange(ARRIVAL_HOURS) * HOUR
        nodes = 2 if cpus == 6 else 1
        jobs.append(workload.Job(submit, *chance.choice(USERS), cpus, nodes, run, limit))
    return sorted(jobs, key=lambda job: job.submit)


class JumpingClock:
    """Between jumps it runs at ten times real time, to shorten the schedulers' timers."""

    def __init__(self, file):
        self.file = file
        self.offset = 0
        self.jump(0)
        # The plugin takes a jump of the date alone for a correction, and charges nothing for it.
        self.environment = {
            "FAKETIME_TIMESTAMP_FILE": str(file), "FAKETIME_DONT_FAKE_MONOTONIC": "0",
        }

    def jump(self, seconds):
        self.offset += seconds
        draft = self.file.with_suffix(".new")
        draft.write_text(f"+{self.offset} x10\n")
        draft.replace(self.file)


def sdiag_time(cluster, label):
    """0 if there is none yet."""
    found = re.search(rf"{label}.*\((\d+)\)", cluster.run("sdiag").stdout)
    return int(found[1]) if found else 0


def let_schedulers_finish(cluster):
    """Until a backfill pass has seen the open partition and every start. Returns the jobs."""
    opened = None

    def finished():
        nonlocal opened
        # Backfill runs only after a change, and this counts as one.
        cluster.scontrol("update partition=batch state=UP")
        opened = opened or sdiag_time(cluster, "sdiag output at")
        last_pass = sdiag_time(cluster, "Last cycle when")
        jobs = list(cluster.jobs("--states=PENDING,RUNNING").values())
        starts = [job.start for job in jobs if job.state == "RUNNING"]
        return (len(starts) == len(jobs) or last_pass > max([opened, *starts])) and [jobs]

    return wait_until(finished, "a backfill pass")[0]


def play(cluster, clock, plan):
    """Returns each job's real start, counted from the first hour."""
    # Half an hour out of step with the plugin's period, so that each jump brings one cycle.
    origin = cluster.last_cycle() + HOUR * 3 // 2
    ids, starts, running = {}, {}, []
    hour = 0
    while len(starts) < len(plan) or running:
        now = hour * HOUR
        cluster.scontrol("update partition=batch state=DOWN")
        clock.jump(origin + now - sdiag_time(cluster, "sdiag output at"))
        wait_until(lambda: cluster.last_cycle() > origin + now - HOUR // 2, "a priority cycle")
        due = [each for each in running if starts[each] // HOUR * HOUR + ids[each].run <= now]
        if due:
            cluster.run("scancel", *due)
        for job in (job for job in plan if job.submit == now):
            options = (
                f"--nodes={job.nodes} --ntasks={job.nodes} --time={job.limit // 60}"
                f" --cpus-per-task={job.cpus // job.nodes} --mem-per-cpu=2G"
            )
            ids[cluster.submit(options, user=job.user, script="exec sleep 3600")] = job
        wait_until(lambda: not cluster.jobs("--states=COMPLETING"), "the nodes to be free")
        started = [job for job in let_schedulers_finish(cluster) if job.state == "RUNNING"]
        starts |= {job.id: job.start - origin for job in started}
        running = [job.id for job in started]
        hour += 1
        assert hour < 10 * BUSY_HOURS, "the cluster does not run its jobs"
    return [starts[each] for each in ids]


def mean_wait(plan, starts):
    return statistics.mean(start - job.submit for job, start in zip(plan, starts))


def busy_shares(plan, starts):
    """In points, of the usage so far, added up at the end of each of BUSY_HOURS.

    Over the whole trace any schedule gives the same shares, and at one hour they swing by the few
    points that the best-ranked account has just been given.
    """
    used = Counter()
    for job, start in zip(plan, starts):
        for hour in range(1, BUSY_HOURS + 1):
            used[job.account] += job.cpus * max(0, min(job.run, hour * HOUR - start))
    return {account: 100 * used[account] / sum(used.values()) for account in SHARES}


@pytest.fixture(scope="module")
def clock(tmp_path_factory):
    return JumpingClock(tmp_path_factory.mktemp("clock") / "faketime")


@pytest.fixture(scope="module")
def cluster(make_module_cluster, clock):
    return make_module_cluster(
        tree=Tree(
            [Account(name, shares=shares) for name, shares in SHARES.items()],
            [User(*user) for user in USERS],
        ),
        nodes=[Nodes(count=4, cpus=16, memory=65536)],
        settings=SETTINGS,
        clock_start=time.time(),
        controller_env=clock.environment,
    )


@pytest.fixture(scope="module")
def real_starts(cluster, clock):
    return play(cluster, clock, planned_jobs())


@pytest.fixture(scope="module")
def site(cluster):
    """The arguments that describe the real cluster."""
    dump = cluster.folder / "accounts.cfg"
    cluster.sacctmgr(f"dump {CLUSTER_NAME} file={dump}")
    return ["--config", cluster.slurm_conf, "--from", dump]


def errors(cluster, site, real_starts, *options):
    """The mean wait's error as a part of it, and the largest error of a share in points."""
    plan = planned_jobs()
    dated = (job._replace(submit=workload.ORIGIN + job.submit) for job in plan)
    trace = "".join(workload.as_sacct(dated))
    cluster.fairway("simulate", "-", *site, "--jobs-out=jobs.csv", *options, stdin=trace)
    with (cluster.folder / "jobs.csv").open() as table:
        starts = [int(row["start"]) - workload.ORIGIN for row in csv.DictReader(table)]
    assert len(starts) == len(real_starts) == JOBS
    waits = [mean_wait(plan, each) for each in (real_starts, starts)]
    shares = [busy_shares(plan, each) for each in (real_starts, starts)]
    same = sum(real // HOUR == ours // HOUR for real, ours in zip(real_starts, starts))
    print(f"\n{options} real, simulated: waits {waits}, shares {shares}; {same} in the same hour")
    return (
        abs(waits[1] / waits[0] - 1),
        max(abs(shares[0][account] - shares[1][account]) for account in SHARES),
    )


def test_waits_and_shares_are_those_of_the_real_controller(cluster, site, real_starts):
    wait_error, share_error = errors(cluster, site, real_starts)
    assert wait_error <= 0.10
    assert share_error <= 2


def test_the_comparison_tells_another_policy_apart(cluster, site, real_starts):
    assert errors(cluster, site, real_starts, "--vary=PriorityWeightFairshare=0")[1] > 2


def test_the_manuals_sacct_command_gives_a_trace(cluster, site, real_starts):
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
    real = mean_wait(planned_jobs(), real_starts)
    assert run["recorded_wait"]["mean"] == pytest.approx(real, rel=0.02)
    assert run["overall"]["jobs"] == JOBS


def test_a_job_array_gives_what_one_machine_gives(cluster, real_starts):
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
