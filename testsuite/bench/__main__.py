# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs the benchmarks that are named, and prints a line for each figure."""

import argparse
import os
import re
import sys
from pathlib import Path
from typing import Callable, Iterable

from harness import slurm_release

from . import backfill, commands, cycles, engine, recount, simulate
from .result import Result
from .states import Bench

GROUPS: dict[str, Callable[[Bench], Iterable[Result]]] = {
    "locks": cycles.locks,
    "cpu": cycles.cpu,
    "policies": cycles.policies,
    "pools": cycles.pools,
    "applying": cycles.applying,
    "growth": cycles.growth,
    "memory": cycles.memory,
    "share": commands.share,
    "requests": commands.requests,
    "why": commands.why,
    "recount": recount.run,
    "backfill": backfill.depth,
    "engine": engine.growth,
    "simulate": lambda bench: simulate.run(bench.quick),
}
#: Backfill's passes take minutes at any size.
QUICK_GROUPS = [name for name in GROUPS if name != "backfill"]


def _machine() -> str:
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    release = "{}.{:02}".format(*slurm_release())
    return f"Slurm {release}; {os.cpu_count()} cores, {models[0] if models else os.uname().machine}"


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/bench")
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--cache", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("groups", nargs="*", metavar="GROUP")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.groups if name not in GROUPS]:
        parser.error(f"unknown group '{unknown[0]}'; there are {', '.join(GROUPS)}")

    os.environ["FAIRWAY_BUILD"] = str(arguments.build)
    arguments.cache.mkdir(parents=True, exist_ok=True)
    bench = Bench(arguments.build, arguments.cache, arguments.quick)
    print(_machine(), flush=True)
    short = 0
    for name in arguments.groups or (QUICK_GROUPS if bench.quick else GROUPS):
        for result in GROUPS[name](bench):
            print(result.line(), flush=True)
            short += not result.holds
    print(f"{short} targets fall short" if short else "every target holds")
    return 1 if short else 0


if __name__ == "__main__":
    sys.exit(main())
