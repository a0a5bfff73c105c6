# SPDX-License-Identifier: GPL-2.0-or-later
"""How deep backfill gets while priorities are recalculated every five seconds."""

import re
from typing import Iterator, Optional

from harness import FAIRWAY, Cluster, wait_until

from .result import Result
from .states import Bench, State

_PASSES = 3


def _depth(bench: Bench, period: int, options: str, is_changing: bool) -> float:
    """The mean number of jobs that a pass reaches on a full cluster."""
    state = State(bench.size(10000), bench.size(100000))
    # Frequent yields stretch a pass over several cycles, as a larger cluster would.
    scheduler = (
        "defer,sched_interval=-1,bf_interval=1,bf_max_time=60,bf_max_job_test=100000,"
        "bf_yield_interval=50000"
    )
    settings: dict[str, object] = {
        "SchedulerType": "sched/backfill",
        "SchedulerParameters": scheduler + options,
        "PriorityParameters": f"calc_period={period}",
    }
    if not is_changing:
        settings |= {"PriorityWeightAge": 0, "PriorityWeightFairshare": 0}
    with Cluster(bench.config(state, FAIRWAY, settings)) as cluster:
        cluster.scontrol(
            f"create reservation ReservationName=full StartTime=now Duration=600 Nodes=node[1-8] "
            f"users={cluster.site.logins.owner}"
        )
        cluster.scontrol("update partition=a state=up")

        def mean_depth() -> Optional[float]:
            text = cluster.run("sdiag").stdout.partition("Backfilling stats")[2]
            if int(re.findall(r"Total cycles: (\d+)", text)[0]) < _PASSES:
                return None
            return float(re.findall(r"Depth Mean: (\d+)", text)[0])

        # During the first passes slurmctld itself changes the jobs, to record why they wait.
        wait_until(mean_depth, "the first backfill passes", 600)
        cluster.run("sdiag", "--reset")
        return wait_until(mean_depth, "backfill passes", 600)


def depth(bench: Bench) -> Iterator[Result]:
    for label, period, options, is_changing in (
        ("a cycle every 300 s", 300, "", True),
        ("every 5 s", 5, "", True),
        ("every 5 s, with bf_continue", 5, ",bf_continue", True),
        ("every 5 s, when no priority changes", 5, "", False),
    ):
        jobs = _depth(bench, period, options, is_changing)
        yield Result(f"Backfill depth, {label}", jobs, None, "jobs", True)
