# SPDX-License-Identifier: GPL-2.0-or-later
"""The plan follows slurmctld's timers, and what a requeued job asked for.

testsuite/cluster/starts shows these rules on slurmctld itself.
"""

import pytest

from small_site import BUSY, HOUR, bens, job, running, small_site
from snapshots import NOW

#: It looks for jobs past their limit at 20 and 50 seconds past each minute.
TIMERS = {"started": NOW - HOUR + 19, "counted_jobs": NOW - 9, "backfilled": NOW - 5}


def waits(ask, *jobs):
    return [row["start"]["planned"] - NOW for row in ask.json("when", *jobs)["jobs"]]


def one_node(program, *jobs, **parts):
    return small_site(program, *jobs, drained=["c2"], **{"timers": TIMERS, **parts})


@pytest.mark.parametrize("timers, delay", [
    (None, 0), (TIMERS, 20), ({"started": NOW - HOUR + 7}, 7),
    ({**TIMERS, "timed_out": NOW - 39}, 21), ({**TIMERS, "timed_out": NOW - 55}, 20),
])
def test_a_job_ends_at_the_first_look_after_its_limit(program, timers, delay):
    ask = one_node(program, BUSY[0], job(1, minutes=1), job(2), timers=timers)
    assert waits(ask, 1, 2) == [HOUR + delay, HOUR + delay + 60]


def test_a_job_that_is_past_its_limit_ends_at_the_next_look(program):
    overdue = running(900, start=NOW - HOUR - 5, end=NOW - 5)
    assert waits(one_node(program, overdue, job(1)), 1) == [20]


@pytest.mark.parametrize("rules, minutes", [({}, 10), ({"over_time_limit": 120}, 2)])
def test_a_job_runs_on_for_its_over_time_limit(program, rules, minutes):
    ask = one_node(program, BUSY[0], job(1), partitions=[
        {"name": name, "rules": rules} for name in ("cpu", "gpu", "all")
    ], config=[{"key": "OverTimeLimit", "value": "10 min"}])
    assert waits(ask, 1) == [HOUR + 60 * minutes + 20]
    assert "OverTimeLimit" not in ask.text("when", 1)


@pytest.mark.parametrize("last, wait", [(-5, 25), (-10, 19), (-100, 0)])
def test_backfill_keeps_its_own_time_and_comes_before_a_look_in_its_second(program, last, wait):
    ask = one_node(program, running(900, cpus=4), job(1), job(2, cpus=4, minutes=5),
                   timers={**TIMERS, "backfilled": NOW + last})
    assert waits(ask, 2) == [wait]


@pytest.mark.parametrize("victim, wait", [
    ({}, 2 * HOUR), ({"required_nodes": "c1"}, HOUR), ({"requeues": False}, HOUR),
])
def test_a_preempted_job_comes_back_with_what_it_asked_for(program, victim, wait):
    """It takes c2 when that comes free, unless it asked for c1 or cannot be requeued."""
    ask = small_site(
        program, running(900, preemptable=NOW, **victim), running(901, "c2", qos=1),
        bens(1, qos=1, minutes=600), job(2, priority=1, nice=1000),
        qos=[{"name": "low", "preempt_mode": "requeue"},
             {"name": "high", "preempts": ["low"], "preempt_mode": "off"}],
        queue_rules={"preemption": "qos"}, has_preempt_modes=True,
        weights={"partition": 100},
    )
    assert waits(ask, 1, 2) == [0, wait]


@pytest.mark.parametrize("has_modes", [True, False])
def test_a_plan_doubts_the_modes_of_preemption_only_if_the_source_may_lack_them(program, has_modes):
    ask = small_site(program, job(1), queue_rules={"preemption": "qos"},
                     has_preempt_modes=has_modes)
    assert ("may lack the PreemptMode" in ask.text("when", 1)) == (not has_modes)


def test_a_plan_says_that_it_takes_a_jobs_first_qos(program):
    both = job(1)
    both["placements"].append({**both["placements"][0], "qos": 1})
    parts = {"qos": [{"name": "normal"}, {"name": "high"}]}
    assert "several QOS under its first" in small_site(program, both, **parts).text("when", 1)
    assert "several QOS" not in small_site(program, job(1), **parts).text("when", 1)
