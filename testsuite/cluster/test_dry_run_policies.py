# SPDX-License-Identifier: GPL-2.0-or-later
"""`interleave` and `policy=htcondor` on a real controller with 24 CPUs.

The splits for policy=htcondor are those of HTCondor 23.9.6 on 24 one-CPU slots.
"""

import json
import math
import time
from collections import Counter
from pathlib import Path

import pytest

from harness import Account, Nodes, Tree, User, wait_until

CHECKOUT = Path(__file__).resolve().parents[2]
HALF_LIFE = 7 * 86400
PARTITION = "batch Nodes=ALL Default=YES State=DOWN DefaultTime=60"

#: Each is a user in an account of the same name. The two busy ones have held 16 and 8 CPUs for
#: long; the others' real priorities stay at 0.5 for as long as these tests take.
HELD = {"busy16": 16, "busy8": 8}
NAMES = [
    "a", "b", "c", "triple", "idle", *HELD, "atlas", "atlas.prod", "atlas.pilot", "cms", "urgent",
    "ops", "lhc_multicore", "deadline",
]
TREE = Tree(
    [Account(name, "atlas" if "." in name else "root", 3 if name == "triple" else 1)
     for name in NAMES],
    [User(name, name, usage=HELD.get(name, 0) * HALF_LIFE / math.log(2)) for name in NAMES],
    {"fenced": "Flags=EnforceUsageThreshold"},
)

EXPERIMENTS = """
Group=DEFAULT AcceptSurplus=yes
Group=atlas DynamicQuota=0.5 Factor=10
Group=atlas.prod DynamicQuota=0.75 Factor=20
Group=atlas.pilot DynamicQuota=0.25
Group=cms DynamicQuota=0.25
Group=lhcb DynamicQuota=0.25
"""
HALVES = "Group=DEFAULT AcceptSurplus=yes\nGroup=a Quota=12\nGroup=b Quota=12\n"
B_FIRST = HALVES + "GroupSortExpr=\"AccountingGroup != 'b'\"\n"


class Pool:
    """The cluster, with its partition closed until `fill`."""

    def __init__(self, cluster):
        self.cluster = cluster

    def choose(self, conf="", parameters="policy=htcondor,calc_period=1", partition=PARTITION):
        self.cluster.reconfigure(
            {"PriorityParameters": parameters}, files={"fairway.conf": conf}, partitions=[partition]
        )

    def submit(self, user, count=1, options=""):
        one = f"sbatch --parsable -o /dev/null {options} --wrap 'exec sleep 3600'"
        done = self.cluster.run("sh", "-ec", f"for _ in $(seq {count}); do {one}; done", user=user)
        return [int(word) for word in done.stdout.split()]

    def jobs(self, states):
        return list(self.cluster.jobs(f"--states={states}").values())

    def order(self):
        """The pending jobs, once all are ranked: until then a newcomer shares a priority."""
        def ranked():
            jobs = self.jobs("PENDING")
            return jobs if len({job.priority for job in jobs}) == len(jobs) else None

        return sorted(wait_until(ranked, "a ranking"), key=lambda job: -job.priority)

    def held(self):
        cpus = Counter()
        for line in self.cluster.run("squeue", "-h", "-tR", "-o%u %C").stdout.splitlines():
            user, count = line.split()
            cpus[user] += int(count)
        return cpus

    def fill(self, cpus=24):
        self.order()
        self.set_partition("UP")
        return self.wait_held(cpus)

    def wait_held(self, cpus):
        return wait_until(
            lambda: (held := self.held()).total() == cpus and held, f"{cpus} CPUs to be in use"
        )

    def set_partition(self, state):
        self.cluster.scontrol(f"update PartitionName=batch State={state}")

    def groups(self, *options):
        return json.loads(self.cluster.fairway("groups", "--json", *options, user="a").stdout)


