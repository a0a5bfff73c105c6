# SPDX-License-Identifier: GPL-2.0-or-later
"""Seeded, made-up job traces for `fairway simulate`.

A few users send most of the work, in bursts of like jobs, mostly by day and on weekdays. Run times
are log-normal, and time limits are round numbers well above them.

Run as a program, it prints etc/simulate/jobs.txt.
"""

import itertools
import math
import random
import sys
from dataclasses import dataclass
from typing import Iterable, Iterator, Mapping, NamedTuple, Sequence

#: Monday 6 January 2025, 00:00 UTC.
ORIGIN = 1736121600
DAY = 86400
_LIMITS = [60 * minutes for minutes in (10, 30, 60, 120, 240, 480, 720, 1440, 2880, 4320)]


@dataclass(frozen=True)
class Workload:
    jobs: int
    days: int
    #: Pairs of user and account, the busiest first.
    users: Sequence[tuple[str, str]]
    nodes: int
    node_cpus: int
    #: The work as a part of what the nodes could do in `days`.
    load: float
    #: CPUs of a job, to how common that is.
    sizes: Mapping[int, float]
    #: The mean number of like jobs that are submitted together.
    burst: float
    seed: int = 1


class Job(NamedTuple):
    submit: int
    user: str
    account: str
    cpus: int
    nodes: int
    run: int
    limit: int


def numbered_users(users: int, accounts: int) -> list[tuple[str, str]]:
    return [(str(user + 1), str(user % accounts + 1)) for user in range(users)]


def _submit_time(chance: random.Random, days: int) -> int:
    while True:
        moment = int(chance.random() * days * DAY)
        at_work = moment // DAY % 7 < 5 and 8 <= moment % DAY // 3600 < 18
        if at_work or chance.random() < 0.3:
            return ORIGIN + moment


def generate(workload: Workload) -> list[Job]:
    """In order of submission."""
    chance = random.Random(workload.seed)
    activity = list(itertools.accumulate(1 / (rank + 2) for rank in range(len(workload.users))))
    sizes, weights = list(workload.sizes), list(workload.sizes.values())
    drafts: list[tuple[int, tuple[str, str], int, float, float]] = []
    while len(drafts) < workload.jobs:
        owner = chance.choices(workload.users, cum_weights=activity)[0]
        cpus = chance.choices(sizes, weights)[0]
        submit = _submit_time(chance, workload.days)
        typical = chance.lognormvariate(0, 1.5)
        caution = 1.2 + chance.expovariate(0.5)
        count = 1 + int(chance.expovariate(1) * workload.burst / math.sqrt(cpus))
        for position in range(min(count, workload.jobs - len(drafts))):
            length = typical * chance.uniform(0.6, 1)
            drafts.append((submit + position, owner, cpus, length, typical * caution))
    drafts.sort()

    # The longest limit cuts some jobs short, so the scale that gives the load takes a few rounds.
    wanted = workload.load * workload.nodes * workload.node_cpus * workload.days * DAY
    scale = 1.0
    for _ in range(4):
        scale *= wanted / sum(draft[2] * min(draft[3] * scale, _LIMITS[-1]) for draft in drafts)
    jobs = []
    for submit, (user, account), cpus, length, asked in drafts:
        limit = next((each for each in _LIMITS if each >= asked * scale), _LIMITS[-1])
        run = max(1, min(round(length * scale), limit))
        jobs.append(Job(submit, user, account, cpus, -(-cpus // workload.node_cpus), run, limit))
    return jobs


def as_sacct(jobs: Iterable[Job]) -> Iterator[str]:
    yield "JobID|User|Account|Submit|ElapsedRaw|TimelimitRaw|AllocTRES\n"
    for number, job in enumerate(jobs, 1):
        yield (
            f"{number}|{job.user}|{job.account}|{job.submit}|{job.run}|{job.limit // 60}|"
            f"cpu={job.cpus},mem={2 * job.cpus}G,node={job.nodes}\n"
        )


def as_swf(jobs: Iterable[Job]) -> Iterator[str]:
    """For `numbered_users`."""
    yield f"; UnixStartTime: {ORIGIN}\n"
    for number, job in enumerate(jobs, 1):
        yield (
            f"{number} {job.submit - ORIGIN} -1 {job.run} {job.cpus} -1 -1 {job.cpus} {job.limit}"
            f" -1 1 {job.user} {job.account} -1 -1 -1 -1 -1\n"
        )


EXAMPLE = Workload(
    jobs=1500,
    days=28,
    users=[
        ("ana", "physics"), ("ben", "biology"), ("chen", "physics"), ("dara", "chemistry"),
        ("eli", "biology"), ("femi", "chemistry"), ("gita", "physics"), ("hugo", "teaching"),
        ("ines", "biology"), ("jun", "teaching"),
    ],
    nodes=8,
    node_cpus=16,
    load=0.68,
    sizes={1: 2, 4: 3, 8: 3, 16: 3, 32: 1.5, 64: 0.5},
    burst=20,
)

if __name__ == "__main__":
    sys.stdout.writelines(as_sacct(generate(EXAMPLE)))
