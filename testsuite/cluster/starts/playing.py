# SPDX-License-Identifier: GPL-2.0-or-later
"""What slurmctld does with a queue when every job runs to its limit and no other comes."""

import re
from dataclasses import dataclass
from typing import Optional, Sequence

from harness import Cluster, Job, Lockstep, wait_until
from starts.scoring import Starts, planned_starts
from starts.sites import INTERVAL, Site

#: Steps between waves of jobs. The snapshot is taken in the step of a priority cycle.
_WAVE_STEPS = 5
_STEPS_PER_LOOK = 10
_MOST_LOOKS = 150


@dataclass(frozen=True)
class Record:
    """Jobs go by their labels, and times are seconds since 1970."""

    #: What `fairway snapshot` printed when the last job had been submitted.
    snapshot: str
    #: What `fairway when` planned at that moment.
    planned: Starts
    #: The first start after that of each job and task that was pending. None if its
    #: reservation ended first.
    starts: Starts
    #: What `squeue --start` said after the schedulers' next passes.
    estimates: Starts
    #: Each reason for which Slurm said that a job waited.
    reasons: list[str]
    #: slurmctld's log from the snapshot on.
    log: str


def pending(cluster: Cluster) -> dict[str, Job]:
    """But for held jobs."""
    return {job.label: job for job in cluster.queue("--array", "--states=PENDING") if job.priority}


def limit_gpus(cluster: Cluster, site: Site) -> None:
    """slurmdbd knows of GPUs only once slurmctld has started."""
    if not site.gres_lines():
        return
    qos = f"{site.name}std"
    cluster.sacctmgr(f"modify qos {qos} set GrpTRES=gres/gpu=4")
    wait_until(lambda: "gres/gpu=4(" in cluster.qos_usage()[qos].text, "the limit on GPUs")


def _fill(cluster: Cluster, lockstep: Lockstep, sites: Sequence[Site]) -> None:
    for site in sites:
        limit_gpus(cluster, site)
        for words in site.reservations(lockstep.now):
            cluster.scontrol(f"create reservation {words}")
    for number, wave in enumerate(Site.waves):
        for _ in range(_WAVE_STEPS if number else 0):
            lockstep.schedule()
            lockstep.advance(INTERVAL)
        for site in sites:
            site.submit_wave(lockstep.submit, lockstep.now, wave)


def play(cluster: Cluster, lockstep: Lockstep, sites: Sequence[Site]) -> Record:
    _fill(cluster, lockstep, sites)
    snapshot, logged = cluster.fairway("snapshot").stdout, len(cluster.log())
    earlier = {label: len(lockstep.starts.get(label, [])) for label in pending(cluster)}
    planned = planned_starts(cluster.fairway("when", "--json", *earlier, check=False).stdout)

    def starts() -> dict[str, Optional[int]]:
        return {
            label: next(iter(lockstep.starts.get(label, [])[count:]), None)
            for label, count in earlier.items()
        }

    lockstep.schedule()
    estimates = starts() | {label: job.start or None for label, job in pending(cluster).items()}
    reasons: set[str] = set()
    for _ in range(_MOST_LOOKS):
        waiting = [job for label, job in pending(cluster).items() if not starts().get(label, 1)]
        if not waiting:
            log = cluster.log()[logged:]
            return Record(snapshot, planned, starts(), estimates, sorted(reasons), log)
        reasons |= {re.split(r"\W", job.reason)[0] for job in waiting}
        for _ in range(_STEPS_PER_LOOK):
            lockstep.advance(INTERVAL)
            lockstep.schedule()
    raise AssertionError(f"these never started: {waiting}")
