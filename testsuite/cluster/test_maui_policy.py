# SPDX-License-Identifier: GPL-2.0-or-later
"""Imported maui.cfg files on a real slurmctld. The figures are those that Maui printed."""

import itertools
import re
from pathlib import Path

import pytest

from harness import Account, Nodes, Tree, User, slurm_release, state, wait_until
from harness.build import CHECKOUT

SAMPLES = Path(__file__).parents[1] / "program" / "maui"
QUEUES = (SAMPLES / "queues.cfg").read_text()
CLASSES = ("queue1", "queue2", "queue3", "defaultqueue")

#: What is added to Maui's figure when negatives are enabled.
OFFSET = 2_000_000_000
HOUR = 3600
#: The start of a window.
MIDNIGHT = 20_000 * 24 * HOUR
#: 10.1 minutes.
WAIT = 606
LATER = itertools.count(MIDNIGHT + 100 * HOUR, HOUR)
#: After the tests' submissions, in the same window.
UNUSED = itertools.count(MIDNIGHT + 6 * HOUR, 10)

SERVICE = """
QUEUETIMEWEIGHT 2
XFACTORWEIGHT 100
XFMINWCLIMIT 00:30:00
PROCWEIGHT 10
RESCAP 200
TARGETXFACTORWEIGHT 1000
QOSCFG[hi] QTWEIGHT=3 XFTARGET=5
SYSCFG QLIST=hi
"""

FAIR_SHARE = """
FSPOLICY DEDICATEDPS
FSDEPTH 3
FSDECAY 0.5
FSWEIGHT 10
FSUSERWEIGHT 5
ENABLENEGJOBPRIORITY TRUE
USERCFG[DEFAULT] FSTARGET=10
USERCFG[alice] FSTARGET=25
USERCFG[bob] FSTARGET=30+
USERCFG[carol] FSTARGET=50-
"""
WINDOWS = [
    {"alice": 600, "bob": 100, "carol": 300},
    {"alice": 200, "bob": 200, "carol": 1600},
    {"alice": 2000, "bob": 2000},
    {"dave": 5000},
]
USERS = ("alice", "bob", "carol", "dave")


class Site:
    """A cluster whose nodes are down, so that jobs wait, under one imported file after another."""

    def __init__(self, cluster):
        self.cluster = cluster
        self.out = cluster.folder / "imported"
        self.script = None

    def adopt(self, text, *options):
        self.cluster.fairway("import", "maui", "-", "-o", self.out, "--force", *options, stdin=text)
        script = (self.out / "accounts.sh").read_text()
        if script != self.script:
            self.cluster.run(self.out / "accounts.sh")
        self.script = script
        self.install(self.out)

    def install(self, folder):
        include = (folder / "slurm.conf.inc").read_text()
        self.cluster.restart(
            files={
                "fairway.conf": (folder / "fairway.conf").read_text(),
                "slurm.conf.inc": include.replace("policy=maui", "policy=maui,calc_period=1"),
            },
            partitions=[f"batch Nodes=ALL\nInclude {self.cluster.folder}/slurm.conf.inc"],
        )
        if slurm_release() >= (26, 5):
            # A job's SLUID counts on from the latest millisecond at which this process made one,
            # and slurmctld refuses a state in which two are equal.
            self.cluster.run("scancel", self.submit(at=next(UNUSED)))

    def submit(self, *options, user="alice", at=MIDNIGHT + HOUR):
        """The job's wait begins at exactly that second."""

        def on_time():
            self.cluster.clock.set(at)
            job = self.cluster.submit("--partition=batch", *options, user=user)
            if self.cluster.job(job).submit == at:
                return job
            self.cluster.run("scancel", job)

        return wait_until(on_time, f"a submission at {at}")

    def priorities(self, jobs, wait=WAIT):
        """From a cycle at exactly that second, to which the clock is set back until one comes."""
        cluster, moment = self.cluster, MIDNIGHT + HOUR + wait

        def accruing():
            shown = cluster.run("squeue", "--noheader", "--Format=AccrueTime").stdout
            return all(word[0].isdigit() for word in shown.split())

        stamp, overtaken = cluster.state_dir / state.LAST_DECAY, set()

        def reading():
            # If the clock got away, a later cycle may be under way: wait for the next stamp.
            slipped = cluster.clock.now() >= moment + 0.95
            cluster.clock.set(moment)
            version = stamp.stat().st_mtime_ns
            if slipped:
                overtaken.add(version)
            if version in overtaken or cluster.last_cycle() != moment:
                return None
            found = cluster.jobs()
            return cluster.clock.now() < moment + 1 and [found[job].priority for job in jobs]

        # The scheduler starts a job's wait, and runs only at a later time than it last did.
        if not accruing() or cluster.last_cycle() == moment:
            cluster.clock.set(next(LATER))
            wait_until(lambda: cluster.last_cycle() != moment and accruing(), "the scheduler")
        return wait_until(reading, f"a cycle at {moment}")

    def figure(self, job):
        told = self.cluster.fairway("why", job, user="alice").stdout
        return int(re.findall(r"Maui's own figure is (-?\d+)", " ".join(told.split()))[0])


