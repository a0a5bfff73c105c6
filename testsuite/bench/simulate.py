# SPDX-License-Identifier: GPL-2.0-or-later
"""`fairway simulate` against real time: the trace's length over the command's CPU time."""

import dataclasses
import json
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import workload
from harness import Build
from workload import Workload

from .result import Result, times_as_much

POLICY = """\
PriorityType=priority/fairway
PriorityWeightFairshare=10000
PriorityWeightAge=1000
PriorityWeightJobSize=1000
"""

#: The size, load and job widths of the KTH SP2 log in the Parallel Workloads Archive.
LIKE_KTH = Workload(
    jobs=28_500, days=340, users=workload.numbered_users(214, 214), nodes=100, node_cpus=1,
    load=0.7, sizes={1: 22, 2: 11, 4: 19, 8: 17, 16: 16, 32: 9, 64: 4, 100: 1}, burst=2,
)
LARGE = Workload(
    jobs=1_000_000, days=365, users=workload.numbered_users(1000, 100), nodes=250, node_cpus=40,
    load=0.85, burst=50,
    sizes={1: 20, 2: 8, 4: 12, 8: 12, 20: 12, 40: 20, 80: 7, 160: 5, 320: 2.5, 640: 1, 1280: 0.5},
)


class Cost(NamedTuple):
    cpu_seconds: float
    megabytes: float
    detail: str


def _longer(base: Workload, times: float) -> Workload:
    return dataclasses.replace(base, jobs=round(base.jobs * times), days=round(base.days * times))


def _replay(load: Workload, repeats: int, laps: int = 1) -> Cost:
    """The least CPU time of `repeats` runs. Each of `laps` has the same jobs, so is as hard."""
    jobs = workload.generate(load)
    lap = load.days * workload.DAY
    with tempfile.TemporaryDirectory(prefix="fairway-bench-") as name:
        folder = Path(name)
        spell = workload.as_swf if load.node_cpus == 1 else workload.as_sacct
        with (folder / "trace").open("w") as trace:
            trace.writelines(spell(
                job._replace(submit=job.submit + at * lap) for at in range(laps) for job in jobs
            ))
        (folder / "slurm.conf").write_text(
            f"{POLICY}NodeName=n[1-{load.nodes}] CPUs={load.node_cpus}"
            f" RealMemory={4096 * load.node_cpus}\n"
        )
        # A child of this process would count this one's memory as its own peak.
        command = [
            "time", "--format=%U %S %M", "--output=cost", str(Build.from_environment().program),
            "simulate", "trace", "--config=slurm.conf", "--json",
        ]
        costs = []
        for _ in range(repeats):
            report = subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE).stdout
            user, system, kilobytes = map(float, (folder / "cost").read_text().split())
            costs.append((user + system, kilobytes / 1024))
    overall = json.loads(report)["runs"][0]["overall"]
    if overall["jobs"] != load.jobs * laps:
        raise RuntimeError(f"only {overall['jobs']} of {load.jobs * laps} jobs ran")
    seconds, megabytes = min(costs)
    return Cost(
        seconds, megabytes,
        f"{seconds:.2f} s; utilisation {overall['utilisation']:.0%},"
        f" mean wait {overall['wait']['mean'] / 3600:.1f} h",
    )


def _speed(work: str, load: Workload, cost: Cost, target: float) -> Result:
    times = load.days * workload.DAY / cost.cpu_seconds
    return Result(work, times, target, "x", True, cost.detail)


def run(quick: bool) -> list[Result]:
    """With `quick`, the large trace is a tenth of a year."""
    repeats = 1 if quick else 3
    small = _replay(LIKE_KTH, 3)
    tenfold = _replay(LIKE_KTH, repeats, laps=10)
    load = _longer(LARGE, 0.1) if quick else LARGE
    large = _replay(load, 1)
    what = f"simulate {load.jobs:,} jobs, {load.days} days, 10,000 CPUs"
    return [
        _speed("simulate a trace like KTH's: against real time", LIKE_KTH, small, 5e6),
        times_as_much(
            "simulate ten laps of that trace", tenfold.cpu_seconds, small.cpu_seconds, 12, "s"
        ),
        _speed(f"{what}: against real time", load, large, 3e5),
        Result(f"{what}: memory", large.megabytes, 1000, "MB", False),
    ]
