# SPDX-License-Identifier: GPL-2.0-or-later
"""Real jobs are charged what the closed form says."""

import dataclasses
import random
import re

import pytest

from harness import Nodes, wait_until
from plugin.books import Books, decayed_seconds, payers_tree

#: Short, so that a few seconds of decay show.
HALF_LIFE = 60


@pytest.fixture(scope="module")
def cluster(make_module_cluster):
    return make_module_cluster(
        tree=dataclasses.replace(
            payers_tree(),
            qos={
                "double": "UsageFactor=2", "half": "UsageFactor=0.5", "free": "UsageFactor=0",
                "budget": "Flags=NoDecay", "fading": "", "ofpartition": "UsageFactor=7",
            },
        ),
        nodes=[Nodes(count=2, cpus=1000, memory=4000000, options="Gres=fpga:16")],
        partitions=[
            "plain Nodes=ALL Default=YES",
            "billed Nodes=ALL TRESBillingWeights=CPU=1.0,Mem=0.25G,GRES/fpga=10,License/tool=3",
            "governed Nodes=ALL QOS=ofpartition",
        ],
        files={"gres.conf": "Name=fpga Count=16 Flags=CountOnly\n"},
        settings={
            "PriorityDecayHalfLife": HALF_LIFE // 60, "GresTypes": "fpga", "Licenses": "tool:20",
            "AccountingStorageTRES": "gres/fpga,license/tool",
        },
    )


@pytest.fixture
def books(cluster):
    books = Books(cluster, HALF_LIFE)
    yield books
    books.end_all()


def seconds_of(cluster, job, half_life):
    record = cluster.job(job)
    return decayed_seconds(record.start, record.end, cluster.last_cycle(), half_life)


def eventually(reading, expected):
    """Both are functions. They agree when no cycle comes between them."""
    wait_until(lambda: reading() == pytest.approx(expected(), abs=0.006), "the closed form", 20)


def test_billing_weights_and_usage_factor(books, payers):
    billed = "--partition=billed --mem=64G"
    books.submit(next(payers), 100)
    books.allocate(next(payers), 1, billed, rate=1 + 16)
    books.allocate(next(payers), 2, f"{billed} --gres=fpga:3 --licenses=tool:2", rate=54)
    books.allocate(next(payers), 1, f"{billed} --qos=double", rate=17, usage_factor=2)
    books.allocate(next(payers), 60, "--qos=half", usage_factor=0.5)
    books.allocate(next(payers), 60, "--qos=free", usage_factor=0)
    books.run_for(2)
    books.check(tolerance=1e-6)
    books.end_all()
    books.check(tolerance=1e-6)


def test_running_minutes_stay_exact_while_jobs_come_and_go(cluster, books, payers):
    """A payer's jobs differ in start and UsageFactor, and only some live through a cycle."""
    rng = random.Random(4)
    names = [next(payers), next(payers)]
    factors = {"normal": 1, "double": 2, "half": 0.5}
    running = []
    for _ in range(4):
        cycle = cluster.last_cycle()
        while cluster.last_cycle() == cycle or len(running) < 6:
            qos = rng.choice(list(factors))
            # With 120 CPUs, a second that is miscounted shows in the minutes.
            running.append(
                books.allocate(rng.choice(names), 120, f"--qos={qos}", usage_factor=factors[qos])
            )
            if len(running) > 6:
                cluster.cancel(running.pop(rng.randrange(len(running))))
    books.check(tolerance=1e-5)

    def minutes_in_qos():
        return sum(each.tres_run_minutes["cpu"] for each in cluster.qos_usage().values())

    eventually(minutes_in_qos, lambda: sum(books.reserved(cluster.last_cycle()).values()) / 2)
    books.settle()


