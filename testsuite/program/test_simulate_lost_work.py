# SPDX-License-Identifier: GPL-2.0-or-later
"""The figures of `fairway simulate` when jobs are preempted."""

import re

import pytest

from simulation import HOUR, ONE_NODE, Simulator, job

#: Ben's hour comes when ana has run for one of her two.
JOBS = [job(run=2 * HOUR, partition="low"),
        job(HOUR, user="ben", account="shop", partition="high")]


@pytest.fixture
def simulate(program, tmp_path):
    return Simulator(program, tmp_path)


def conf(mode):
    return (f"{ONE_NODE}PreemptType=preempt/partition_prio\nPreemptMode={mode}\n"
            "PartitionName=low Nodes=n1 PriorityTier=1 Default=YES\n"
            "PartitionName=high Nodes=n1 PriorityTier=2\n")


@pytest.mark.parametrize("mode, hours, lost, wait, slowdown", [
    ("CANCEL", 2, 1, 0, 1),
    ("REQUEUE", 4, 1, 2, 2),
    ("SUSPEND,GANG", 3, 0, 0, 3 / 2),
])
def test_a_preempted_job_counts_once_and_its_cpus_never_twice(
        simulate, mode, hours, lost, wait, slowdown):
    run = simulate.run(JOBS, conf=conf(mode))
    assert run["end"] - run["begin"] == hours * HOUR
    assert (run["overall"]["jobs"], run["overall"]["utilisation"]) == (2, 1)
    assert set(run["timeline"]["utilisation"]) == {1}
    users = {row["name"]: row for row in run["users"]}
    ana = users["ana"]
    assert (ana["interrupted"], ana["lost_cpu_seconds"]) == (1, 4 * lost * HOUR)
    assert (ana["wait"]["mean"], ana["bounded_slowdown"]) == (wait * HOUR, slowdown)
    assert (users["ben"]["interrupted"], users["ben"]["share_received"]) == (0, 1 / hours)


def test_a_winner_that_throws_work_away_says_so(simulate):
    simulate.write("off.conf", conf("OFF").replace("partition_prio", "none"))
    text = simulate(JOBS, "--config=off.conf", conf=conf("CANCEL")).stdout
    assert re.search(r"Interrupted +Lost work\n1 .* 1 +4 CPU-h\n2 .* 0 +0 CPU-h\n", text)
    assert "Run 1 interrupts 1 job, which loses 4 CPU-h of work." in text
