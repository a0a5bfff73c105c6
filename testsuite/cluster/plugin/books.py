# SPDX-License-Identifier: GPL-2.0-or-later
"""What jobs owe by the closed form, from nothing but slurmctld's record of their times."""

import contextlib
import math
import struct
from dataclasses import dataclass
from typing import Iterator, Optional

import pytest

from harness import STOCK, Account, Cluster, Job, Tree, User, state, wait_until
from harness.build import slurm_numbers

#: Minutes.
TIME_LIMIT = 120
_ACTIVE = ("RUNNING", "SUSPENDED")

Key = tuple[str, ...]


def decayed_seconds(start: float, end: float, now: float, half_life: float) -> float:
    """The integral of 2^((t - now) / half_life) from `start` to `end`."""
    if not half_life:
        return end - start
    late, early = (math.pow(2, (moment - now) / half_life) for moment in (end, start))
    return (late - early) * half_life / math.log(2)


@dataclass(frozen=True)
class Entry:
    #: Billing a second.
    rate: float
    cpus: int
    usage_factor: float = 1


class Books:
    """Follows the jobs of users who have no other usage."""

    def __init__(self, cluster: Cluster, half_life: float = 0) -> None:
        self.cluster = cluster
        self.half_life = half_life
        self.entries: dict[int, Entry] = {}

    def submit(self, user: str, cpus: int) -> int:
        job = self.cluster.submit(f"--no-requeue --time={TIME_LIMIT} -c{cpus}", user=user)
        self.entries[job] = Entry(cpus, cpus)
        return job

    def allocate(
        self, user: str, cpus: int, options: str = "", rate: Optional[float] = None,
        usage_factor: float = 1,
    ) -> int:
        job = self.cluster.allocate(f"--time={TIME_LIMIT} -c{cpus}", options, user=user)
        billing = cpus if rate is None else rate
        self.entries[job] = Entry(billing * usage_factor, cpus, usage_factor)
        return job

    def jobs(self) -> list[Job]:
        return [job for job in self.cluster.jobs().values() if job.id in self.entries]

    def run_for(self, seconds: int = 1) -> None:
        """Waits until every job has started, at least that long ago."""
        wait_until(lambda: all(job.state != "PENDING" for job in self.jobs()), "jobs to start")
        self.cluster.clock.wait_past(max(job.start for job in self.jobs()) + seconds)

    def end_all(self) -> None:
        def all_ended() -> bool:
            left = [job.id for job in self.jobs() if job.state in (*_ACTIVE, "PENDING")]
            if left:
                self.cluster.run("scancel", *left, check=False)
            return not left

        wait_until(all_ended, "jobs to end")

    def owed(self, now: int) -> dict[Key, float]:
        """For the users and their accounts."""
        owed: dict[Key, float] = {}
        for job in self.jobs():
            end = now if job.state in _ACTIVE else job.end
            seconds = decayed_seconds(job.start, end, now, self.half_life)
            for key in (job.account, job.user), (job.account, ""):
                owed[key] = owed.get(key, 0) + self.entries[job.id].rate * seconds
        return owed

    def reserved(self, now: int) -> dict[Key, float]:
        """The CPU minutes that TRESRunMins should hold."""
        reserved: dict[Key, float] = {}
        for job in self.jobs():
            entry = self.entries[job.id]
            left = 60 * TIME_LIMIT - (now - job.start) if job.state in _ACTIVE else 0
            # Slurm counts a job's time, once scaled, in whole seconds.
            cpu_seconds = entry.cpus * math.floor(left * entry.usage_factor)
            for key in (job.account, job.user), (job.account, ""):
                reserved[key] = reserved.get(key, 0) + cpu_seconds
        return {key: seconds // 60 for key, seconds in reserved.items()}

    def check(self, tolerance: float = 1e-3, fresh: bool = True) -> None:
        """Usage and TRESRunMins are right after the next cycle or, unless `fresh`, the last."""
        if fresh:
            self.cluster.wait_cycle()
        # The reading is of one cycle: the last that was over, or one that has begun since.
        earliest = self.cluster.last_cycle()
        usage = self.cluster.association_usage()
        moments = range(earliest, max(earliest, int(self.cluster.clock.now())) + 1)
        limits = "limits" in str(self.cluster.setting("AccountingStorageEnforce"))
        # These start stock's thread before they load the jobs, whose past it then fails to deduct.
        stock_miscounts = (23, 2, 0) <= slurm_numbers() < (23, 11, 6)
        limits = limits and not (stock_miscounts and self.cluster.config.plugin == STOCK)
        expected: list[object] = [
            # Usage is printed to two decimals.
            (pytest.approx(self.owed(at), rel=tolerance, abs=0.0051), limits and self.reserved(at))
            for at in moments
        ]
        keys = self.owed(earliest)
        assert keys
        found = (
            {key: usage[key].raw for key in keys},
            limits and {key: usage[key].tres_run_minutes["cpu"] for key in keys},
        )
        assert found in expected

    def settle(self) -> None:
        """Ends the jobs. Usage is then within 0.1% of the closed form, and TRESRunMins is 0."""
        self.run_for(1)
        self.end_all()
        self.check()


def wait_saved(cluster: Cluster, pending: Optional[int] = None) -> None:
    """slurmctld saves its jobs up to five seconds late, and a crash forgets an unsaved one."""
    seen = cluster.clock.now() + 1
    job = pending or cluster.submit("--hold")

    def is_saved() -> bool:
        # Any change to a job asks for a save.
        cluster.scontrol(f"update JobId={job} AdminComment=saved")
        return state.saved_at(cluster.state_dir / "job_state") > seen

    wait_until(is_saved, "jobs to be saved")


def wait_noticed(cluster: Cluster, job: int, start: int) -> None:
    """Waits until the plugin has saved that a run began. Slurm does not tell it."""
    mark = struct.pack(">Iq", job, start)
    files = [cluster.state_dir / f"priority_fairway_{name}" for name in ("journal", "checkpoint")]
    wait_until(lambda: any(mark in file.read_bytes() for file in files), f"job {job} to be noticed")


@contextlib.contextmanager
def next_checkpoint(cluster: Cluster) -> Iterator[None]:
    """Waits, at the end of the block, for a checkpoint that was not there at its start."""
    file = cluster.state_dir / "priority_fairway_checkpoint"
    before = file.stat().st_mtime_ns
    yield
    wait_until(lambda: file.stat().st_mtime_ns != before, "a checkpoint")


def payers_tree(count: int = 30) -> Tree:
    """Accounts payer0, payer1 and so on, each with one user of the same name."""
    names = [f"payer{index}" for index in range(count)]
    return Tree([Account(name) for name in names], [User(name, name) for name in names])
