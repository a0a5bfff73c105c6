# SPDX-License-Identifier: GPL-2.0-or-later
"""Planned starts against a slurmctld on the real clock. It takes 10 to 25 minutes, so CI does not.

    cd testsuite && PYTHONPATH=.:cluster python3 -m starts.real_clock plain 1 5

The arguments are the kind of site, a seed and the seconds between passes of either scheduler.
"""

import argparse
import calendar
import dataclasses
import json
import re
import time
from pathlib import Path
from typing import Optional

from harness import Cluster, wait_until
from harness.lockstep import logging_of_starts
from starts.playing import limit_gpus, pending
from starts.scoring import Starts, misses, planned_starts
from starts.sites import BriefSite, PlainSite, Site, config_of

_KINDS = {"plain": (PlainSite, 2), "mixed": (BriefSite, 2)}
_STARTED = re.compile(r"^\[(.{19}).*(?:sched: Allocate|: Started) JobId=(\w+)", re.M)
_LONGEST_RUN = 1500


def _starts_in(log: str) -> dict[str, int]:
    """The first of each job and task. The harness's daemons keep UTC."""
    return {
        label: calendar.timegm(time.strptime(stamp, "%Y-%m-%dT%H:%M:%S"))
        for stamp, label in reversed(_STARTED.findall(log))
    }


def _fill(cluster: Cluster, sites: list[Site], jobs: list[str]) -> None:
    def submit(options: str, user: str) -> int:
        job = cluster.submit(options, user=user, script="exec sleep 3600")
        jobs.append(f"{job} {user} {options}\n")
        return job

    for site in sites:
        limit_gpus(cluster, site)
    for site in sites:
        for words in site.reservations(int(time.time())):
            cluster.scontrol(f"create reservation {words}")
    for wave in sites[0].waves:
        for site in sites:
            site.submit_wave(submit, int(time.time()), wave)
        wait_until(
            lambda: all(job.reason != "None" for job in pending(cluster).values()), "a pass"
        )


def play(sites: list[Site], interval: int, folder: Path) -> tuple[Starts, Starts]:
    """The planned starts and the real ones. `folder` gets what it takes to look into a miss."""
    folder.mkdir(parents=True, exist_ok=True)
    log = folder / "log"
    log.write_text("")
    log.chmod(0o666)
    config = config_of(sites)
    jobs: list[str] = []
    with Cluster(dataclasses.replace(config, settings={
        **config.settings, "SlurmctldLogFile": log, **logging_of_starts(),
        "DebugFlags": "Backfill,HetJob",
        "SchedulerParameters": f"sched_interval={interval},bf_interval={interval}",
        "PriorityCalcPeriod": 1, "KillWait": None, "MessageTimeout": None,
    })) as cluster:
        _fill(cluster, sites, jobs)
        while True:
            logged, labels = len(log.read_text()), list(pending(cluster))
            snapshot = cluster.fairway("snapshot").stdout
            if not _starts_in(log.read_text()[logged:]):
                break
        (folder / "snapshot.json").write_text(snapshot)
        (folder / "jobs.txt").write_text("".join(jobs))
        report = cluster.fairway("when", "--json", "--from", "-", *labels, stdin=snapshot,
                                 check=False)
        real: dict[str, Optional[int]] = dict.fromkeys(labels)
        give_up = time.time() + _LONGEST_RUN
        # A job whose reservation ends first is held.
        while time.time() < give_up and any(real.get(each, 0) is None for each in pending(cluster)):
            time.sleep(15)
            started = _starts_in(log.read_text()[logged:])
            real = {label: started.get(label) for label in labels}
            (folder / "real.json").write_text(json.dumps({"starts": real}))
    return planned_starts(report.stdout), real


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=_KINDS)
    parser.add_argument("seed", type=int)
    parser.add_argument("interval", type=int)
    parser.add_argument("--keep", type=Path, default=Path("/tmp/fairway-real-clock"))
    asked = parser.parse_args()
    make, count = _KINDS[asked.kind]
    planned, real = play(
        [make(asked.seed, number) for number in range(count)], asked.interval,
        asked.keep / f"{asked.kind}-{asked.seed}-{asked.interval}",
    )
    wrong = misses(planned, real, 2 * asked.interval)
    print(f"{len(real) - len(wrong)} of {len(real)} are right. Wrong:", *wrong)


if __name__ == "__main__":
    main()
