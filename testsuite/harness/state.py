# SPDX-License-Identifier: GPL-2.0-or-later
"""Slurm's files in StateSaveLocation."""

import struct
from pathlib import Path
from typing import Mapping, Optional

from .build import slurm_release

LAST_DECAY = "priority_last_decay_ran"

_PROTOCOL = {
    (22, 5): 38, (23, 2): 39, (23, 11): 40, (24, 5): 41,
    (24, 11): 42, (25, 5): 43, (25, 11): 44, (26, 5): 45,
}

_REQUIRED = (
    "assoc_usage", "fed_mgr_state", "job_state", "node_state", "resv_state", "trigger_state",
)


def read_last_decay(state_dir: Path) -> Optional[tuple[int, int]]:
    """The times of the last cycle and of the last reset, or None without a whole file."""
    try:
        last_ran, last_reset = struct.unpack(">qq", (state_dir / LAST_DECAY).read_bytes())
    except (OSError, struct.error):
        return None
    return last_ran, last_reset


def write_last_decay(state_dir: Path, last_ran: int, last_reset: int) -> None:
    (state_dir / LAST_DECAY).write_bytes(struct.pack(">qq", last_ran, last_reset))


def saved_at(file: Path) -> float:
    """When one of slurmctld's files was written; 0 while it is being replaced."""
    try:
        return file.stat().st_mtime
    except FileNotFoundError:
        return 0


def write_usage(state_dir: Path, usage: Mapping[int, float], now: float) -> None:
    """Replaces all history by `usage`, keyed by association id, which also counts as CPU time."""
    rows = {owner: (f"{amount:f}", f"1={amount:f}", 0) for owner, amount in usage.items()}
    _write_usage_file(state_dir / "assoc_usage", rows, now)
    for stale in [*state_dir.glob("priority_*"), *state_dir.glob("qos_usage*")]:
        stale.unlink()


def write_pool_usage(
    state_dir: Path, usage: Mapping[int, tuple[float, Mapping[int, float]]], now: float
) -> None:
    """As write_usage. By association id: all its usage, and by TRES id that in each pool."""
    write_usage(state_dir, {}, now)
    rows = {
        owner: (f"{whole:f}", ",".join(f"{tres}={part:f}" for tres, part in parts.items()), 0)
        for owner, (whole, parts) in usage.items()
    }
    _write_usage_file(state_dir / "assoc_usage", rows, now)


def write_budgets(
    file: Path, spent: Mapping[int, tuple[Mapping[int, int], int]], now: float
) -> None:
    """Replaces assoc_usage or qos_usage. By id: minutes of each TRES id, and of wall time."""
    rows = {}
    for owner, (tres, wall) in spent.items():
        seconds = ",".join(f"{number}={60 * minutes}" for number, minutes in tres.items())
        rows[owner] = ("0", seconds, 60 * wall)
    _write_usage_file(file, rows, now)


def _write_usage_file(file: Path, rows: Mapping[int, tuple[str, str, int]], now: float) -> None:
    """By id: the usage and the TRES usage as Slurm spells them, and seconds of wall time."""
    records = [struct.pack(">Hq", _PROTOCOL[slurm_release()] << 8, int(now))]
    for owner, (usage, tres, wall) in rows.items():
        records += [struct.pack(">I", owner), _string(usage), _string(tres)]
        records.append(struct.pack(">I", wall))
    file.write_bytes(b"".join(records))


def _string(text: str) -> bytes:
    return struct.pack(">I", len(text) + 1) + text.encode() + b"\0"


def finish_slurms_saves(folder: Path) -> None:
    """Killed between a save's two renames, Slurm 26.05 will not start until the second is done.

    From 25.05 it will not start either if it has never saved some file, unless the cluster is new.
    These are files that no priority plugin writes.
    """
    for name in ("job_state", "node_state", "part_state", "resv_state", "trigger_state"):
        file, new = folder / name, folder / f"{name}.new"
        if not file.exists() and new.exists() and (folder / f"{name}.old").exists():
            new.rename(file)
    if slurm_release() >= (25, 5) and not all((folder / name).exists() for name in _REQUIRED):
        (folder / "clustername").unlink(missing_ok=True)
