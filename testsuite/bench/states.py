# SPDX-License-Identifier: GPL-2.0-or-later
"""The clusters that are measured. Each is built once, under stock, and kept."""

import dataclasses
import random
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Iterable, Mapping, Optional

from harness import CLUSTER_NAME, STOCK, Account, Cluster, Config, Nodes, Tree, User, slurm_release

#: The nodes hold 20,480 jobs of one CPU. The spare one is for jobs that start during a measurement.
_NODES = (Nodes("node", 8, 2560, 4000000), Nodes("spare", 1, 2560, 4000000))
_USERS_PER_ACCOUNT = 25
_ACCOUNTS_PER_FACULTY = 20
#: nss_wrapper searches its users one by one.
_MOST_LOGINS = 10000
#: So does `sacctmgr load`. A larger tree's users are written straight into the database.
_MOST_LOADED = 10000

#: Every factor is weighted, and age so heavily that each cycle changes every priority.
_SETTINGS: Mapping[str, object] = {
    "PriorityDecayHalfLife": "14-0",
    "PriorityMaxAge": "3650-0",
    "PriorityWeightAge": 1000000000,
    "PriorityWeightFairshare": 1000000,
    "PriorityWeightJobSize": 10000,
    "PriorityWeightPartition": 10000,
    "PriorityWeightQOS": 10000,
    "PriorityCalcPeriod": 600,
    "PriorityParameters": None,
    "SchedulerType": "sched/builtin",
    "SchedulerParameters": "defer,sched_interval=-1",
    "SlurmctldDebug": "error",
    "MessageTimeout": 100,
}
_TRES_WEIGHTS = {"PriorityWeightTRES": "CPU=10000,Mem=5000,Node=1000"}
#: With limits, slurmctld searches all users for each job that it takes or loads, which needs
#: minutes at this size. Limits play no part in scoring a pending job.
_NO_LIMITS = {"AccountingStorageEnforce": "associations"}


@dataclass(frozen=True)
class State:
    users: int
    pending: int = 0
    running: int = 0
    #: Three partitions a job, and TRES weights.
    rich: bool = False

    @property
    def name(self) -> str:
        return f"{self.users}-{self.pending}-{self.running}{'-rich' if self.rich else ''}"

    @property
    def logins(self) -> list[str]:
        return [f"u{index}" for index in range(min(self.users, _MOST_LOGINS))]


@dataclass(frozen=True)
class Bench:
    #: A build folder with the targets `product` and `bench`.
    build: Path
    #: Where states are kept.
    cache: Path
    quick: bool

    def size(self, full: int) -> int:
        return full // 5 if self.quick else full

    def config(
        self, state: State, plugin: str, settings: Optional[Mapping[str, object]] = None,
        is_open: bool = False,
    ) -> Config:
        """The partitions a, b and c are down unless `is_open`, which keeps the scheduler idle."""
        blank = _blank_config(state, plugin, settings or {}, is_open)
        return dataclasses.replace(blank, saved=self._saved(state))

    def submit(self, cluster: Cluster, jobs: Iterable[tuple[str, str, int, int]]) -> None:
        """Each job is a user, partitions, CPUs and minutes."""
        uid = cluster.site.logins.uid
        lines = (f"{uid(user)} {where} {cpus} {minutes}\n" for user, where, cpus, minutes in jobs)
        cluster.run(self.build / "bench" / "bench_submit", stdin="".join(lines))

    def _saved(self, state: State) -> Path:
        folder = self.cache / "{}.{:02}-{}".format(*slurm_release(), state.name)
        if folder.exists():
            return folder
        if state.pending or state.running:
            immediate = {"SchedulerParameters": "sched_interval=-1"} if state.running else {}
            config = _blank_config(state, STOCK, immediate, is_open=state.running > 0)
            config = dataclasses.replace(config, saved=self._saved(State(state.users)))
        else:
            config = _blank_config(state, STOCK, {}, False)
            tree = _tree(state.users)
            loaded = tree if state.users <= _MOST_LOADED else dataclasses.replace(tree, users=[])
            config = dataclasses.replace(config, tree=loaded)
        print(f"building {folder}, once", file=sys.stderr)
        draft = folder.with_name(f"{folder.name}-draft")
        shutil.rmtree(draft, ignore_errors=True)
        with Cluster(config) as cluster:
            if config.saved:
                self._fill(cluster, state)
            elif state.users > _MOST_LOADED:
                _add_users(cluster, tree)
            cluster.save(draft)
        return draft.rename(folder)

    def _fill(self, cluster: Cluster, state: State) -> None:
        draw = random.Random(1)
        logins = state.logins
        jobs = [(draw.choice(logins), "a", 1, 5000000) for _ in range(state.running)]
        jobs += [
            (draw.choice(logins), "a,b,c" if state.rich else "a", draw.randint(1, 64),
             draw.randint(10, 1440))
            for _ in range(state.pending)
        ]
        batches = [jobs[first:first + 2000] for first in range(0, len(jobs), 2000)]
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda batch: self.submit(cluster, batch), batches))