@pytest.fixture(scope="module")
def cluster(make_module_cluster):
    return make_module_cluster(
        tree=TREE, nodes=[Nodes(cpus=24)], partitions=[PARTITION],
        logins=[*NAMES, "ana", "bo.li", "cy", "dee"],
        settings={"PriorityDecayHalfLife": "7-0", "DebugFlags": "Priority", "MinJobAge": 2},
    )


@pytest.fixture
def pool(cluster):
    pool = Pool(cluster)
    yield pool
    pool.set_partition("DOWN")
    cluster.run("scancel", "--partition=batch")
    # Slurm 25.05 crashes, under any plugin, if a step ends just as the next test reconfigures.
    wait_until(lambda: not pool.jobs("COMPLETING"), "the jobs to end")


def example(name):
    return (CHECKOUT / "etc" / f"htcondor-{name}" / "fairway.conf").read_text()


@pytest.mark.parametrize("expected", [{"a": 12, "b": 12}, {"triple": 18, "c": 6}], ids=str)
def test_interleave_fills_idle_cpus_in_proportion_to_shares(pool, expected):
    pool.choose(parameters="interleave,calc_period=1")
    for user in expected:
        pool.submit(user, 25)
    assert pool.fill() == expected


def test_under_interleave_sshare_and_usage_threshold_see_real_usage_only(pool, cluster):
    pool.choose(parameters="interleave,calc_period=1")
    before = cluster.shares()["idle", "idle"]
    # Slurm compares the threshold with the weighted factor.
    threshold = 0.9 * 100000 * float(before["FairShare"])
    # The controller does not show the threshold, so a priority tells that it has arrived.
    cluster.sacctmgr(f"modify qos fenced set UsageThreshold={threshold} Priority=7")
    wait_until(lambda: "Priority=7" in cluster.qos_usage()["fenced"].text, "the new threshold")
    pool.submit("idle", 8, "--qos=fenced")
    pool.order()

    assert cluster.shares()["idle", "idle"] == before
    assert before["RawUsage"] == "0"
    terms = sorted(int(row["fairshare"]) for row in cluster.sprio())
    assert terms == [12500 * place for place in range(1, 9)]
    assert terms[0] < threshold
    assert pool.fill(8) == {"idle": 8}

    # Alone in the queue, this job has the whole fair-share term.
    [heavy] = pool.submit("busy16", 1, "--qos=fenced")
    wait_until(lambda: cluster.job(heavy).reason == "QOSUsageThreshold", "the threshold")


@pytest.mark.parametrize("conf, expected, backlogs", [
    pytest.param("User=b Factor=2000\nUser=c Factor=3000", {"a": 14, "b": 6, "c": 4}, {},
                 id="slices"),
    pytest.param("User=c Factor=3000", {"a": 4, "b": 17, "c": 3}, {"a": 4}, id="leftovers"),
    pytest.param("User=b Factor=4000", {"a": 19, "b": 5}, {}, id="factors-at-first"),
    pytest.param("User=busy8 Factor=4000", {"busy16": 16, "busy8": 8}, {}, id="factors-settled"),
    pytest.param("User=a Ceiling=3\nUser=c Floor=6 Factor=1e5", {"a": 3, "b": 15, "c": 6}, {},
                 id="floor-and-ceiling"),
    pytest.param(EXPERIMENTS + "Oversubscription=no",
                 {"atlas.prod": 12, "atlas.pilot": 4, "cms": 8}, {}, id="tree"),
    pytest.param(EXPERIMENTS, {"atlas.prod": 11, "atlas.pilot": 4, "cms": 8}, {},
                 id="tree-oversubscribed-under-turnover"),
    pytest.param("Oversubscription=no\nGroup=a Quota=20\nGroup=b Quota=10", {"a": 16, "b": 8}, {},
                 id="static"),
    pytest.param("GroupSortExpr=\"AccountingGroup != 'b'\"\nGroup=a Quota=20\nGroup=b Quota=10",
                 {"a": 14, "b": 10}, {}, id="static-sorted"),
    pytest.param("Group=DEFAULT Autoregroup=yes\nGroup=a Quota=4 Factor=10\n"
                 "Group=b Quota=8 Factor=50", {"a": 16, "b": 8}, {}, id="regroup"),
])
def test_htcondors_allocations_within_one_cpu(pool, conf, expected, backlogs):
    pool.choose(conf)
    for user in expected:
        pool.submit(user, backlogs.get(user, 30))
    assert pool.fill() == pytest.approx(expected, abs=1)


