# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs that end in a state of refund= are refunded by themselves, and no others."""

import time

import pytest

from harness import wait_until
from plugin.books import wait_saved
from plugin.crash_site import NO_LIMITS, crash, raw, start_site
from plugin.refund_site import CPUS, changes, cost, ended_job, refund


def running_job(cluster, options, user):
    job = cluster.submit(f"-c{CPUS} -t60", options, user=user)
    return cluster.wait_state(job, "RUNNING")


def refunded_runs(cluster):
    return {run["job_id"]: run for change in changes(cluster) for run in change["runs"]}


@pytest.mark.parametrize("enforcement", [{}, NO_LIMITS], ids=["limits", "no limits"])
def test_a_failed_node_is_free_and_a_requeue_by_hand_is_not(make_cluster, enforcement):
    settings = {"PriorityParameters": "calc_period=1,refund=NODE_FAIL+BOOT_FAIL", **enforcement}
    # Without limits, a node that is back at once leaves no sign of its failure.
    cluster = start_site(make_cluster, {**settings, "ReturnToService": "0"}, nodes=2)
    requeued = running_job(cluster, "-wnode1 --requeue", "cem")
    killed = running_job(cluster, "-wnode1 --no-requeue", "cem")
    by_hand = running_job(cluster, "-wnode2 --requeue", "ben")
    wait_until(lambda: cluster.last_cycle() > by_hand.start + 1, "cycles to charge them")
    assert raw(cluster, "arts", "cem") > 0

    cluster.scontrol(f"requeuehold {by_hand.id}")
    cluster.scontrol("update NodeName=node1 State=DOWN Reason=broken")
    wait_until(lambda: raw(cluster, "arts") == 0, "the refunds")
    runs = refunded_runs(cluster)
    assert {job: (run["state"], run["user"], run["start"]) for job, run in runs.items()} == {
        job.id: ("NODE_FAIL", "cem", job.start) for job in (requeued, killed)
    }
    assert raw(cluster, "lab", "ben") >= 10 + CPUS
    assert cluster.qos_usage()["normal"].raw == raw(cluster, "lab", "ben") - 10

    (change,) = [it for it in changes(cluster) if runs[killed.id] in it["runs"]]
    cluster.fairway("refund", f"--undo={change['id']}", killed.id)
    wait_saved(cluster, requeued.id)
    crash(cluster)
    cluster.wait_cycle()
    assert raw(cluster, "arts", "cem") == cost(cluster.job(killed.id))


def test_a_kill_between_the_end_and_its_refund_and_mauis_windows(make_cluster):
    """A waiting job's priority falls with its user's part of the usage in the windows."""
    rules = (
        "FSPolicy=DedicatedPS QueueTimeWeight=0 FSUserWeight=10000\nUser=DEFAULT FSTarget=100\n"
        f"Window={int(time.time())} Total=1000 Length=00:00:01\n"
    )
    cluster = start_site(
        make_cluster, {"PriorityParameters": "calc_period=600,policy=maui,refund=CANCELLED"},
        files={"fairway.conf": rules},
    )
    probe = cluster.submit("--begin=now+1000days", user="cem")

    def used():
        return 1000 * (1e6 / cluster.job(probe).priority - 1)

    # No refund can be recorded while a folder is in the way of a file of the cycle.
    blocker = cluster.state_dir / "priority_last_decay_ran.new"
    blocker.mkdir()
    job = ended_job(cluster)
    wait_until(lambda: "automatic refunds have to wait" in cluster.log(), "the attempt")
    wait_saved(cluster, probe)
    assert raw(cluster, "arts", "cem") == cost(job)
    cluster.kill_controller()
    blocker.rmdir()
    cluster.start_controller()
    wait_until(lambda: raw(cluster, "arts", "cem") == 0 and used() == 0, "the refund")

    cluster.fairway("refund", "--undo=1")
    assert used() == pytest.approx(cost(job), abs=0.01)
    refund(cluster, job, 25)
    crash(cluster)
    assert used() == pytest.approx(0.75 * cost(job), abs=0.01)
