# SPDX-License-Identifier: GPL-2.0-or-later
"""What the tests of refunds do on the site of crash_site.py."""

import json
from typing import Any

from harness import Cluster, Job, Result, wait_until

CPUS = 120


def is_recorded(cluster: Cluster, job: int, start: int) -> bool:
    """Whether slurmdbd has heard of a run's end."""
    rows = cluster.run(
        "sacct", "-XDnP", f"-j{job}", "-oStart,End", env={"SLURM_TIME_FORMAT": "%s"}
    ).stdout.split()
    times = [row.split("|") for row in rows]
    return any(began == str(start) and ended.isdigit() for began, ended in times)


def ended_job(cluster: Cluster, user: str = "cem") -> Job:
    """Runs CPUS for at least a second."""
    cluster.hail_nodes()
    job = cluster.allocate(f"-c{CPUS} -t60", user=user)
    cluster.clock.wait_past(cluster.job(job).start + 1)
    cluster.cancel(job)
    ran = cluster.job(job)
    wait_until(lambda: is_recorded(cluster, job, ran.start), "slurmdbd to hear of the end")
    return ran


def cost(job: Job) -> int:
    return CPUS * (job.end - job.start)


def refund(cluster: Cluster, job: Job, percent: float = 100, check: bool = True) -> Result:
    return cluster.fairway("refund", job.id, f"--percent={percent}", "--reason=test", check=check)


def refund_report(cluster: Cluster, *words: object, **options: Any) -> Any:
    return json.loads(cluster.fairway("refund", *words, "--json", **options).stdout)


def changes(cluster: Cluster) -> list[dict[str, Any]]:
    return list(refund_report(cluster, "--list")["changes"])
