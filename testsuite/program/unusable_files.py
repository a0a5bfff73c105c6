# SPDX-License-Identifier: GPL-2.0-or-later
"""What may stand in the place of a fairway.conf, and counts as none."""

import os
import stat
from pathlib import Path
from typing import Callable

UNUSABLE: dict[str, Callable[[Path], object]] = {
    "empty": lambda path: path.write_text(""),
    "blank": lambda path: path.write_text("\ufeff \r\n\t\n", encoding="utf-8"),
    "comments": lambda path: path.write_text("# Managed by a template that failed.\n"),
    "pipe": os.mkfifo,
    "socket": lambda path: os.mknod(path, stat.S_IFSOCK | 0o644),
    "device": lambda path: path.symlink_to("/dev/zero"),
    "folder": Path.mkdir,
}
