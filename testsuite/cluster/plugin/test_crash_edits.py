# SPDX-License-Identifier: GPL-2.0-or-later
"""Edits of the tree and resets outlast a crash."""

import pytest

from harness import wait_until
from plugin.books import next_checkpoint
from plugin.crash_site import HISTORY, NO_LIMITS, OFTEN, crash, raw, run, start_site


@pytest.mark.parametrize("edits, heir", [
    pytest.param(["add user dai account=arts", "delete user ana"], "lab", id="add-and-delete"),
    pytest.param(["delete user ana", "add user ana account=arts"], "lab", id="move-user"),
    pytest.param(["delete user ana", "delete user ben", "delete account lab"], "science", id="all"),
])
@pytest.mark.parametrize("down", [False, True], ids=["running", "down"])
def test_a_deleted_users_usage_stays_with_the_account(make_cluster, edits, heir, down):
    cluster = start_site(make_cluster, slurmd=False)
    if down:
        cluster.kill_controller()
    for edit in edits:
        cluster.sacctmgr(edit)
    for _ in range(2):
        crash(cluster)
        assert raw(cluster, heir) == raw(cluster, "root") == HISTORY + 10
        assert raw(cluster, "arts") == 0
        assert cluster.association_usage()[heir, ""].tres_minutes["cpu"] == (HISTORY + 10) // 60


def test_an_account_is_moved_and_later_deleted(make_cluster):
    cluster = start_site(make_cluster, OFTEN, slurmd=False)
    cluster.sacctmgr("modify account lab set parent=arts")
    wait_until(lambda: raw(cluster, "arts") > 0, "the move")
    cluster.wait_cycle()
    cluster.kill_controller()
    for edit in "user ana", "user ben", "account lab":
        cluster.sacctmgr(f"delete {edit}")
    cluster.start_controller()
    assert (raw(cluster, "science"), raw(cluster, "arts")) == (0, HISTORY + 10)


def test_deleted_users_usage_outlasts_the_return_of_slurmdbd(make_cluster):
    cluster = start_site(make_cluster, slurmd=False)
    cluster.sacctmgr("delete user ana")
    wait_until(lambda: ("lab", "ana") not in cluster.association_usage(), "the deletion")
    cluster.stop_controller()
    cluster.slurmdbd.stop()
    cluster.start_controller()
    # slurmctld looks for slurmdbd only when it has something to tell.
    cluster.cancel(cluster.submit(user="ben"))
    with next_checkpoint(cluster):
        cluster.start_slurmdbd()
        cluster.sacctmgr("add account latecomer")
        wait_until(lambda: ("latecomer", "") in cluster.association_usage(), "slurmdbd's tree")
    # Asked to stop while it is still greeting slurmdbd, slurmctld can fail by itself.
    crash(cluster)
    assert raw(cluster, "lab") == raw(cluster, "root") == HISTORY + 10


@pytest.mark.parametrize("whose", ["user cem where account=arts", "account arts", "qos dear"])
def test_a_reset_of_usage_that_was_not_billed_outlasts_a_crash(make_cluster, whose):
    cluster = start_site(make_cluster)

    def usage():
        if whose == "qos dear":
            return cluster.qos_usage()["dear"]
        return cluster.association_usage()["arts", ""]

    seconds = run(cluster, "-pfree -qdear")
    cluster.restart()
    assert (usage().raw, usage().tres_minutes["cpu"]) == (0, seconds // 60)
    with next_checkpoint(cluster):
        cluster.sacctmgr(f"modify {whose} set RawUsage=0")
    crash(cluster)
    assert (usage().tres_minutes["cpu"], usage().wall_minutes) == (0, 0)


def test_a_user_is_deleted_just_after_a_job_without_limits(make_cluster):
    cluster = start_site(make_cluster, NO_LIMITS)
    seconds = run(cluster)
    # It is refused until slurmdbd has heard of the job's end.
    delete = ("sacctmgr", "--immediate", "delete", "user", "cem")
    wait_until(lambda: cluster.run(*delete, check=False).returncode == 0, "sacctmgr to agree")
    wait_until(lambda: ("arts", "cem") not in cluster.association_usage(), "the deletion")
    cluster.restart()
    assert raw(cluster, "arts") == seconds
