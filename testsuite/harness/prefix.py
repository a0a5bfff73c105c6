# SPDX-License-Identifier: GPL-2.0-or-later
"""Which Slurm the clusters are made of."""

import os
import shutil
from pathlib import Path


def _find_prefix() -> Path:
    if named := os.environ.get("SLURM_PREFIX"):
        return Path(named).absolute()
    sinfo = shutil.which("sinfo")
    return Path(sinfo).resolve().parents[1] if sinfo else Path("/usr")


SLURM_PREFIX = _find_prefix()
