# SPDX-License-Identifier: GPL-2.0-or-later
"""The engine without Slurm: runs engine.cpp, and compares its two largest sizes."""

import json
from typing import Iterator

from harness import run

from .result import Result
from .states import Bench


def growth(bench: Bench) -> Iterator[Result]:
    large = 100000 if bench.quick else 1000000
    report = run(
        bench.build / "bench" / "bench_engine", "--benchmark_format=json",
        f"--benchmark_filter=/({large // 10}|{large})$",
    ).stdout
    times = {row["name"]: row["cpu_time"] for row in json.loads(report)["benchmarks"]}
    for name in dict.fromkeys(name.rpartition("/")[0] for name in times):
        kind, method = name.split("/")
        label = f"Engine, {method}: {large:,} {'associations' if kind == 'tree' else 'jobs'}"
        more, less = times[f"{name}/{large}"], times[f"{name}/{large // 10}"]
        yield Result(label, more, None, "ms", False, f"{more / less:.1f} times a tenth of that")
