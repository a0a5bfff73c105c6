# SPDX-License-Identifier: GPL-2.0-or-later
"""The daemons of one cluster, and their life cycle."""

import dataclasses
import json
import os
import shutil
import signal
import tempfile
import time
from pathlib import Path
from typing import Iterable, Mapping, Optional

from . import state
from .build import slurm_numbers, slurm_release
from .client import Client
from .clock import Clock
from .config import DEFAULT_SETTINGS, STOCK, Config
from .ports import listening
from .process import CommandError, Daemon, end_process, start_tick, wait_until
from .services import Services
from .site import BACKUP_ADDRESS, BACKUP_HOST, PRIMARY_HOST, Site
from .tree import Tree, User

_KEPT = "kept.json"
_HAND_BACK = "Performing RPC: REQUEST_CONTROL"


class Cluster(Client):
    """Use it in a `with` block, or call start() and close().

    Without `services`, it has a munged and a MariaDB of its own, as it must to be kept or saved.
    """

    def __init__(self, config: Config = Config(), services: Optional[Services] = None) -> None:
        self._own_services = services is None or config.saved is not None
        if services is None or self._own_services:
            services = Services(config.keep, config.saved / "database" if config.saved else None)
        self.services = services
        super().__init__(config, Site(config, services.munge_socket()))
        self.clock = Clock(self.folder, 1 if config.clock_speed is None else config.clock_speed)
        self.controller = Daemon("slurmctld", self.folder, config.keep)
        self.backup = Daemon("backup", self.folder, config.keep)
        self.slurmdbd = Daemon("slurmdbd", self.folder, config.keep)
        self.slurmds = {
            name: Daemon(name, self.folder, config.keep)
            for nodes in config.nodes if config.slurmd and nodes.slurmd for name in nodes.names
        }

    def __enter__(self) -> "Cluster":
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.close()

    def start(self) -> "Cluster":
        """Returns when nodes take jobs and the first priority cycle is over."""
        try:
            self._prepare()
            self.start_controller()
            self._start_nodes()
            self._record_daemons()
        except BaseException:
            self.close()
            raise
        return self

    def close(self) -> None:
        """Kills the daemons and the jobs, and removes the folder."""
        for daemon in (self.controller, self.backup, self.slurmdbd, *self.slurmds.values()):
            daemon.kill()
        _end_job_steps(self.slurm_conf)
        self.site.close()
        if self._own_services:
            self.services.close()

    def log(self) -> str:
        """All that the primary slurmctld has logged, across restarts."""
        return self.controller.log()

    def setting(self, name: str) -> Optional[object]:
        return {**DEFAULT_SETTINGS, **self.config.settings}.get(name)

    # Accounts and history

    def add_logins(self, *names: str) -> None:
        self.site.logins.add(names)

    def load_tree(self, tree: Tree) -> None:
        """Adds the QOS and associations of `tree`, without their usage."""
        for name, options in tree.qos.items():
            if name == "normal":
                self.sacctmgr(f"modify qos normal set {options}")
            else:
                self.sacctmgr(f"add qos {name} {options}")
        self.sacctmgr(f"load {self.site.write('tree.cfg', tree.load_file(self.config.name))}")
        if tree.root_shares != 1:
            self.sacctmgr(f"modify user root set fairshare={tree.root_shares}")

    def association_ids(self) -> dict[tuple[str, ...], int]:
        """By account, user and partition."""
        listing = self.sacctmgr("-nP show assoc format=account,user,partition,id")
        rows = (line.split("|") for line in listing.splitlines())
        return {tuple(row[:3]): int(row[3]) for row in rows}

    def seed_usage(self, users: Iterable[User], into: Optional[Path] = None) -> None:
        """Replaces all history by the usage of `users`. A running slurmctld is restarted.

        `into` is a copy of the state, to be changed in place of the state itself.
        """
        was_running = self.controller.running
        self.stop_controller()
        ids = self.association_ids()
        usage = {ids[user.account, user.name, user.partition]: user.usage for user in users}
        state.write_usage(into or self.state_dir, usage, self.clock.now())
        if was_running:
            self.start_controller()

    def save(self, folder: Path) -> None:
        """Stops the cluster for good, and copies its state and database for Config(saved=)."""
        if not self._own_services:
            raise ValueError("a cluster that shares its MariaDB cannot be saved")
        self.stop_controller()
        self.slurmdbd.stop()
        self.services.mariadbd.stop()
        shutil.copytree(self.services.data_dir, folder / "database")
        shutil.copytree(self.state_dir, folder / "state")

    # Daemons

    def start_slurmdbd(self) -> None:
        socket = str(self.services.database_socket)
        self.slurmdbd.start(["slurmdbd", "-D"], self.environment() | {"MYSQL_UNIX_PORT": socket})
        self.slurmdbd.wait_for(lambda: listening(self.site.port("slurmdbd")), "the start")

    def start_controller(self, *options: str, wait_for_cycle: bool = True) -> None:
        before = self._last_decay_version()
        requests = self.backup.log().count(_HAND_BACK)
        self._start_slurmctld(self.controller, PRIMARY_HOST, "127.0.0.1", *options)
        if slurm_numbers() == (24, 5, 8) and self.backup.running and self.backup.thread("decay"):
            # Its backup sends the signal to stand down to a thread that blocks it.
            self.backup.wait_for(lambda: self.backup.log().count(_HAND_BACK) > requests, "the call")
            os.kill(self.backup.pid, signal.SIGTERM)
        self.controller.wait_for(self._answers, "the first answer")
        if wait_for_cycle and self.config.slurmdbd:
            self.controller.wait_for(
                lambda: self._last_decay_version() not in (before, None), "the first cycle"
            )

    def launch_controller(self) -> None:
        """Starts a slurmctld that is not expected to come up, and waits for nothing."""
        self.controller.start(["slurmctld", "-D"], self._controller_environment(PRIMARY_HOST))

    def start_backup(self) -> None:
        self._start_slurmctld(self.backup, BACKUP_HOST, BACKUP_ADDRESS)

    def take_over(self) -> None:
        """Has the backup take control, and waits for the primary's end."""
        before = self.backup.log().count("Running as primary controller")
        self.scontrol("takeover")
        wait_until(lambda: not self.controller.running, "the primary to end")
        self.backup.wait_for(
            lambda: self.backup.log().count("Running as primary controller") > before, "control"
        )
        self.backup.wait_for(self._answers, "an answer")

    def hail_nodes(self) -> None:
        """Has the nodes register now. A new slurmctld takes seconds to ask, and starts no job."""
        for name, daemon in self.slurmds.items():
            if not self._is_registered(name):
                os.kill(daemon.pid, signal.SIGHUP)
                wait_until(lambda: not daemon.running or self._is_registered(name), "the signal")
                # From 23.11 a reconfigure executes slurmd anew, and just then the signal kills it.
                if not daemon.running and daemon.stop() == -signal.SIGHUP:
                    self._start_slurmd(name)
                daemon.wait_for(lambda: self._is_registered(name), "the registration")

    def stop_controller(self) -> None:
        """An orderly shutdown, which saves state. Raises CommandError if slurmctld crashes."""
        if not self.controller.running:
            return
        self._list_arrays()
        logged, began = len(self.log()), time.monotonic()

        def is_stranded() -> bool:
            # Its last steps, after the plugin's, are to wait for its calls to slurmdbd and, from
            # 25.05, to nodes. One is retried until a time that a clock set back puts days away.
            if not self.clock.was_set_back or self.controller.thread("decay"):
                return False
            news = self.log()[logged:]
            return "agent threads active" in news or "agent failed to shutdown" in news

        def is_done() -> bool:
            # Its listener can miss the signal to stop, and then sleeps until the next connection.
            if time.monotonic() > began + 15:
                listening(self.site.port("slurmctld"))
            return is_stranded()

        status = self.controller.stop(is_done=is_done)
        # Or its watchdog interrupts such a call, when nothing handles that signal any more.
        if status != 0 and not (status == -signal.SIGUSR1 and is_stranded()):
            raise CommandError(f"slurmctld ended with status {status}:\n{self.log()[-4000:]}")

    def kill_controller(self) -> None:
        self.controller.kill()
        state.finish_slurms_saves(self.state_dir)

    def crash_while_saving(self, step: int) -> None:
        """Starts slurmctld, and has it killed at Fairway's `step`-th write, sync or rename."""
        self.controller.start(["slurmctld", "-D"], self._controller_environment(PRIMARY_HOST, step))
        wait_until(lambda: not self.controller.running, f"step {step} of saving")
        if (status := self.controller.stop()) != -signal.SIGKILL:
            raise CommandError(f"slurmctld ended with status {status}:\n{self.log()[-4000:]}")
        state.finish_slurms_saves(self.state_dir)

    def copy_state(self) -> Path:
        """Stops slurmctld, and returns a copy of its state for rewind()."""
        self.stop_controller()
        copy = Path(tempfile.mkdtemp(prefix="state-", dir=self.folder))
        shutil.copytree(self.state_dir, copy, dirs_exist_ok=True)
        return copy

    def rewind(self, copy: Path, at: Optional[float] = None) -> None:
        """Starts slurmctld afresh from a copy of its state, with a false clock set to `at`."""
        self.kill_controller()
        shutil.rmtree(self.state_dir)
        shutil.copytree(copy, self.state_dir)
        if at is not None:
            self.clock.set(at)
        self.start_controller()

    def configure(self, settings: Optional[Mapping[str, object]] = None, **parts: object) -> None:
        """Rewrites the files, with `settings` over the present ones and new `parts` of Config."""
        merged = {**self.config.settings, **(settings or {})}
        self.config = dataclasses.replace(self.config, settings=merged, **parts)
        self.site.write_slurm_conf(self.config)

    def restart(self, settings: Optional[Mapping[str, object]] = None, **parts: object) -> None:
        """Takes what configure() takes, and returns after a whole cycle."""
        self.stop_controller()
        self.configure(settings, **parts)
        # Stock skips jobs in a cycle that starts in the same second as the one before.
        last = self.last_cycle()
        wait_until(lambda: int(self.clock.now()) != last, "the next second")
        self.start_controller()

    def swap_plugin(self, plugin: str) -> None:
        self.restart(plugin=plugin)

    def reconfigure(self, settings: Optional[Mapping[str, object]] = None, **parts: object) -> None:
        """`scontrol reconfigure`, after configure()."""
        self.configure(settings, **parts)
        self._list_arrays()
        self.scontrol("reconfigure")
        self.controller.wait_for(self._answers, "an answer")

    # Priority cycles

    def last_cycle(self) -> int:
        """When the last finished cycle began, on the controller's clock; 0 if none is recorded."""
        return (state.read_last_decay(self.state_dir) or (0, 0))[0]

    def wait_cycle(self) -> int:
        """Waits for the end of a cycle that began after this call, and returns when it began."""
        called = self.clock.now()
        daemon = self.controller if self.controller.running else self.backup

        def finished() -> Optional[int]:
            began = self.last_cycle()
            return began if called < began <= self.clock.now() + 1 else None

        return daemon.wait_for(finished, "a priority cycle")

    def cycle(self) -> None:
        """Gets a cycle soon: Fairway's next one or, where that is a minute away, a restart's."""
        frequent = "calc_period=" in str(self.setting("PriorityParameters"))
        if self.config.plugin == STOCK:
            frequent = self.config.hurry_stock
        if frequent or (self.config.clock_speed or 1) > 1:
            self.wait_cycle()
        else:
            self.restart()

    def _prepare(self) -> None:
        config = self.config
        names = [user.name for user in config.tree.users]
        self.add_logins(*(names if config.logins is None else config.logins))
        self.site.write_slurm_conf(config)
        if config.clock_start is not None:
            self.clock.set(config.clock_start)
        if config.slurmdbd and not config.slurmdbd_port:
            self.database = self.services.new_database()
            self.site.write_slurmdbd_conf(self.database)
            self.start_slurmdbd()
        if config.saved:
            shutil.copytree(config.saved / "state", self.state_dir, dirs_exist_ok=True)
        elif config.slurmdbd:
            self.load_tree(config.tree)
            if any(user.usage for user in config.tree.users):
                self.seed_usage(config.tree.users)

    def _start_slurmctld(self, daemon: Daemon, host: str, address: str, *options: str) -> None:
        # Either option keeps it in the foreground, and later releases refuse both together.
        foreground = [] if "--systemd" in options else ["-D"]
        daemon.start(["slurmctld", *foreground, *options], self._controller_environment(host))
        daemon.wait_for(lambda: listening(self.site.port("slurmctld"), address), "the start")

    def _controller_environment(self, host: str, die_at: int = 0) -> dict[str, str]:
        env = self.environment(loads_plugin=True)
        libraries = [env["LD_PRELOAD"], *map(str, self.config.preload)]
        if slurm_numbers() < (24, 11, 6):
            libraries.append(str(self.services.library("script_flush")))
        if die_at:
            env["DECAY_DIE_AT"] = str(die_at)
        if hurried := self.config.hurry_stock and self.config.plugin == STOCK:
            env["DECAY_SLEEP_MS"] = "200"
        if die_at or hurried:
            libraries.append(str(self.services.library("decay_thread")))
        speed = self.config.clock_speed
        if speed or (speed is None and self.config.clock_start is not None):
            env |= self.clock.environment()
            libraries.append(env["LD_PRELOAD"])
        if self.config.backup:
            env["NSS_WRAPPER_HOSTNAME"] = host
            # A second slurmctld would kill the one that it finds in the pid file.
            (self.folder / "slurmctld.pid").unlink(missing_ok=True)
        return env | {"LD_PRELOAD": " ".join(libraries), **self.config.controller_env}

    def _start_slurmd(self, name: str) -> None:
        self.slurmds[name].start(["slurmd", "-D", "-N", name], self.environment())

    def _start_nodes(self) -> None:
        for name in self.slurmds:
            self._start_slurmd(name)
        for name, daemon in self.slurmds.items():
            daemon.wait_for(lambda: self._is_registered(name), "the registration")

    def _list_arrays(self) -> None:
        """Slurm 25.05 unloads its accounting plugin before the last save, and crashes if that is
        the first to list a changed job array's tasks."""
        if slurm_release() == (25, 5):
            self.run("squeue", "--all", check=False)

    def _is_registered(self, node: str) -> bool:
        return "SlurmdStartTime=None" not in self.scontrol(f"show node {node}")

    def _answers(self) -> bool:
        return self.run("scontrol", "show", "licenses", check=False).returncode == 0

    def _last_decay_version(self) -> Optional[int]:
        try:
            return (self.state_dir / state.LAST_DECAY).stat().st_mtime_ns
        except FileNotFoundError:
            return None

    def _record_daemons(self) -> None:
        if not self.config.keep:
            return
        daemons = [self.controller, self.slurmdbd, *self.slurmds.values()]
        folders = [self.folder]
        if self._own_services:
            daemons += [self.services.mariadbd, self.services.munged]
            folders.append(self.services.folder)
        self.site.write(_KEPT, json.dumps({
            "processes": [(each.pid, start_tick(each.pid)) for each in daemons if each.running],
            "folders": [str(folder) for folder in folders],
        }))


