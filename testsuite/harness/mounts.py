# SPDX-License-Identifier: GPL-2.0-or-later
"""A small real file system, seen only by this process and those that it starts."""

import contextlib
import ctypes
import threading
from pathlib import Path
from typing import Iterator

from .process import run, wait_until

_CLONE_NEWNS = 0x20000


def make_mounts_private() -> None:
    """Daemons that are to see a later mount must be started after this."""
    if ctypes.CDLL(None, use_errno=True).unshare(_CLONE_NEWNS) != 0:
        raise OSError(ctypes.get_errno(), "this test needs root, to mount a file system")
    run("mount", "--make-rprivate", "/")


@contextlib.contextmanager
def small_file_system(folder: Path) -> Iterator[None]:
    run("mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", folder)
    try:
        yield
    finally:
        run("umount", "--lazy", folder)


@contextlib.contextmanager
def full(folder: Path) -> Iterator[None]:
    """Fills the file system, again and again, since replacing a file frees a little space."""
    filler = folder / "filler"
    done = threading.Event()

    def fill() -> None:
        with filler.open("wb", buffering=0) as file:
            while not done.is_set():
                try:
                    file.write(bytes(4096))
                except OSError:
                    done.wait(0.01)

    thread = threading.Thread(target=fill)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
        filler.unlink()


@contextlib.contextmanager
def read_only(folder: Path) -> Iterator[None]:
    # It is refused while a file is open for writing.
    wait_until(
        lambda: run("mount", "-o", "remount,ro", folder, check=False).returncode == 0, "a remount"
    )
    try:
        yield
    finally:
        run("mount", "-o", "remount,rw", folder)