def test_qos_usage_no_decay_and_the_partitions_qos(cluster, books, payers):
    kept = books.allocate(next(payers), 120, "--qos=budget")
    # The UsageFactor of a partition's QOS does not count.
    fading = books.allocate(next(payers), 50, "--qos=fading --partition=governed")
    books.run_for(2)
    assert cluster.qos_usage()["ofpartition"].tres_run_minutes["cpu"] > 0
    books.settle()

    def faded():
        return 50 * seconds_of(cluster, fading, HALF_LIFE)

    eventually(lambda: cluster.qos_usage()["fading"].raw, faded)
    eventually(lambda: cluster.qos_usage()["ofpartition"].raw, faded)
    usage = cluster.qos_usage()
    seconds = seconds_of(cluster, kept, 0)
    assert usage["budget"].raw == 120 * seconds
    assert usage["budget"].tres_minutes["cpu"] == 2 * seconds
    assert usage["budget"].wall_minutes == pytest.approx(seconds / 60, abs=0.006)
    assert {each.tres_run_minutes["cpu"] for each in usage.values()} == {0}


@pytest.mark.slurm(since="24.11")
def test_running_minutes_of_a_user_and_an_account_in_a_qos(cluster, books, payers):
    name = next(payers)

    def counters():
        text = cluster.qos_usage()["normal"].text
        return [
            int(re.findall(rf"\b{name}\S*={{[^}}]*?MaxTRESRunMins{per}=cpu=N\((\d+)\)", text)[0])
            for per in ("PA", "PU")
        ]

    books.allocate(name, 120)
    books.run_for(2)
    eventually(counters, lambda: [books.reserved(cluster.last_cycle())[name, name]] * 2)
    books.settle()
    assert counters() == [0, 0]


def test_suspended_time_is_charged(cluster, books, payers):
    job = books.submit(next(payers), 100)
    books.run_for(1)
    cluster.scontrol(f"suspend {job}")
    books.check()
    cluster.scontrol(f"resume {job}")
    books.settle()


def test_a_requeued_job_pays_for_its_run(cluster, payers):
    name = next(payers)
    job = cluster.submit("-c100 --time=10", user=name)
    start = cluster.wait_state(job, "RUNNING").start
    cluster.wait_cycle()
    before = int(cluster.clock.now() - 0.05)
    cluster.scontrol(f"requeuehold {job}")
    after = int(cluster.clock.now())
    cluster.wait_state(job, "PENDING")

    def is_charged():
        usage, now = cluster.association_usage()[name, name], cluster.last_cycle()
        return usage.tres_run_minutes["cpu"] == 0 and any(
            usage.raw == pytest.approx(100 * decayed_seconds(start, end, now, HALF_LIFE), abs=0.006)
            for end in range(before, after + 1)
        )

    wait_until(is_charged, "the closed form", 20)


def test_a_shrunk_job_pays_for_each_size(cluster, books, payers):
    name = next(payers)
    job = books.allocate(name, 100, "--nodes=2")
    books.run_for(1)
    start = cluster.job(job).start
    cluster.scontrol(f"update JobId={job} NumNodes=1")
    resized = int(re.findall(r"ResizeTime=(\d+)", cluster.scontrol(f"show job {job}"))[0])
    cluster.wait_cycle()
    books.end_all()
    end = cluster.job(job).end

    def owed():
        now = cluster.last_cycle()
        return 100 * sum(decayed_seconds(start, until, now, HALF_LIFE) for until in (resized, end))

    cluster.wait_cycle()
    eventually(lambda: cluster.association_usage()[name, name].raw, owed)
    assert cluster.association_usage()[name, name].tres_run_minutes["cpu"] == 0


@pytest.mark.parametrize("flag, rate", [
    ("MAX_TRES", 30 + 6),
    pytest.param("MAX_TRES_GRES", 16 + 30 + 6, marks=pytest.mark.slurm(since="25.5")),
])
def test_max_tres(cluster, books, payers, flag, rate):
    """The dearest thing on the node counts, and licenses are added."""
    cluster.reconfigure({"PriorityFlags": flag})
    billed = "--partition=billed --mem=64G"
    books.allocate(next(payers), 1, billed, rate=16)
    books.allocate(next(payers), 2, f"{billed} --gres=fpga:3 --licenses=tool:2", rate=rate)
    books.settle()
