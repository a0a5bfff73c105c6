# SPDX-License-Identifier: GPL-2.0-or-later
"""What users wait for: sshare, sprio, a submission and `fairway why`."""

import contextlib
import dataclasses
import random
import statistics
import time
from dataclasses import dataclass
from typing import Callable, Iterator

from harness import FAIRWAY, STOCK, Cluster

from .result import Result, times_as_much, times_less
from .states import Bench, State
from .watch import check_state, process_cpu


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    output: bytes


def _run(cluster: Cluster, repeats: int, *command: object) -> Run:
    """The median time and the largest resident size."""
    output, size = cluster.folder / "output", cluster.folder / "size"
    times, sizes = [], []
    for _ in range(repeats):
        began = time.perf_counter()
        cluster.run("sh", "-c", f'/usr/bin/time -f %M -o {size} "$@" >{output}', "sh", *command)
        times.append(time.perf_counter() - began)
        sizes.append(int(size.read_text()) / 1024)
    return Run(statistics.median(times), max(sizes), output.read_bytes())


def share(bench: Bench) -> Iterator[Result]:
    frozen = {"PriorityDecayHalfLife": 0}
    for users, target in ((10000, 15), (50000, 80)):
        state = State(bench.size(users))
        with Cluster(bench.config(state, FAIRWAY, frozen)) as cluster:
            stock = _run(cluster, 3 if state.users <= 10000 else 1, "sshare", "-a")
            ours = _run(cluster, 9, cluster.site.build.program, "share", "-a")
        if ours.output != stock.output:
            raise AssertionError("fairway share and sshare differ")
        # The lead grows with the rows, because sshare is quadratic.
        goal = None if bench.quick else target
        label = f"fairway share -a, {state.users:,} users"
        yield times_less(f"{label}: time", stock.seconds, ours.seconds, goal, "s")
        yield times_less("  memory", stock.megabytes, ours.megabytes, 1, "MB")


@contextlib.contextmanager
def _both(bench: Bench, state: State) -> Iterator[list[Cluster]]:
    with Cluster(bench.config(state, STOCK)) as stock:
        with Cluster(bench.config(state, FAIRWAY)) as ours:
            for cluster in (stock, ours):
                check_state(cluster, state)
            yield [stock, ours]


def _controller_seconds(
    clusters: list[Cluster], rounds: int, work: Callable[[Cluster], object]
) -> list[float]:
    """slurmctld's median CPU time for `work`. The clusters take turns, so drift cancels."""
    samples: list[list[float]] = [[] for _ in clusters]
    for _ in range(rounds):
        for cluster, seconds in zip(clusters, samples):
            before = process_cpu(cluster.controller.pid)
            work(cluster)
            seconds.append(process_cpu(cluster.controller.pid) - before)
    return [statistics.median(seconds) for seconds in samples]


def requests(bench: Bench) -> Iterator[Result]:
    plain = State(bench.size(10000), bench.size(100000))
    for state in (plain, dataclasses.replace(plain, rich=True)):
        label = "TRES weights, 3 partitions" if state.rich else f"{state.pending:,} jobs"
        users = random.Random(1).choices(state.logins, k=50)
        jobs = [(user, "a,b,c" if state.rich else "a", 4, 60) for user in users]
        with _both(bench, state) as clusters:
            stock, ours = _controller_seconds(clusters, 9, lambda each: _run(each, 1, "sprio"))
            yield times_less(f"Serving sprio, {label}: slurmctld's CPU", stock, ours, 1, "s")
            stock, ours = _controller_seconds(clusters, 41, lambda each: bench.submit(each, jobs))
            each_job = 1e6 / len(jobs)
            yield times_less("  submitting a job", stock * each_job, ours * each_job, 1, "us")


def why(bench: Bench) -> Iterator[Result]:
    state = State(bench.size(10000), bench.size(100000))
    with Cluster(bench.config(state, FAIRWAY)) as cluster:
        check_state(cluster, state)
        stock = sum(_run(cluster, 5, command).seconds for command in ("sprio", "squeue"))
        ours = _run(cluster, 5, cluster.site.build.program, "why", state.pending // 2).seconds
    yield times_as_much("fairway why, against sprio and squeue together", ours, stock, 1, "s")
