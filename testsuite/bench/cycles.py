# SPDX-License-Identifier: GPL-2.0-or-later
"""What the periodic cycle costs slurmctld."""

import dataclasses
import functools
from typing import Iterator

from harness import FAIRWAY, STOCK

from .result import Result, times_as_much, times_less
from .states import Bench, State
from .watch import Cycle, check_state, watching

#: A job starts when it is submitted or not at all, so the scheduler stays idle.
_STARTS_JOBS = {"SchedulerParameters": "sched_interval=-1"}


@functools.cache
def _cycle(
    bench: Bench, state: State, plugin: str, parameters: str = "", busy: bool = False
) -> Cycle:
    with watching(bench, state, plugin, parameters, _STARTS_JOBS) as watch:
        def start_a_job() -> None:
            if busy:
                bench.submit(watch.cluster, [(state.logins[0], "spare", 1, 60)])

        return watch.cycles(3 if bench.quick else 9, start_a_job)


def _queue(bench: Bench) -> State:
    return State(bench.size(10000), bench.size(100000))


def locks(bench: Bench) -> Iterator[Result]:
    plain = _queue(bench)
    rich = dataclasses.replace(plain, rich=True)
    for state, busy, label, target in (
        (plain, False, f"{plain.users:,} users, {plain.pending:,} pending jobs", 4),
        (plain, True, "The same while jobs start", 4),
        (rich, False, "TRES weights, 3 partitions a job", 8),
        (rich, True, "The same while jobs start", 8),
    ):
        stock, ours = (_cycle(bench, state, plugin, "", busy) for plugin in (STOCK, FAIRWAY))
        yield times_less(f"{label}: job lock per cycle", stock.held, ours.held, target, "ms")
        yield times_less("  longest hold", stock.longest_hold, ours.longest_hold, 20, "ms")


def cpu(bench: Bench) -> Iterator[Result]:
    running = State(bench.size(10000), running=bench.size(20000))
    idle = State(bench.size(50000))
    for state, label, target in (
        (running, f"{running.running:,} running jobs", 3),
        (idle, f"{idle.users:,} users, no jobs", 2),
    ):
        stock, ours = (_cycle(bench, state, plugin, "", False) for plugin in (STOCK, FAIRWAY))
        yield times_less(f"{label}: CPU per cycle", stock.cpu, ours.cpu, target, "ms")


def policies(bench: Bench) -> Iterator[Result]:
    state = _queue(bench)
    stock, plain = (_cycle(bench, state, plugin, "", False) for plugin in (STOCK, FAIRWAY))
    for name in ("interleave", "policy=htcondor"):
        ours = _cycle(bench, state, FAIRWAY, name, False)
        yield times_as_much(f"{name}: CPU per cycle, against stock", ours.cpu, stock.cpu, 2, "ms")
        yield times_as_much("  job lock, against our multifactor", ours.held, plain.held, 2, "ms")


def growth(bench: Bench) -> Iterator[Result]:
    queue, idle = _queue(bench), State(bench.size(50000))
    for large, label in ((queue, "jobs and users"), (idle, "users")):
        small = State(large.users // 10, large.pending // 10)
        more, less = (_cycle(bench, state, FAIRWAY, "", False).cpu for state in (large, small))
        yield times_as_much(f"Ten times the {label}: CPU per cycle", more, less, 12, "ms")


def memory(bench: Bench) -> Iterator[Result]:
    """Against priority/basic, which keeps nothing."""

    def added(state: State) -> int:
        with watching(bench, state, FAIRWAY) as watch:
            watch.cycles(1)
            ours = watch.resident_bytes()
            watch.cluster.stop_controller()
            watch.cluster.configure({"PriorityType": "priority/basic"})
            watch.cluster.start_controller(wait_for_cycle=False)
            check_state(watch.cluster, state)
            return ours - watch.resident_bytes()

    queue, idle = _queue(bench), State(bench.size(50000))
    per_job = (added(queue) - added(State(queue.users))) / queue.pending
    yield Result("Memory added for a job", per_job, 200, "bytes", False)
    yield Result("Memory added for an association", added(idle) / idle.users, 500, "bytes", False)