def stop_kept(folder: Path) -> None:
    """Ends a cluster that was started with Config(keep=True), and removes its folders."""
    kept = json.loads((folder / _KEPT).read_text())
    for pid, tick in kept["processes"]:
        end_process(pid, tick)
    _end_job_steps(folder / "slurm.conf")
    for each in kept["folders"]:
        shutil.rmtree(each)


def _end_job_steps(slurm_conf: Path) -> None:
    """slurmstepd leaves slurmd's family, so it and its job have to be searched for."""
    while steps := list(_job_processes(slurm_conf)):
        for pid in steps:
            end_process(pid, start_tick(pid))


def _job_processes(slurm_conf: Path) -> Iterable[int]:
    mark = f"SLURM_CONF={slurm_conf}\0".encode()
    for entry in Path("/proc").glob("[0-9]*"):
        try:
            if (entry / "exe").readlink().name.startswith("slurmstepd"):
                # It may have written its title over its environment.
                is_ours = (entry / "cwd").readlink().is_relative_to(slurm_conf.parent)
            else:
                # The shell from which a kept cluster is used has its SLURM_CONF, but no job id.
                variables = (entry / "environ").read_bytes()
                is_ours = mark in variables and b"SLURM_JOB_ID=" in variables
        except OSError:
            continue
        if is_ours:
            yield int(entry.name)
