# SPDX-License-Identifier: GPL-2.0-or-later
"""Looks at a running slurmctld from outside, in the same way under either plugin."""

import contextlib
import dataclasses
import re
import statistics
import struct
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Iterator, Mapping, Optional

from harness import STOCK, Cluster, wait_until

from .states import Bench, State

#: Seconds between cycles.
PERIOD = 2
_COUNTERS = struct.Struct("4q")


@dataclass(frozen=True)
class Cycle:
    """Milliseconds. The holds are those of the job lock, for reading or writing."""

    held: float
    longest_hold: float
    cpu: float
    #: Processor time under the job lock, the associations' lock or both.
    locked_cpu: float


class Watch:
    def __init__(self, cluster: Cluster, counters: Path) -> None:
        self.cluster = cluster
        self._counters = counters

    def cycles(self, count: int, before_each: Callable[[], None] = lambda: None) -> Cycle:
        """The median of each figure, over cycles that follow two for warming up."""
        samples = []
        self._wait_for_cycle_end()
        for _ in range(2 + count):
            self._take_counters()
            cpu = self._decay_cpu()
            before_each()
            self._wait_for_cycle_end()
            *holds, _, locked = self._take_counters()
            figures = [*holds, self._decay_cpu() - cpu, locked]
            samples.append([figure / 1e6 for figure in figures])
        return Cycle(*(statistics.median(column) for column in zip(*samples[2:])))

    def take_placing_seconds(self) -> float:
        """The time spent in the plugin for new jobs' priorities, since the last call."""
        return self._take_counters()[2] / 1e9

    def take_locked_cpu(self) -> float:
        """As in Cycle, since the last call."""
        return self._take_counters()[3] / 1e6

    def resident_bytes(self) -> int:
        """The least that slurmctld holds over a few cycles' time: saves of state come and go."""
        status = Path(f"/proc/{self.cluster.controller.pid}/status")
        sizes = []
        for _ in range(20 * PERIOD):
            sizes.append(int(re.findall(r"RssAnon:\s*(\d+)", status.read_text())[0]) * 1024)
            time.sleep(0.1)
        return min(sizes)

    def _take_counters(self) -> tuple[int, ...]:
        counters = _COUNTERS.unpack(self._counters.read_bytes())
        with self._counters.open("r+b") as file:
            file.write(bytes(_COUNTERS.size))
        return counters

    def _wait_for_cycle_end(self) -> None:
        """Both plugins write their time stamp last."""
        last = self.cluster.last_cycle()
        wait_until(lambda: self.cluster.last_cycle() > last, "a cycle")

    def _decay_cpu(self) -> int:
        if task := self.cluster.controller.thread("decay"):
            return int((task / "schedstat").read_text().split()[0])
        raise LookupError("slurmctld has no thread named decay")


@contextlib.contextmanager
def watching(
    bench: Bench, state: State, plugin: str, parameters: str = "",
    settings: Optional[Mapping[str, object]] = None, period: int = PERIOD,
) -> Iterator[Watch]:
    """Starts a cluster from `state` that has the probe, and a cycle every `period` seconds."""
    with tempfile.NamedTemporaryFile() as counters:
        counters.truncate(_COUNTERS.size)
        variables = {"FAIRWAY_PROBE": counters.name}
        if plugin == STOCK:
            variables["FAIRWAY_PROBE_PERIOD"] = str(period)
        ours = {"PriorityParameters": f"calc_period={period},{parameters}".rstrip(",")}
        config = dataclasses.replace(
            bench.config(state, plugin, {**ours, **(settings or {})}),
            preload=[bench.build / "bench" / "libbench_probe.so"], controller_env=variables,
        )
        with Cluster(config) as cluster:
            check_state(cluster, state)
            yield Watch(cluster, Path(counters.name))


def check_state(cluster: Cluster, state: State) -> None:
    """A figure from a cluster that has lost its jobs would mean nothing."""
    listed = cluster.run("squeue", "--noheader", "--all", "--format=%t").stdout.split()
    found = (listed.count("PD"), listed.count("R"))
    if found != (state.pending, state.running):
        raise AssertionError(f"state {state.name} has {found} pending and running jobs")


def process_cpu(pid: int) -> float:
    """The seconds that a process has used, threads that have ended included."""
    return time.clock_gettime(~pid << 3 | 2)