def test_groups_shows_quotas_allocations_and_priorities(pool, cluster):
    pool.choose(EXPERIMENTS)
    for user in ("atlas.prod", "atlas.pilot", "cms"):
        pool.submit(user, 1, "--array=1-30")
    pool.submit("cms", 1, "--hold")
    report = pool.groups()

    figures = {
        group["name"]: (group["quota"], group["allocation"], group["requested"])
        for group in report["groups"]
    }
    assert figures == {
        "<none>": (0, 0, 0), "atlas": (12, 0, 0), "atlas.prod": (9, 21, 30),
        "atlas.pilot": (3, 7, 30), "cms": (6, 8, 30), "lhcb": (6, 0, 0),
    }
    priorities = {user["user"]: user["effective_priority"] for user in report["users"]}
    assert priorities == pytest.approx(
        {"atlas.prod": 10, "atlas.pilot": 500, "cms": 500, "busy16": 16000, "busy8": 8000}, rel=0.01
    )
    text = cluster.fairway("groups", user="a").stdout
    assert "atlas.prod 75% ByQuota 9.00 9.00 21.00 0 30" in " ".join(text.split())

    pool.choose(EXPERIMENTS.replace("Factor=20", "Factor=77"))
    assert [user["factor"] for user in pool.groups("--user", "atlas.prod")["users"]] == [77]


def test_groups_keeps_to_private_data(pool, cluster, request):
    cluster.configure({"PrivateData": "jobs,usage,users"})
    request.addfinalizer(lambda: cluster.configure({"PrivateData": None}))
    pool.choose(HALVES)
    pool.submit("a", 2)
    pool.submit("b", 3)
    report = pool.groups("--all")
    assert [(user["user"], user["requested"]) for user in report["users"]] == [("a", 2)]
    assert [group["requested"] for group in report["groups"]] == [0, 2, 0]
    assert "only the jobs that can be seen" in " ".join(report["notes"])

    everything = json.loads(cluster.fairway("groups", "--json").stdout)
    assert [group["requested"] for group in everything["groups"]] == [0, 2, 3]


def test_quotas_count_cpus_whatever_the_widths(pool):
    pool.choose("Group=DEFAULT AcceptSurplus=yes\nGroup=a Quota=16\nGroup=b Quota=8")
    pool.submit("a", 6, "--cpus-per-task=4")
    for _ in range(4):
        pool.submit("b", 2)
        pool.submit("b", 1, "--cpus-per-task=2")
    assert pool.fill() == {"a": 16, "b": 8}
    assert [group["in_use"] for group in pool.groups()["groups"]] == [0, 16, 8]


def test_an_array_that_took_the_idle_pool_gives_way_as_its_tasks_end(pool, cluster):
    pool.choose(HALVES)
    [first] = pool.submit("a", 1, "--array=1-100")
    pool.submit("b", 1, "--array=1-100")
    cluster.wait_cycle()
    assert pool.fill() == {"a": 24}
    wait_until(lambda: pool.order()[0].user == "b", "b to go first")
    cluster.run("scancel", f"{first}_[1-12]")
    assert pool.wait_held(24) == {"a": 12, "b": 12}


def test_a_submission_or_an_end_is_ranked_without_waiting_for_the_period(pool, cluster):
    pool.choose(HALVES, "policy=htcondor,calc_period=86400")
    [running] = pool.submit("a")
    pool.fill(1)
    pool.set_partition("DOWN")
    pool.submit("a")
    pool.submit("b", 2)
    wait_until(lambda: [job.user for job in pool.order()] == ["b", "a", "b"], "b to go first")
    cluster.cancel(running)
    wait_until(lambda: [job.user for job in pool.order()] == ["a", "b", "b"], "a to go first")

    began, before = time.monotonic(), cluster.log().count("cycle took")
    while (cycles := cluster.log().count("cycle took") - before) < 4:
        pool.submit("b", 5)
    # The first of them may have been under way. The others are two seconds apart, or more.
    assert cycles <= 2 + (time.monotonic() - began) / 2


