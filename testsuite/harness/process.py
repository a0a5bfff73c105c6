# SPDX-License-Identifier: GPL-2.0-or-later
"""Commands, daemons and waiting."""

import contextlib
import os
import shlex
import signal
import subprocess
import time
from pathlib import Path
from typing import Callable, Mapping, Optional, Sequence, TypeVar

from .prefix import SLURM_PREFIX

T = TypeVar("T")
Result = subprocess.CompletedProcess[str]

#: Seconds. Long enough for a machine that is badly overloaded; only a failure waits this long.
PATIENCE = 120.0

#: The Slurm under test comes first. Daemons are in sbin, which an ordinary user's PATH lacks.
SEARCH_PATH = ":".join([
    f"{SLURM_PREFIX}/bin", f"{SLURM_PREFIX}/sbin", os.environ.get("PATH", os.defpath),
    "/usr/sbin", "/sbin",
])


class CommandError(RuntimeError):
    """A command failed or a daemon died. The message holds its output."""


def wait_until(
    probe: Callable[[], Optional[T]], what: str = "a condition", timeout: float = PATIENCE
) -> T:
    """Returns the first true value of `probe`, or raises TimeoutError naming `what`."""
    deadline = time.monotonic() + timeout
    pause = 0.02
    while True:
        value = probe()
        if value:
            return value
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout:g} s for {what}")
        time.sleep(pause)
        pause = min(pause * 1.3, 0.25)


def run(
    *command: object,
    env: Optional[Mapping[str, str]] = None,
    stdin: str = "",
    cwd: Optional[Path] = None,
    check: bool = True,
    timeout: float = 600,
) -> Result:
    """Runs a command to its end. With `check`, a status other than 0 raises CommandError."""
    words = [str(word) for word in command]
    done = subprocess.run(
        words, env=env, input=stdin.encode(errors="surrogateescape"), cwd=cwd, timeout=timeout,
        capture_output=True, check=False,
    )
    # Decoded by hand, because text mode would rewrite carriage returns.
    out, err = (data.decode(errors="surrogateescape") for data in (done.stdout, done.stderr))
    if check and done.returncode != 0:
        raise CommandError(f"{shlex.join(words)}: status {done.returncode}\n{out}{err}")
    return subprocess.CompletedProcess(words, done.returncode, out, err)


def start_tick(pid: int) -> Optional[str]:
    """When a live process started. With its id, this names it even after ids are reused."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return None
    return None if fields[0] == "Z" else fields[19]


def end_process(pid: int, tick: Optional[str], how: signal.Signals = signal.SIGKILL) -> None:
    """Ends the process that had this id and start tick, if it still runs."""
    if tick is None or start_tick(pid) != tick:
        return
    try:
        os.kill(pid, how)
    except ProcessLookupError:
        return
    wait_until(lambda: start_tick(pid) != tick, f"process {pid} to end")


class Daemon:
    """A child that runs in the foreground and writes to one log across restarts.

    Unless `keep` is set, the kernel kills it when the thread that started it ends.
    """

    def __init__(self, name: str, folder: Path, keep: bool = False) -> None:
        self.name = name
        self.log_file = folder / f"{name}.log"
        self._keep = keep
        self._process: Optional[subprocess.Popen[bytes]] = None

    @property
    def pid(self) -> int:
        if self._process is None:
            raise CommandError(f"{self.name} was never started")
        return self._process.pid

    @property
    def running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def start(self, command: Sequence[object], env: Mapping[str, str]) -> None:
        if self.running:
            raise CommandError(f"{self.name} is already running")
        tether = [] if self._keep else ["setpriv", "--pdeathsig", "KILL"]
        # Set through env(1), so that preloaded libraries reach only the daemon.
        variables = [f"{name}={value}" for name, value in env.items()]
        with self.log_file.open("ab") as log:
            self._process = subprocess.Popen(
                [*tether, "env", *variables, *map(str, command)], env={"PATH": SEARCH_PATH},
                stdin=subprocess.DEVNULL, stdout=log, stderr=log, cwd=self.log_file.parent,
                start_new_session=True,
            )

    def wait_for(self, probe: Callable[[], Optional[T]], what: str, timeout: float = PATIENCE) -> T:
        """Like wait_until, but fails at once, with the log, if the daemon dies."""

        def checked() -> Optional[T]:
            if not self.running:
                raise CommandError(f"{self.name} ended before {what}:\n{self.log()[-4000:]}")
            return probe()

        return wait_until(checked, f"{what} of {self.name}", timeout)

    def thread(self, name: str) -> Optional[Path]:
        """The folder in /proc of its thread of that name."""
        with contextlib.suppress(OSError):
            for task in list(Path(f"/proc/{self.pid}/task").iterdir()):
                with contextlib.suppress(OSError):
                    if (task / "comm").read_text() == f"{name}\n":
                        return task
        return None

    def stop(
        self, how: signal.Signals = signal.SIGTERM, is_done: Optional[Callable[[], bool]] = None
    ) -> int:
        """Signals the daemon if it runs, waits for its end and returns its exit status.

        One that lingers although it `is_done` is killed, with status 0.
        """
        if self._process is None:
            return 0
        self._process.send_signal(how)
        try:
            if is_done:
                done = is_done
                wait_until(lambda: not self.running or done(), f"{self.name} to end")
                if self.running:
                    self.kill()
                    return 0
            return self._process.wait(PATIENCE)
        finally:
            self._process.kill()

    def kill(self) -> None:
        self.stop(signal.SIGKILL)

    def log(self) -> str:
        return self.log_file.read_text(errors="replace") if self.log_file.exists() else ""
