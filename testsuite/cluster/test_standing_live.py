# SPDX-License-Identifier: GPL-2.0-or-later
"""What why foretells of ranks and leads, against what stock's plugin then does."""

import json

import pytest

from harness import STOCK, Account, Nodes, Tree, User, wait_until

HOUR = 3600


@pytest.fixture(scope="module")
def cluster(make_module_cluster):
    """No cycle comes but a restart's."""
    return make_module_cluster(
        plugin=STOCK, nodes=[Nodes(cpus=6)], clock_speed=1, logins=["ana", "ben", "newt"],
        tree=Tree([Account("art"), Account("bio")],
                  [User("ana", "art", usage=1200), User("ben", "bio", usage=12000)]),
        settings={"PriorityCalcPeriod": 600, "PriorityDecayHalfLife": "7-0"},
    )


def ask(cluster, *arguments, user="ben"):
    return json.loads(cluster.fairway("why", *arguments, "--json", user=user).stdout)


def assert_starts_after(answer, start, hours):
    """slurmctld looks every 30 seconds for jobs at their limits, and an hour is 120 such looks."""
    begins = answer["taken"] + answer["job"]["starts_after_seconds"]
    assert 0 <= begins - (start + hours * HOUR) <= 60


def test_a_lead_turns_when_the_running_task_has_been_charged_enough(cluster):
    """At 6 a second, ana's usage passes ben's after about 1,800 seconds."""
    array = cluster.submit("-c6 -t60 --array=1-200", user="ana")
    start, = wait_until(lambda: cluster.run(
        "squeue", "-h", "-tR", "-o%S", env={"SLURM_TIME_FORMAT": "%s"}
    ).stdout.split(), "the first task")
    behind = cluster.submit("-c6 -t60", user="ben")

    # From the next cycle, in ten hours, ben's job leads and takes its hour between the tasks.
    for task, hours in (2, 1), (200, 200):
        assert_starts_after(ask(cluster, f"{array}_{task}"), int(start), hours)

    answer = ask(cluster, behind, array)
    assert answer["leader"] == array
    turn = answer["taken"] + answer["turns_after_seconds"]
    assert answer["turns_after_seconds"] == pytest.approx(1800, abs=300)
    # The estimate is late by the running time that no cycle has charged yet.
    for moment in (int(start) + answer["turns_after_seconds"] - 240, turn + 60):
        cluster.clock.set(moment)
        cluster.restart()
        priorities = dict(line.split() for line in cluster.run(
            "squeue", "-h", "-tPD", "-o%u %Q"
        ).stdout.splitlines())
        assert (int(priorities["ben"]) > int(priorities["ana"])) == (moment > turn)

    cluster.scontrol(f"update JobId={array} ArrayTaskThrottle=1")
    answer = ask(cluster, f"{array}_200")
    assert answer["job"]["obstacles"][0]["kind"] == "array_throttle"
    assert_starts_after(answer, int(start), 200)


def test_a_new_user_is_told_what_the_next_cycle_gives(cluster):
    cluster.sacctmgr("add user newt Account=bio")
    row = wait_until(lambda: cluster.shares().get(("bio", "newt")), "newt's association")
    assert row["FairShare"] == "0.000000"
    saved = cluster.run("sshare", "-alP").stdout
    answers = [ask(cluster, "-u", "newt", user=None), json.loads(
        cluster.fairway("why", "-u", "newt", "--json", "--from", "-", stdin=saved).stdout
    )]
    cluster.restart()
    given = float(cluster.shares()["bio", "newt"]["FairShare"])
    for answer in answers:
        assert "has not been ranked yet" in answer["verdict"] and answer["unseen"] == []
        assert "newt is under their share (Level FS inf)" in str(answer["associations"])
        assert answer["associations"][0]["next_fair_share"] == given


def test_an_account_shows_only_what_private_data_allows(cluster):
    cluster.restart({"PrivateData": "accounts,usage,users"})
    answer = ask(cluster, "-A", "art", user="ana")
    assert [member["user"] for member in answer["accounts"][0]["members"]] == ["ana"]
    assert answer["associations"][0]["user"] == "ana" and "PrivateData" in answer["unseen"][0]
    refused = cluster.fairway("why", "-A", "bio", user="ana", check=False)
    assert refused.returncode == 1 and "that can be seen" in refused.stderr
    assert "ben" in cluster.fairway("why", "-A", "bio").stdout
