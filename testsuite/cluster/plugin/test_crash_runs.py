# SPDX-License-Identifier: GPL-2.0-or-later
"""Running time is charged once, whatever slurmctld forgets."""

import time

import pytest

from harness import Nodes, Tree
from plugin.books import wait_saved
from plugin.crash_site import (
    NO_LIMITS, OFTEN, TREE, crash, raw, start_and_show, start_site, wait_journal,
)


@pytest.mark.parametrize("settings", [{}, NO_LIMITS], ids=["limits", "no-limits"])
def test_a_crash_and_a_start_that_forgets_all_jobs(make_cluster, settings):
    cluster = start_site(make_cluster, OFTEN | settings)
    record = start_and_show(cluster)
    shown = raw(cluster, "arts", "cem")
    cluster.kill_controller()
    killed = int(time.time())
    cluster.start_controller("-c")
    assert 300 <= shown <= raw(cluster, "arts", "cem") <= 100 * (killed - record.start)
    assert cluster.qos_usage()["normal"].raw == raw(cluster, "arts", "cem")


def test_a_forgotten_job_is_paid_up_to_the_crash_though_no_cycle_has_seen_it(make_cluster):
    cluster = start_site(make_cluster)
    began = cluster.job(cluster.allocate("-c100 -t60", user="cem")).start
    cluster.clock.wait_past(began + 3)
    wait_journal(cluster)
    cluster.kill_controller()
    killed = int(time.time())
    cluster.start_controller("-c")
    assert 300 <= raw(cluster, "arts", "cem") <= 100 * (killed - began)


def requeue(cluster, record):
    """Returns the least and the most seconds that the run can have lasted."""
    before = int(time.time() - 0.05)
    cluster.scontrol(f"requeuehold {record.id}")
    cluster.wait_state(record.id, "PENDING")
    return before - record.start, int(time.time()) - record.start


def test_a_crash_soon_after_a_requeue_without_limits(make_cluster):
    cluster = start_site(make_cluster, NO_LIMITS)
    record = cluster.wait_state(cluster.submit("-c100 -t60", user="cem"), "RUNNING")
    cluster.clock.wait_past(record.start + 2)
    least, most = requeue(cluster, record)
    wait_saved(cluster)
    crash(cluster)
    assert 200 <= 100 * least <= raw(cluster, "arts", "cem") <= 100 * most


def test_short_runs_that_are_requeued_without_limits(make_cluster):
    cluster = start_site(make_cluster, NO_LIMITS)
    spans = []
    for _ in range(3):
        record = cluster.wait_state(cluster.submit("-c100 -t60", user="cem"), "RUNNING")
        cluster.clock.wait_past(record.start + 2)
        spans.append(requeue(cluster, record))
    cluster.restart()
    least, most = map(sum, zip(*spans))
    assert 600 <= 100 * least <= raw(cluster, "arts", "cem") <= 100 * most


def test_submitting_a_heterogeneous_job_leaves_running_minutes_alone(make_cluster):
    cluster = make_cluster(
        tree=Tree(TREE.accounts, TREE.users, qos={"ofpartition": ""}), nodes=[Nodes(cpus=1000)],
        partitions=["batch Nodes=ALL Default=YES QOS=ofpartition"],
        settings={"PriorityParameters": "calc_period=600"},
    )
    cluster.allocate("-c100 -t600", user="cem")

    def minutes():
        records = [cluster.association_usage()["arts", "cem"], *cluster.qos_usage().values()]
        return [each.tres_run_minutes["cpu"] for each in records]

    assert minutes() == [60000] * 3
    began = time.time()
    cluster.submit("--begin=now+1day -c10 -t600 : -c20 -t600", user="cem")
    # A cycle may have taken off the time that has passed.
    assert minutes() == pytest.approx([60000] * 3, abs=100 * (time.time() - began + 5) / 60)
