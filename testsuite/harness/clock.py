# SPDX-License-Identifier: GPL-2.0-or-later
"""The controller's clock, made false with libfaketime."""

import time
from pathlib import Path

from .build import system_library
from .process import wait_until


class Clock:
    """Only slurmctld sees it. It runs on while slurmctld is down.

    At speed 1 it can be stepped, and the monotonic clocks stay true, as on a machine whose date
    is set. At any other speed all clocks run fast, as if that much time had really passed.
    """

    def __init__(self, folder: Path, speed: float = 1) -> None:
        self._file = folder / "faketime"
        self._speed = speed
        self._origin = time.time()
        self._offset = 0.0
        self.was_set_back = False

    def now(self) -> float:
        """Seconds since 1970. A fast clock is ahead of slurmctld's by slurmctld's start-up time."""
        return self._origin + (time.time() - self._origin) * self._speed + self._offset

    def wait_past(self, moment: float) -> None:
        """Until slurmctld sees it as past: its time() lags the clock by a tick or two."""
        wait_until(lambda: self.now() > moment + 0.05, "time to pass")

    def step(self, seconds: float) -> None:
        """Takes effect at once at speed 1, and otherwise when slurmctld next starts."""
        self._offset += seconds
        self.was_set_back |= seconds < 0
        draft = self._file.with_suffix(".new")
        draft.write_text(f"{self._offset:+.3f}\n")
        draft.replace(self._file)

    def set(self, moment: float) -> None:
        self.step(moment - self.now())

    def environment(self) -> dict[str, str]:
        """For a process that starts now."""
        env = {"LD_PRELOAD": str(system_library("faketime/libfaketimeMT.so.1"))}
        env["NO_FAKE_STAT"] = "1"
        if self._speed != 1:
            return env | {"FAKETIME": f"{self.now() - time.time():+.0f} x{self._speed:g}"}
        self.step(0)
        return env | {
            "FAKETIME_TIMESTAMP_FILE": str(self._file),
            "FAKETIME_NO_CACHE": "1",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
            "FAKETIME_FORCE_MONOTONIC_FIX": "0",
        }
