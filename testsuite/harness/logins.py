# SPDX-License-Identifier: GPL-2.0-or-later
"""Made-up users and groups, which exist only for processes that preload nss_wrapper."""

import os
import pwd
from pathlib import Path
from typing import Iterable, Mapping, Sequence

_FIRST_ID = 200000
_EVERYBODY = 199999


class Logins:
    """Ids follow the order in which names are added, so a saved state finds the same ones."""

    def __init__(self, folder: Path, groups: Mapping[str, Sequence[str]]) -> None:
        self.owner = pwd.getpwuid(os.getuid()).pw_name
        self._folder = folder
        self._groups = groups
        self._ids = {"root": (0, 0), self.owner: (os.getuid(), os.getgid())}
        self._edits = 0
        self.add([])

    def add(self, names: Iterable[str]) -> None:
        for name in names:
            self._ids.setdefault(name, (_FIRST_ID + len(self._ids), _EVERYBODY))
        self._edits += 1
        self._write("passwd", [
            f"{name}:x:{uid}:{gid}::{self._folder}:/bin/sh"
            for name, (uid, gid) in self._ids.items()
        ] + ["nobody:x:65534:65534::/:/bin/false"])
        groups = {"root": 0, self.owner: os.getgid(), "everybody": _EVERYBODY}
        groups |= {name: _FIRST_ID + index for index, name in enumerate(self._groups)}
        self._write("group", [
            f"{name}:x:{gid}:{','.join(self._groups.get(name, []))}" for name, gid in groups.items()
        ])

    def uid(self, name: str) -> int:
        return self._ids[name][0]

    def become(self, name: str) -> list[str]:
        """The words that run a command as `name`."""
        uid, gid = self._ids[name]
        if uid == os.getuid():
            return []
        if os.getuid() != 0:
            raise PermissionError(f"only root can act as the made-up user {name}")
        return ["setpriv", f"--reuid={uid}", f"--regid={gid}", "--clear-groups"]

    def environment(self) -> dict[str, str]:
        return {
            "LD_PRELOAD": "libnss_wrapper.so",
            "NSS_WRAPPER_PASSWD": str(self._folder / "passwd"),
            "NSS_WRAPPER_GROUP": str(self._folder / "group"),
            # Slurm listens on the address of the host's name.
            "NSS_WRAPPER_HOSTNAME": "localhost",
            # ASan refuses libraries that are opened with RTLD_DEEPBIND.
            "NSS_WRAPPER_DISABLE_DEEPBIND": "1",
        }

    def _write(self, name: str, lines: list[str]) -> None:
        draft = self._folder / f"{name}.new"
        draft.write_text("\n".join(lines) + "\n")
        draft.chmod(0o644)
        # nss_wrapper reloads a file only when the whole second of its time changes.
        os.utime(draft, (self._edits, self._edits))
        draft.replace(self._folder / name)
