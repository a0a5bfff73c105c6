# SPDX-License-Identifier: GPL-2.0-or-later
"""What the periodic cycle costs slurmctld."""

import contextlib
import dataclasses
import statistics
import subprocess
from concurrent.futures import ThreadPoolExecutor
from typing import Callable, Iterator, NamedTuple

from harness import CLUSTER_NAME, FAIRWAY, STOCK

from .result import Result, times_as_much, times_less
from .states import Bench, State
from .watch import Cycle, Watch, check_state, watching

#: A job starts when it is submitted or not at all, so the scheduler stays idle.
_STARTS_JOBS = {"SchedulerParameters": "sched_interval=-1"}


class Entrant(NamedTuple):
    state: State
    plugin: str
    parameters: str = ""


@contextlib.contextmanager
def _side_by_side(bench: Bench, *entrants: Entrant) -> Iterator[list[Watch]]:
    """The clusters run at once, so that whatever slows the machine slows them alike."""
    with contextlib.ExitStack() as stack:
        yield [stack.enter_context(watching(bench, *each, _STARTS_JOBS)) for each in entrants]


def _cycles(bench: Bench, watches: list[Watch], starts_jobs: bool = False) -> list[Cycle]:
    def measure(watch: Watch) -> Cycle:
        def start_a_job() -> None:
            if starts_jobs:
                bench.submit(watch.cluster, [("u0", "spare", 1, 60)])

        return watch.cycles(5 if bench.quick else 21, start_a_job)

    with ThreadPoolExecutor(len(watches)) as pool:
        return list(pool.map(measure, watches))


def _compare(bench: Bench, *entrants: Entrant) -> list[Cycle]:
    with _side_by_side(bench, *entrants) as watches:
        return _cycles(bench, watches)


def _queue(bench: Bench) -> State:
    return State(bench.size(10000), bench.size(100000))


def locks(bench: Bench) -> Iterator[Result]:
    plain = _queue(bench)
    for state, work, target in (
        (plain, f"{plain.users:,} users, {plain.pending:,} pending jobs", 4),
        (dataclasses.replace(plain, rich=True), "TRES weights, 3 partitions a job", 8),
    ):
        with _side_by_side(bench, Entrant(state, STOCK), Entrant(state, FAIRWAY)) as watches:
            for label, starts_jobs in ((work, False), ("The same while jobs start", True)):
                stock, ours = _cycles(bench, watches, starts_jobs)
                yield times_less(f"{label}: job lock a cycle", stock.held, ours.held, target, "ms")
                yield times_less("  longest hold", stock.longest_hold, ours.longest_hold, 20, "ms")


def cpu(bench: Bench) -> Iterator[Result]:
    running = State(bench.size(10000), running=bench.size(20000))
    idle = State(bench.size(50000))
    for state, label, target in (
        (running, f"{running.running:,} running jobs", 3),
        (idle, f"{idle.users:,} users, no jobs", 2),
    ):
        stock, ours = _compare(bench, Entrant(state, STOCK), Entrant(state, FAIRWAY))
        yield times_less(f"{label}: CPU per cycle", stock.cpu, ours.cpu, target, "ms")


def policies(bench: Bench) -> Iterator[Result]:
    state, names = _queue(bench), ("interleave", "policy=htcondor")
    stock, plain, *others = _compare(
        bench, Entrant(state, STOCK), *(Entrant(state, FAIRWAY, name) for name in ("", *names))
    )
    for name, ours in zip(names, others):
        yield times_as_much(f"{name}: CPU per cycle, against stock", ours.cpu, stock.cpu, 2, "ms")
        yield times_as_much("  job lock, against our multifactor", ours.held, plain.held, 2, "ms")


def _recount(bench: Bench, watch: Watch, before_applying: Callable[[], object]) -> None:
    """Gives every user other usage, of which each pool has a part."""
    command = [f"{bench.build}/bench/bench_change", str(watch.cluster.state_dir), CLUSTER_NAME]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        process.stdout.readline()
        before_applying()
        process.communicate()
    if process.returncode != 0:
        raise AssertionError("the recount failed")


def pools(bench: Bench) -> Iterator[Result]:
    """Four pools with usage in each, beside the default pool."""
    names = ("a", "b", "c", "spare")
    setting = ",".join(f"pool={name}:{name}" for name in names)
    tres = {"AccountingStorageTRES": ",".join(f"license/pool_{name}" for name in names)}
    plain = _queue(bench)
    for state, work in (
        (plain, f"4 pools, {plain.users:,} users, {plain.pending:,} jobs"),
        (dataclasses.replace(plain, rich=True), "The same, each job in 3 pools"),
    ):
        with _side_by_side(bench, Entrant(state, STOCK), Entrant(state, FAIRWAY)) as watches:
            with watching(bench, state, FAIRWAY, setting, _STARTS_JOBS | tres) as watch:
                _recount(bench, watch, lambda: None)
                stock, without, ours = _cycles(bench, [*watches, watch])
        yield times_as_much(f"{work}: CPU per cycle, against stock", ours.cpu, stock.cpu, 1, "ms")
        yield times_as_much(
            "  job lock, against ours without pools", ours.held, without.held, 1.25, "ms"
        )


def applying(bench: Bench) -> Iterator[Result]:
    """A recount reads the usage, counts sacct's jobs with no lock, and applies the difference."""
    queue = _queue(bench)
    for state in (State(queue.users), queue):
        (stock,) = _compare(bench, Entrant(state, STOCK))
        readings: list[float] = []
        changes = []
        with watching(bench, state, FAIRWAY, settings=_STARTS_JOBS, period=3600) as watch:
            for _ in range(7):
                watch.take_locked_cpu()
                _recount(bench, watch, lambda: readings.append(watch.take_locked_cpu()))
                changes.append(watch.take_locked_cpu())
        work = f"Applying a recount, {state.users:,} users, {state.pending:,} jobs"
        for label, held in ((work, changes), ("  reading first", readings)):
            yield times_as_much(
                f"{label}: locks, against stock's cycle", statistics.median(held),
                stock.locked_cpu, 1, "ms",
            )


def growth(bench: Bench) -> Iterator[Result]:
    queue, idle = _queue(bench), State(bench.size(50000))
    for large, label in ((queue, "jobs and users"), (idle, "users")):
        small = State(large.users // 10, large.pending // 10)
        more, less = _compare(bench, Entrant(large, FAIRWAY), Entrant(small, FAIRWAY))
        yield times_as_much(f"Ten times the {label}: CPU per cycle", more.cpu, less.cpu, 12, "ms")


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
