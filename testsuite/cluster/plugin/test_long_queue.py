# SPDX-License-Identifier: GPL-2.0-or-later
"""A queue of several slices, whose tail is scored outside the locks under interleave."""

import time

import pytest

from harness import Account, Tree, User, wait_until

WEIGHT = 1_000_000
TASKS = 800
HEAD = 512


@pytest.fixture(scope="module")
def cluster(make_module_cluster):
    return make_module_cluster(
        tree=Tree([Account("lab")], [User("ana", "lab"), User("bob", "lab", usage=1)]),
        slurmd=False,
        partitions=["batch Nodes=ALL Default=YES State=DOWN"],
        settings={"PriorityWeightFairshare": WEIGHT},
    )


@pytest.fixture(scope="module")
def arrays(cluster):
    arrays = [cluster.submit(f"--time=1 --array=1-{TASKS}", user=user) for user in ("ana", "bob")]
    for array in arrays:
        # Changing some tasks of an array gives each a record of its own.
        cluster.scontrol(f"update JobId={array}_[2-{TASKS}] Comment=split")
    return arrays


def priorities(cluster, user=None):
    cluster.wait_cycle()
    jobs = cluster.jobs("--states=PD", "--array").values()
    return sorted((job.priority for job in jobs if user in (None, job.user)), reverse=True)


def test_every_job_follows_a_new_weight(cluster, arrays):
    cluster.reconfigure({"PriorityWeightFairshare": 3 * WEIGHT})
    # Of three users, root and ana are idle, but lab has used something.
    assert priorities(cluster, "ana") == pytest.approx([2 * WEIGHT] * TASKS, abs=1)
    assert priorities(cluster, "bob") == pytest.approx([WEIGHT] * TASKS, abs=1)


def test_the_head_of_the_queue_never_mixes_old_and_new_ranks(cluster, arrays):
    """The walk is slowed, so that squeue sees the queue between its slices."""
    def ranking():
        jobs = cluster.jobs("--states=PD", "--array").values()
        return sorted(((job.priority, job.id, job.user) for job in jobs), reverse=True)

    def is_whole(found, best):
        return {user for _, _, user in found[:TASKS]} == {best} and (
            len({priority for priority, _, _ in found}) == 2 * TASKS
        )

    def favouring(best, other):
        return {"fairway.conf": f"User={best} Factor=1\nUser={other} Factor=1e9\n"}

    def shows_a_step(best, other):
        seen = [wait_until(lambda: is_whole(found := ranking(), other) and found, "the old ranks")]
        cluster.reconfigure(files=favouring(best, other))
        deadline = time.monotonic() + 120
        while not is_whole(seen[-1], best) and time.monotonic() < deadline:
            seen.append(ranking())
        old, new = seen[0], seen[-1]
        assert is_whole(new, best)
        assert all(each[:HEAD] in (old[:HEAD], new[:HEAD]) for each in seen)
        return any(each not in (old, new) for each in seen)

    usual = cluster.config
    cluster.restart(
        {"PriorityParameters": "calc_period=1,policy=htcondor"}, files=favouring("ana", "bob"),
        preload=[cluster.services.library("decay_thread")],
        controller_env={"DECAY_PAUSE_MS": "250"},
    )
    try:
        # After a long wait for the lock one turn can cover this queue, and leave nothing to see.
        assert any(shows_a_step(*users) for users in [("bob", "ana"), ("ana", "bob")] * 4)
    finally:
        cluster.config = usual
        cluster.restart()


def test_the_kth_of_n_jobs_has_its_interleaved_term(cluster, arrays):
    def terms(count):
        return pytest.approx([WEIGHT * (1 - k / count) for k in range(count)], abs=1)

    parameters = "calc_period=1,interleave"
    cluster.reconfigure({"PriorityWeightFairshare": WEIGHT, "PriorityParameters": parameters})
    assert priorities(cluster) == terms(2 * TASKS)

    cluster.run("scancel", f"{arrays[0]}_[101-400]")
    assert priorities(cluster) == terms(2 * TASKS - 300)
