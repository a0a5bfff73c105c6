# SPDX-License-Identifier: GPL-2.0-or-later
"""A slurmctld whose time passes only when the test says so."""

import ctypes
import dataclasses
import mmap
import os
import re
import select
import shutil
import time

from .build import slurm_release
from .cluster import Cluster
from .config import Config
from .process import wait_until
from .schedulers import passes
from .services import Services, public_folder

_DAY = 86400
_THREADS = ("timers", "decay", "sched_agent", "bckfl")
#: What slurmctld logs when it sends a job to its nodes, and when it takes one off them.
_STARTED = re.compile(r"(?:sched: Allocate|: Started) JobId=(\S+)")
_ENDED = re.compile(r"Time limit exhausted|Reservation ended|preempted JobId")


def logging_of_starts() -> dict[str, str]:
    """The settings without which, from 26.05, backfill does not log the jobs that it starts."""
    is_quiet = slurm_release() >= (26, 5)
    return {"DebugFlags": "HetJob", "SlurmctldDebug": "verbose"} if is_quiet else {}


class Lockstep:
    """Hours pass in seconds, and a busy machine changes no start.

        with contextlib.closing(Lockstep(services)) as lockstep:
            cluster = make_cluster(lockstep.fitted(config))
            lockstep.take_over(cluster)
            lockstep.submit("-t 30", "ana")
            lockstep.schedule()
            lockstep.advance(60)

    Slurm's own timers say what is due at each step: time limits, reservations, a priority cycle,
    either scheduler. All of it takes no time. This slurmctld needs Fairway's plugin, and cannot be
    stopped in order or restarted.
    """

    def __init__(self, services: Services) -> None:
        #: slurmctld's time. It begins at a midnight of UTC, a day or two ahead of the real one.
        self.now = (int(time.time()) // _DAY + 2) * _DAY
        #: The times at which each job or task has started, by its label: "7", "8_2".
        self.starts: dict[str, list[int]] = {}
        self._library = services.library("lockstep")
        self._folder = public_folder("fairway-lockstep-")
        self._marks = self._folder / "marks"
        self._marks.mkdir()
        self._marks.chmod(0o777)
        with (self._folder / "clock").open("w+b") as file:
            file.truncate(8)
            self._clock = ctypes.c_int64.from_buffer(mmap.mmap(file.fileno(), 8))
        self._clock.value = self.now * 10**6
        self._asleep = {name: self._pipe(f"{name}.asleep") for name in _THREADS}
        self._wake = {name: self._pipe(f"{name}.wake") for name in _THREADS}
        self._read = 0

    def fitted(self, config: Config) -> Config:
        """SchedulerParameters must have batch_sched_delay=0, as no time passes within a step."""
        return dataclasses.replace(
            config, clock_speed=0, clock_start=self.now,
            # A node that registers just after a step may not have got the last step's jobs.
            settings={**config.settings, "BatchStartTimeout": 60000, **logging_of_starts()},
            preload=[*config.preload, self._library],
            controller_env={**config.controller_env, "LOCKSTEP_FOLDER": str(self._folder)},
        )

    def take_over(self, cluster: Cluster) -> None:
        self._cluster = cluster
        (self._folder / "started").touch()
        for thread in _THREADS:
            self._wait_for_sleep(thread)

    def submit(self, options: str, user: str) -> int:
        """A job that runs until it is ended."""
        label = "${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}${SLURM_ARRAY_TASK_ID:+_$SLURM_ARRAY_TASK_ID}"
        script = f"echo >>{self._marks}/{label}\nexec sleep 3600"
        return self._cluster.submit(options, user=user, script=script)

    def advance(self, seconds: int, *ending: object) -> None:
        """Moves the clock and cancels the jobs `ending`. Starts no job."""
        # A call to a node would time out.
        wait_until(lambda: not self._cluster.controller.thread("agent"), "the nodes' answers")
        self.now += seconds
        self._cluster.clock.set(self.now)
        self._clock.value = self.now * 10**6
        if ending:
            self._cluster.run("scancel", *ending)
            self._wait_for_ends()
        self._turn("timers")
        self._turn("decay")

    def schedule(self) -> None:
        """The main scheduler and then backfill, if they are due."""
        self._turn("timers")
        for scheduler in ("sched_agent", "bckfl"):
            has_preempted = self._turn(scheduler)
            while has_preempted:
                has_preempted = self._follow_ends()

    def close(self) -> None:
        for pipe in (*self._asleep.values(), *self._wake.values()):
            os.close(pipe)
        shutil.rmtree(self._folder)

    def _pipe(self, name: str) -> int:
        os.mkfifo(self._folder / name)
        return os.open(self._folder / name, os.O_RDWR)

    def _wait_for_sleep(self, thread: str) -> None:
        pipe = self._asleep[thread]
        self._cluster.controller.wait_for(lambda: select.select([pipe], [], [], 1)[0], thread)
        os.read(pipe, 1)

    def _turn(self, thread: str) -> bool:
        """Returns when the nodes have done what the thread asked; true if that ended a job."""
        os.write(self._wake[thread], b".")
        self._wait_for_sleep(thread)
        with self._cluster.controller.log_file.open("rb") as log:
            log.seek(self._read)
            news = b"".join(line for line in log if line.endswith(b"\n"))
        self._read += len(news)
        text = news.decode(errors="replace")
        for name in _STARTED.findall(text):
            self._note_start(name.partition("(")[0])
        if has_ended := bool(_ENDED.search(text)):
            self._wait_for_ends()
        return has_ended

    def _wait_for_ends(self) -> None:
        wait_until(lambda: not self._cluster.jobs("--states=COMPLETING"), "the nodes to be free")

    def _note_start(self, label: str) -> None:
        times = self.starts.setdefault(label, [])
        times.append(self.now)
        mark = self._marks / label
        wait_until(
            lambda: mark.exists() and mark.stat().st_size == len(times), f"the script of {label}"
        )

    def _follow_ends(self) -> bool:
        """slurmctld asks for a pass of the main scheduler a moment after it shows a job's end."""
        before = passes(self._cluster)[0]
        has_preempted = False

        def has_run() -> bool:
            nonlocal has_preempted
            self._turn("timers")
            has_preempted = self._turn("sched_agent")
            return passes(self._cluster)[0] != before

        wait_until(has_run, "a pass of the main scheduler")
        return has_preempted