def test_a_broken_file_leaves_the_last_good_policy_even_after_a_restart(pool, cluster):
    pool.choose(B_FIRST)
    pool.submit("a", 2)
    pool.submit("b", 2)
    pool.order()
    pool.choose(HALVES + "Group=c Quota=lots\n")
    wait_until(lambda: "fairway.conf:4: Quota=lots: give a number" in cluster.log(), "the error")
    logged = cluster.log().count("keeping the last good policy=htcondor")
    cluster.restart()
    assert cluster.log().count("keeping the last good policy=htcondor") > logged
    pool.submit("b", 2)
    assert [job.user for job in pool.order()] == ["b", "b", "b", "b", "a", "a"]


def test_a_broken_file_with_no_good_policy_falls_back_loudly(pool, cluster):
    pool.choose(parameters="calc_period=1")
    cluster.wait_cycle()
    pool.choose("Group=a Quota=lots\n")
    wait_until(lambda: "policy=htcondor is NOT in force" in cluster.log(), "the error")
    [job] = pool.submit("busy16")
    fair_share = float(cluster.shares()["busy16", "busy16"]["FairShare"])
    assert cluster.job(job).priority == pytest.approx(100000 * fair_share, abs=1)


def test_example_group_sooner(pool):
    pool.choose(example("group-sooner"))
    pool.submit("cms", 4, "--cpus-per-task=4")
    pool.submit("atlas", 4, "--cpus-per-task=4")
    assert [job.user for job in pool.order()[:6]] == 3 * ["atlas"] + 3 * ["cms"]


def test_example_named_groups_first(pool):
    pool.choose(example("named-groups-first"))
    for user in ("a", "cms", "atlas", "lhc_multicore", "ops", "urgent"):
        pool.submit(user, 3, "--cpus-per-task=3")
    assert [job.user for job in pool.order()[:8]] == [
        "urgent", "ops", "lhc_multicore", "lhc_multicore", "atlas", "cms", "atlas", "a",
    ]


def test_example_ours_first(pool):
    pool.choose(example("ours-first"))
    pool.submit("atlas", 2)
    pool.submit("a", 2)
    pool.submit("deadline", 8, "--cpus-per-task=4 --nice=1000")
    assert [job.user for job in pool.order()[:8]] == 8 * ["deadline"]
    assert pool.fill() == {"deadline": 24}


def test_an_imported_site_runs_as_it_is_written(pool, cluster, program):
    site, out = CHECKOUT / "testsuite/program/htcondor", cluster.folder / "imported"
    program("import", "htcondor", site / "condor_config", "--userprio", site / "userprio.txt",
            "--cpus", 24, "--out", out)
    for _ in range(2):
        cluster.run("sh", out / "accounts.sh")
    pool.choose((out / "fairway.conf").read_text(), None,
                f"{PARTITION}\nInclude {out / 'slurm.conf.inc'}")
    wait_until(lambda: ("group_ops", "dee") in cluster.shares(), "the new users")
    assert "policy=htcondor,calc_period=60" in cluster.scontrol("show config")

    # A ceiling of 3, and a quota of 4 with no surplus, hold even while the other CPUs are idle.
    pool.submit("bo.li", 5)
    pool.submit("dee", 6)
    assert pool.fill(7) == {"bo.li": 3, "dee": 4}
    pool.submit("ana", 17)
    assert pool.wait_held(24) == {"ana": 17, "bo.li": 3, "dee": 4}
    limits = {group["name"]: group["limit"] for group in pool.groups()["groups"] if group["limit"]}
    assert limits == {"group_ATLAS.pilot": 2, "group_OPS": 4}
