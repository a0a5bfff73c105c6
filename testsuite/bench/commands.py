# SPDX-License-Identifier: GPL-2.0-or-later
"""What users wait for: sshare, sprio, a submission, `fairway why` and `fairway when`."""

import contextlib
import dataclasses
import random
import shutil
import time
from dataclasses import dataclass
from statistics import median
from typing import Callable, Iterator, NamedTuple

from harness import FAIRWAY, STOCK, Cluster
from harness.process import SEARCH_PATH

from .result import Result, times_as_much, times_less
from .states import Bench, State
from .watch import Watch, check_state, process_cpu, watching

#: Without the harness's nss_wrapper, which parses all made-up users to look up SlurmUser.
AS_ON_A_SITE = ("env", "-u", "LD_PRELOAD")


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    #: slurmctld's CPU time.
    serving_seconds: float
    output: bytes


class Cost(NamedTuple):
    """slurmctld's CPU time, and the time for which the plugin scores new jobs."""

    cpu: float
    placing: float


def timed_run(cluster: Cluster, repeats: int, *command: object) -> Run:
    """The median times and the largest resident size."""
    output, size = cluster.folder / "output", cluster.folder / "size"
    times, sizes, serving = [], [], []
    for _ in range(repeats):
        served = process_cpu(cluster.controller.pid)
        began = time.perf_counter()
        cluster.run("sh", "-c", f'/usr/bin/time -f %M -o {size} "$@" >{output}', "sh", *command)
        times.append(time.perf_counter() - began)
        serving.append(process_cpu(cluster.controller.pid) - served)
        sizes.append(int(size.read_text()) / 1024)
    return Run(median(times), max(sizes), median(serving), output.read_bytes())


def share(bench: Bench) -> Iterator[Result]:
    frozen = {"PriorityDecayHalfLife": 0}
    for users in (10000, 50000):
        state = State(bench.size(users))
        with Cluster(bench.config(state, FAIRWAY, frozen)) as cluster:
            repeats = 3 if state.users <= 10000 else 1
            stock = timed_run(cluster, repeats, *AS_ON_A_SITE, "sshare", "-a")
            ours = timed_run(cluster, 9, *AS_ON_A_SITE, cluster.site.build.program, "share", "-a")
        if ours.output != stock.output:
            raise AssertionError("fairway share and sshare differ")
        label = f"fairway share -a, {state.users:,} users, against slurmctld's reply"
        yield times_as_much(label, ours.seconds, ours.serving_seconds, 1.5, "s")
        yield times_less("  against sshare: time", stock.seconds, ours.seconds, None, "s")
        yield times_less("  against sshare: memory", stock.megabytes, ours.megabytes, 1, "MB")


def _take_turns(watches: list[Watch], rounds: int, work: Callable[[Cluster], object]) -> list[Cost]:
    """The medians for `work`. The clusters take turns, so drift cancels."""
    samples: list[list[Cost]] = [[] for _ in watches]
    for _ in range(rounds):
        for watch, costs in zip(watches, samples):
            pid = watch.cluster.controller.pid
            watch.take_placing_seconds()
            before = process_cpu(pid)
            work(watch.cluster)
            costs.append(Cost(process_cpu(pid) - before, watch.take_placing_seconds()))
    return [
        Cost(median(each.cpu for each in costs), median(each.placing for each in costs))
        for costs in samples
    ]


def requests(bench: Bench) -> Iterator[Result]:
    plain = State(bench.size(10000), bench.size(100000))
    for state in (plain, dataclasses.replace(plain, rich=True)):
        label = "TRES weights, 3 partitions" if state.rich else f"{state.pending:,} jobs"
        users = random.Random(1).choices(state.logins, k=50)
        jobs = [(user, "a,b,c" if state.rich else "a", 4, 60) for user in users]
        with contextlib.ExitStack() as stack:
            both = [
                stack.enter_context(watching(bench, state, plugin, period=3600))
                for plugin in (STOCK, FAIRWAY)
            ]
            stock, ours = _take_turns(both, 9, lambda each: timed_run(each, 1, "sprio"))
            yield times_less(f"Serving sprio, {label}: CPU", stock.cpu, ours.cpu, 1, "s")
            stock, ours = (
                Cost(*(seconds * 1e6 / len(jobs) for seconds in cost))
                for cost in _take_turns(both, 41, lambda each: bench.submit(each, jobs))
            )
        yield times_as_much("  submitting a job: slurmctld's CPU", ours.cpu, stock.cpu, 1.03, "us")
        yield times_less("    of that, in the plugin", stock.placing, ours.placing, None, "us")


def _calls_of(cluster: Cluster, *command: object) -> list[list[str]]:
    """Slurm's commands as `command` runs them, each with the variables that shape its output."""
    folder = cluster.folder / "calls"
    folder.mkdir()
    for name in ("scontrol", "squeue", "sprio", "sshare", "sacctmgr", "sinfo", "sacct"):
        real = shutil.which(name, path=SEARCH_PATH)
        (folder / name).write_text(
            f'#!/bin/sh\nprintf "%s\\n" env TZ="$TZ" SLURM_TIME_FORMAT="$SLURM_TIME_FORMAT" {real} '
            f'"$@" >{folder}/$$.call\nexec {real} "$@"\n'
        )
        (folder / name).chmod(0o755)
    timed_run(cluster, 1, "env", f"PATH={folder}:{SEARCH_PATH}", *command)
    return [path.read_text().splitlines() for path in folder.glob("*.call")]


def why(bench: Bench) -> Iterator[Result]:
    state = State(bench.size(10000), bench.size(100000))
    with Cluster(bench.config(state, FAIRWAY)) as cluster:
        check_state(cluster, state)
        stock = sum(timed_run(cluster, 5, command).seconds for command in ("sprio", "squeue"))
        ours = timed_run(cluster, 5, cluster.site.build.program, "why", state.pending // 2).seconds
        when = timed_run(cluster, 5, cluster.site.build.program, "when", state.pending // 2).seconds
        through_commands = (*AS_ON_A_SITE, "FAIRWAY_SOURCE=commands", "FAIRWAY_TIMEOUT=600",
                            cluster.site.build.program, "why", state.pending // 2)
        calls = _calls_of(cluster, *through_commands)
        theirs = sum(timed_run(cluster, 3, *AS_ON_A_SITE, *call).seconds for call in calls)
        slower = timed_run(cluster, 3, *through_commands).seconds
        # Slurm's schedulers are off, so the queue stays, and now has to be planned.
        cluster.scontrol("update PartitionName=a State=UP")
        open_why, open_when = (
            timed_run(cluster, 3, cluster.site.build.program, name, state.pending // 2).seconds
            for name in ("why", "when")
        )
    yield times_as_much("fairway why, against sprio and squeue together", ours, stock, 0.5, "s")
    label = f"  through Slurm's commands, against those {len(calls)} calls"
    yield times_as_much(label, slower, theirs, 1.5, "s")
    yield times_as_much("fairway when, against why", when, ours, 2, "s")
    yield times_as_much("With the partition up: why, against the same", open_why, stock, 0.5, "s")
    yield times_as_much("  when, against why", open_when, open_why, 2, "s")