@pytest.fixture(scope="module")
def waiting_cluster(make_module_cluster):
    return make_module_cluster(
        tree=Tree([Account("lab")], [User(name, "lab") for name in USERS]),
        nodes=[Nodes("node0", 9), Nodes("node", 10)], slurmd=False, clock_start=MIDNIGHT + HOUR,
        settings={"PriorityFlags": "ACCRUE_ALWAYS"},
    )


@pytest.fixture
def site(waiting_cluster):
    yield Site(waiting_cluster)
    waiting_cluster.run("scancel", "--state=PENDING")


def test_the_queues_that_did_not_inherit_their_priority(site):
    site.adopt(QUEUES)
    jobs = [site.submit(f"--partition={name}") for name in CLASSES]
    assert site.priorities(jobs) == [12, 12, 1012, 1]
    assert site.priorities(jobs[3:], 24 * HOUR) == [442]
    assert site.priorities(jobs[3:], 34 * HOUR) == [1042]

    site.adopt(QUEUES, "--rejoin")
    assert site.priorities(jobs) == [1012, 1012, 1012, 1]

    site.adopt(QUEUES + "CLASSWEIGHT 1\nENABLENEGJOBPRIORITY TRUE\n", "--rejoin")
    assert [each - OFFSET for each in site.priorities(jobs)] == [2012, 2012, 2012, -986]


def test_service_targets_and_caps(site):
    site.adopt(SERVICE)
    jobs = [
        site.submit("--qos=hi --ntasks=4 --time=10"),
        site.submit("--ntasks=4 --time=10"),
        site.submit("--qos=hi --ntasks=32 --time=600"),
    ]
    assert site.priorities(jobs, 7203) == [3335, 713, 989]
    overdue = site.submit("--qos=hi --time=30")
    assert site.priorities([overdue], 5 * HOUR)[0] > 1_000_000_000
    assert site.figure(overdue) == 1_000_000_000


def test_fair_share_from_imported_windows(site, tmp_path):
    for age, usage in enumerate(WINDOWS):
        lines = [f"user {name} {amount}\n" for name, amount in usage.items()]
        lines.append(f"sched NONE {sum(usage.values())}\n")
        (tmp_path / f"FS.{MIDNIGHT - age * 12 * HOUR}").write_text("".join(lines))
    site.adopt(FAIR_SHARE, "--history", tmp_path)
    jobs = [site.submit(user=name) for name in USERS]
    assert [each - OFFSET for each in site.priorities(jobs)] == [-739, 343, 10, 510]

    # diagnose -p rounds these to -20, 21, 10 and 60; a priority is cut towards zero.
    site.adopt(FAIR_SHARE.replace("DEDICATEDPS", "DEDICATEDPS%"), "--history", tmp_path)
    assert [each - OFFSET for each in site.priorities(jobs)] == [-19, 21, 10, 60]


def test_sums_past_32_bits_or_below_zero_keep_their_order(site):
    site.adopt(
        "QUEUETIMEWEIGHT 0\nENABLENEGJOBPRIORITY TRUE\nPROCWEIGHT 1\n"
        "CREDWEIGHT 1000000\nUSERWEIGHT 1000\nUSERCFG[alice] PRIORITY=-5000\n"
        "USERCFG[dave] PRIORITY=5000\nUSERCFG[carol] PRIORITY=5\nGROUPWEIGHT 1\n"
        "GROUPCFG[everybody] PRIORITY=-1\n"
    )
    jobs = [site.submit(f"--ntasks={cpus}", user=name) for name in USERS for cpus in (1, 2)]
    priorities = site.priorities(jobs)
    assert priorities == sorted(set(priorities)) and priorities[0] > 0
    assert [site.figure(jobs[at]) for at in (0, 2, 7)] == [-5_000_000_999_999, -999_999, 10**9]


def test_the_example_keeps_three_queues_first_after_any_wait(site):
    site.install(CHECKOUT / "etc" / "maui-queues-first")
    decade = 3650 * 24 * HOUR
    oldest = site.submit("--partition=defaultqueue", at=MIDNIGHT - decade)
    recent = site.submit("--partition=defaultqueue")
    older = site.submit("--partition=queue3", at=MIDNIGHT)
    fresh = [site.submit(f"--partition={name}") for name in CLASSES[:3]]
    assert site.priorities([recent, oldest, *fresh, older], 0) == [
        1, 525_601, 1_000_000, 1_000_000, 1_000_000, 1_000_060,
    ]
