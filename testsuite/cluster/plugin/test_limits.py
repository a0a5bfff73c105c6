# SPDX-License-Identifier: GPL-2.0-or-later
"""Limits that rest on the plugin's counts hold a job back, and release it."""

import pytest

from harness import Account, Nodes, Tree, User, wait_until

#: Who is limited, the QOS of their jobs, and why the second job waits. A second of the first job
#: passes each limit: it has 120 CPUs, or a UsageFactor of 120.
SPENT = {
    "minutes": ("normal", "AssocGrpCPUMinutesLimit"),
    "wall": ("dear", "AssocGrpWallLimit"),
    "qosminutes": ("minutes", "QOSGrpCPUMinutesLimit"),
    "qoswall": ("wall", "QOSGrpWallLimit"),
    "threshold": ("threshold", "QOSUsageThreshold"),
}


@pytest.fixture(scope="module")
def cluster(make_module_cluster):
    limits = {
        "minutes": "GrpTRESMins=cpu=1", "wall": "GrpWall=1", "running": "GrpTRESRunMins=cpu=1000",
    }
    names = [*SPENT, "running", "qosrunning"]
    return make_module_cluster(
        tree=Tree(
            [Account(name, options=limits.get(name, "")) for name in names],
            [User(name, name) for name in names],
            qos={
                "dear": "UsageFactor=120", "minutes": "GrpTRESMins=cpu=1",
                "wall": "GrpWall=1 UsageFactor=120",
                # slurmctld compares it with the weighted term, here out of 100,000.
                "threshold": "UsageThreshold=90000 Flags=EnforceUsageThreshold",
                "running": "GrpTRESRunMins=cpu=1000",
            },
        ),
        nodes=[Nodes(cpus=2000)], clock_speed=1,
        # Only backfill looks again at a job that a limit has held back.
        settings={"SchedulerParameters": "batch_sched_delay=0,sched_interval=1,bf_interval=1"},
    )


def wait_reason(cluster, job, reason):
    def held():
        found = cluster.job(job)
        assert found.state == "PENDING"
        return found.reason == reason

    wait_until(held, f"job {job} to wait for {reason}")


@pytest.mark.parametrize("user, qos, reason", [
    ("running", "normal", "AssocGrpCPURunMinutesLimit"),
    ("qosrunning", "running", "QOSGrpCPURunMinutesLimit"),
])
def test_running_minutes_hold_a_job_until_enough_have_been_used(cluster, user, qos, reason):
    first = cluster.allocate(f"--qos={qos} -c10 --time=100", user=user)
    second = cluster.submit(f"--qos={qos} -c10 --time=99", user=user)
    wait_reason(cluster, second, reason)
    cluster.cancel(first)
    cluster.wait_state(second, "RUNNING")
    cluster.cancel(second)

    # 1,000 CPU minutes are taken, and a second of running gives back more than 8.
    first = cluster.allocate(f"--qos={qos} -c500 --time=2", user=user)
    second = cluster.submit(f"--qos={qos} -c1 --time=8", user=user)
    assert cluster.wait_state(second, "RUNNING").start > cluster.job(first).start
    assert cluster.job(first).state == "RUNNING"
    cluster.cancel(first, second)


@pytest.fixture(scope="module")
def waiting(cluster):
    """Each user has spent the allowance with one job, and submitted another."""
    first = [
        cluster.allocate(f"--qos={qos} -c120 --time=1", user=name)
        for name, (qos, _) in SPENT.items()
    ]
    started = max(cluster.job(job).start for job in first)
    wait_until(lambda: cluster.last_cycle() > started, "a second of use")
    cluster.run("scancel", *first, check=False)
    cluster.wait_cycle()
    return {
        name: cluster.submit(f"--qos={qos} --time=1", user=name) for name, (qos, _) in SPENT.items()
    }


@pytest.mark.parametrize("name", SPENT)
def test_spent_allowance_holds_a_job_back(cluster, waiting, name):
    wait_reason(cluster, waiting[name], SPENT[name][1])


@pytest.fixture(scope="module")
def released(cluster, waiting):
    """Decay refills the allowances. Under Fair Tree it changes no rank, so that user is reset."""
    assert {cluster.job(job).state for job in waiting.values()} == {"PENDING"}
    cluster.stop_controller()
    cluster.clock.step(3600)
    cluster.restart({"PriorityDecayHalfLife": 1})
    cluster.sacctmgr("modify user threshold where account=threshold set RawUsage=0")
    return waiting


@pytest.mark.parametrize("name", SPENT)
def test_the_job_is_released(cluster, released, name):
    wait_until(lambda: cluster.job(released[name]).state != "PENDING", "the job to start")
    assert cluster.job(released[name]).state in ("RUNNING", "COMPLETING", "TIMEOUT")
