# SPDX-License-Identifier: GPL-2.0-or-later
"""A cluster's folder, ports and configuration files."""

import shutil
from pathlib import Path
from typing import Mapping

from .build import Build, slurm_release, stock_plugin_dir
from .config import ALIAS, DEFAULT_SETTINGS, FAIRWAY, STOCK, Config
from .logins import Logins
from .ports import Ports
from .services import public_folder

BACKUP_ADDRESS = "127.0.0.2"
#: The addresses as names without dots, which resolve with no hosts file. nss_wrapper crashes if
#: two threads load its own at once.
PRIMARY_HOST, BACKUP_HOST = "0x7f000001", "0x7f000002"
_LOOPBACK_ONLY = "NoCtldInAddrAny,NoInAddrAny"


def open_to_all(path: Path) -> bool:
    """Whether a made-up user can reach `path`. A checkout in root's home is closed to them."""
    return all(folder.stat().st_mode & 0o001 for folder in path.resolve().parents)


class Site:
    def __init__(self, config: Config, munge_socket: Path) -> None:
        self.folder = public_folder("fairway-")
        self.state_dir = self.folder / "state"
        self.slurm_conf = self.folder / "slurm.conf"
        self.build = Build.sanitized() if config.sanitized else Build.from_environment()
        self.logins = Logins(self.folder, config.groups)
        self._munge_socket = munge_socket
        self._ports = Ports()
        self._port_of: dict[str, int] = {}
        self.state_dir.mkdir()
        (self.folder / "spool").mkdir()

    def port(self, name: str) -> int:
        if name not in self._port_of:
            self._port_of[name] = self._ports.take()
        return self._port_of[name]

    def write(self, name: str, text: str, mode: int = 0o644) -> Path:
        draft = self.folder / f"{name}.new"
        draft.write_text(text)
        draft.chmod(mode)
        return draft.replace(self.folder / name)

    def write_slurm_conf(self, config: Config) -> None:
        hosts = ["localhost(127.0.0.1)"]
        if config.backup:
            hosts = [f"{PRIMARY_HOST}(127.0.0.1)", f"{BACKUP_HOST}({BACKUP_ADDRESS})"]
        settings = {**DEFAULT_SETTINGS, **self._plumbing(config), **config.settings}
        self.write("slurm.conf", "".join([
            *(f"SlurmctldHost={host}\n" for host in hosts),
            _lines(settings),
            *self._node_lines(config),
            *(f"PartitionName={line}\n" for line in config.partitions),
        ]))
        if slurm_release() >= (24, 11):
            self.write("cgroup.conf", "CgroupPlugin=disabled\n")
        for name, text in config.files.items():
            self.write(name, text)

    def write_slurmdbd_conf(self, database: str) -> None:
        self.write("slurmdbd.conf", _lines({
            "AuthInfo": f"socket={self._munge_socket}",
            "CommunicationParameters": _LOOPBACK_ONLY,
            "DbdHost": "localhost",
            "DbdAddr": "127.0.0.1",
            "DbdPort": self.port("slurmdbd"),
            "SlurmUser": self.logins.owner,
            "PidFile": self.folder / "slurmdbd.pid",
            "LogFile": "/dev/null",
            "MessageTimeout": 60,
            "StorageType": "accounting_storage/mysql",
            "StorageHost": "localhost",
            "StorageUser": self.logins.owner,
            "StorageLoc": database,
        }), 0o600)

    def close(self) -> None:
        self._ports.close()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _plumbing(self, config: Config) -> dict[str, object]:
        settings: dict[str, object] = {
            "ClusterName": config.name,
            "SlurmUser": self.logins.owner,
            "SlurmdUser": self.logins.owner,
            "AuthInfo": f"socket={self._munge_socket}",
            "CommunicationParameters": _LOOPBACK_ONLY,
            "SlurmctldPort": self.port("slurmctld"),
            "StateSaveLocation": self.state_dir,
            "SlurmctldPidFile": self.folder / "slurmctld.pid",
            "SlurmdPidFile": self.folder / "%n.pid",
            "SlurmdSpoolDir": self.folder / "spool" / "%n",
            # In the foreground each daemon also logs to standard error, which Daemon keeps.
            "SlurmctldLogFile": "/dev/null",
            "SlurmdLogFile": "/dev/null",
            "MailProg": "/bin/true",
            "MpiDefault": "none",
            "ProctrackType": "proctrack/linuxproc",
            "TaskPlugin": "task/none",
            "SlurmdParameters": "config_overrides",
            "PluginDir": ":".join(map(str, self._plugin_dirs(config.plugin))),
            "PriorityType": f"priority/{'fairway' if config.plugin == FAIRWAY else 'multifactor'}",
        }
        if not config.slurmdbd:
            return settings | {"AccountingStorageEnforce": None}
        return settings | {
            "AccountingStorageType": "accounting_storage/slurmdbd",
            "AccountingStorageHost": "127.0.0.1",
            "AccountingStoragePort": config.slurmdbd_port or self.port("slurmdbd"),
            "AccountingStoragePass": self._munge_socket,
        }

    def _plugin_dirs(self, plugin: str) -> list[Path]:
        if plugin == STOCK:
            return [stock_plugin_dir()]
        library = {
            FAIRWAY: self.build.plugin_dir / "priority_fairway.so",
            ALIAS: self.build.multifactor_dir / "priority_multifactor.so",
        }[plugin]
        if not library.exists():
            raise FileNotFoundError(f"{library} is missing: build it, or set FAIRWAY_BUILD")
        if open_to_all(library):
            return [library.parent, stock_plugin_dir()]
        copy = self.folder / plugin / library.name
        if not copy.exists():
            copy.parent.mkdir()
            shutil.copy(library, copy)
        return [copy.parent, stock_plugin_dir()]

    def _node_lines(self, config: Config) -> list[str]:
        lines: list[str] = []
        for nodes in config.nodes:
            for name in nodes.names:
                if config.slurmd and nodes.slurmd:
                    place = f"NodeAddr=127.0.0.1 Port={self.port(name)}"
                else:
                    # An address of its own, on a reserved port where nothing listens.
                    row, column = divmod(len(lines), 250)
                    place = f"NodeAddr=127.1.{row}.{column + 1} Port={self.port('nowhere')}"
                    place += "" if "State=" in nodes.options else " State=DOWN"
                lines.append(
                    f"NodeName={name} {place} CPUs={nodes.cpus} RealMemory={nodes.memory}"
                    f" {nodes.options}\n"
                )
        return lines


def _lines(settings: Mapping[str, object]) -> str:
    return "".join(f"{key}={value}\n" for key, value in settings.items() if value is not None)
