# SPDX-License-Identifier: GPL-2.0-or-later
"""munged and MariaDB, which any number of clusters can share."""

import getpass
import os
import shutil
import tempfile
import threading
from pathlib import Path
from typing import Optional

from .process import SEARCH_PATH, Daemon, run

_SMALL_AND_QUICK = [
    "--innodb-buffer-pool-size=128M", "--innodb-log-file-size=16M", "--innodb-doublewrite=0",
    "--innodb-flush-log-at-trx-commit=0", "--innodb-file-per-table=0", "--debug-no-sync",
    "--innodb-use-native-aio=0", "--innodb-stats-persistent=0", "--key-buffer-size=1M",
    "--aria-pagecache-buffer-size=8M", "--innodb-lock-wait-timeout=900",
]


def public_folder(prefix: str) -> Path:
    """A new temporary folder that made-up users can enter."""
    folder = Path(tempfile.mkdtemp(prefix=prefix))
    folder.chmod(0o755)
    return folder


class Services:
    """Each daemon starts when it is first asked for. `database` is a data folder to start from."""

    def __init__(self, keep: bool = False, database: Optional[Path] = None) -> None:
        self.folder = public_folder("fairway-services-")
        self.munged = Daemon("munged", self.folder, keep)
        self.mariadbd = Daemon("mariadbd", self.folder, keep)
        # MariaDB asks for no password, so its only way in is a socket in a closed folder.
        private = self.folder / "private"
        private.mkdir(mode=0o700)
        self.data_dir = private / "data"
        self.database_socket = private / "socket"
        self._key = private / "munge.key"
        self._databases = 0
        self._compiling = threading.Lock()
        if database:
            shutil.copytree(database, self.data_dir)

    def munge_socket(self) -> Path:
        socket = self.folder / "munge.socket"
        if not self.munged.running:
            self._key.touch(mode=0o600)
            self._key.write_bytes(os.urandom(128))
            self.munged.start([
                "munged", "--foreground", "--force", f"--socket={socket}",
                f"--key-file={self._key}", f"--pid-file={self.folder}/munged.pid",
                f"--seed-file={self._key}.seed", "--group-update-time=-1", "--origin=127.0.0.1",
            ], {})
            self.munged.wait_for((self.folder / "munged.pid").exists, "the start")
        return socket

    def new_database(self) -> str:
        """Returns a database's name. The first is the same each time, so saved data fits it."""
        if not self.mariadbd.running:
            self._start_mariadb()
        self._databases += 1
        name = f"slurm{self._databases}"
        self.sql(f"CREATE DATABASE IF NOT EXISTS {name}")
        return name

    def sql(self, statements: str) -> list[list[str]]:
        """The rows that they select."""
        selected = run(*self._client(), "--skip-column-names", stdin=statements).stdout
        return [line.split("\t") for line in selected.splitlines()]

    def library(self, name: str) -> Path:
        """The harness's file NAME.c, compiled."""
        library = self.folder / f"{name}.so"
        with self._compiling:
            if not library.exists():
                source = Path(__file__).with_name(f"{name}.c")
                run("cc", "-shared", "-fPIC", "-Wall", "-o", library, source, "-ldl")
        return library

    def close(self) -> None:
        self.mariadbd.kill()
        self.munged.kill()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _client(self) -> list[str]:
        return ["mariadb", "--no-defaults", f"--socket={self.database_socket}"]

    def _start_mariadb(self) -> None:
        options = ["--no-defaults", f"--datadir={self.data_dir}", *_SMALL_AND_QUICK]
        options += [f"--user={getpass.getuser()}", f"--tmpdir={self.data_dir.parent}"]
        if not self.data_dir.exists():
            run("mariadb-install-db", *options, "--skip-test-db", "--skip-name-resolve",
                env={"PATH": SEARCH_PATH})
        self.mariadbd.start([
            "mariadbd", *options, f"--socket={self.database_socket}", "--skip-networking",
            "--skip-grant-tables",
        ], {})
        self.mariadbd.wait_for(
            lambda: self.database_socket.exists()
            and run(*self._client(), stdin="SELECT 1", check=False).returncode == 0,
            "the start",
        )