def _add_users(cluster: Cluster, tree: Tree) -> None:
    """Through sacctmgr this takes most of an hour, as each user renumbers the whole tree."""
    cluster.stop_controller()
    cluster.slurmdbd.stop()
    table = f"{cluster.database}.{CLUSTER_NAME}_assoc_table"
    has = {column for column, *_ in cluster.services.sql(f"SHOW COLUMNS FROM {table}")}
    # A row's place in the tree is a nested interval until Slurm 23.11, and from then a path.
    gap = 2 * _USERS_PER_ACCOUNT + 2
    statements = [f"UPDATE {table} SET lft = lft * {gap}, rgt = rgt * {gap}"] * ("lft" in has)
    for index, user in enumerate(tree.users):
        left = 2 * (index % _USERS_PER_ACCOUNT) + 1
        row = {
            "creation_time": "creation_time", "is_def": "1", "user": f"'{user.name}'",
            "acct": "acct", "shares": str(user.shares), "lft": f"lft + {left}",
            "rgt": f"lft + {left + 1}", "id_parent": "id_assoc",
            "lineage": f"CONCAT(lineage, '0-{user.name}/')",
        }
        row = {column: value for column, value in row.items() if column in has}
        statements += [
            f"INSERT INTO {cluster.database}.user_table (creation_time, name) "
            f"VALUES (1, '{user.name}')",
            f"INSERT INTO {table} ({','.join(row)}) SELECT {','.join(row.values())} FROM {table} "
            f"WHERE user = '' AND acct = '{user.account}'",
        ]
    cluster.services.sql(";\n".join(["BEGIN", *statements, "COMMIT"]))
    cluster.start_slurmdbd()
    cluster.seed_usage(tree.users)
    cluster.start_controller()


def _blank_config(
    state: State, plugin: str, settings: Mapping[str, object], is_open: bool
) -> Config:
    partitions = [
        f"{name} Nodes=node[1-8] PriorityJobFactor={factor} State={'UP' if is_open else 'DOWN'}"
        for factor, name in enumerate("abc", 1)
    ]
    own = {**(_TRES_WEIGHTS if state.rich else {}), **(_NO_LIMITS if state.pending else {})}
    return Config(
        plugin=plugin, nodes=_NODES, partitions=[*partitions, "spare Nodes=spare1"],
        settings={**_SETTINGS, **own, **settings},
        logins=state.logins,
    )


def _tree(users: int) -> Tree:
    """Faculties, their accounts, and users of whom nine in ten have a history."""
    draw = random.Random(users)
    labs = -(-users // _USERS_PER_ACCOUNT)
    faculties = -(-labs // _ACCOUNTS_PER_FACULTY)
    accounts = [Account(f"f{index}", shares=draw.randint(1, 100)) for index in range(faculties)]
    accounts += [
        Account(f"lab{index}", f"f{index // _ACCOUNTS_PER_FACULTY}", draw.randint(1, 100))
        for index in range(labs)
    ]
    members = [
        User(f"u{index}", f"lab{index // _USERS_PER_ACCOUNT}", draw.randint(1, 10),
             draw.uniform(0, 1e8) if index % 10 else 0)
        for index in range(users)
    ]
    return Tree(accounts, members, qos={"normal": "Priority=10"})
