# SPDX-License-Identifier: GPL-2.0-or-later
"""What a cluster is made of."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Mapping, Optional, Sequence

from .tree import Tree

CLUSTER_NAME = "test"

STOCK = "stock"
FAIRWAY = "fairway"
#: Fairway, loaded as priority_multifactor.so from a folder that comes first in PluginDir.
ALIAS = "alias"

#: Usage is frozen, so that figures can be compared. Stock ignores PriorityParameters.
DEFAULT_SETTINGS: Mapping[str, object] = {
    "AccountingStorageEnforce": "limits,qos",
    "PriorityCalcPeriod": 1,
    "PriorityParameters": "calc_period=1",
    "PriorityDecayHalfLife": 0,
    "PriorityUsageResetPeriod": "NONE",
    "PriorityWeightFairshare": 100000,
    "SelectType": "select/cons_tres",
    "SelectTypeParameters": "CR_CPU_Memory",
    "DefMemPerCPU": 100,
    "SchedulerParameters": "batch_sched_delay=0,sched_min_interval=0,sched_interval=1",
    "MaxJobCount": 500000,
    # Ended jobs stay known. Slurm reads 0 as 2 seconds.
    "MinJobAge": 10**9,
    "MessageTimeout": 60,
    "SlurmdTimeout": 0,
    "ReturnToService": 2,
    "KillWait": 1,
}


@dataclass(frozen=True)
class Nodes:
    """`count` like nodes, named NAME1, NAME2 and so on."""

    name: str = "node"
    count: int = 1
    cpus: int = 64
    #: Megabytes.
    memory: int = 262144
    #: More words for the NodeName line: "Gres=gpu:4", "State=CLOUD".
    options: str = ""
    #: Without a slurmd the nodes are down, unless `options` gives another state.
    slurmd: bool = True

    @property
    def names(self) -> list[str]:
        return [f"{self.name}{index + 1}" for index in range(self.count)]


@dataclass(frozen=True)
class Config:
    plugin: str = FAIRWAY
    name: str = CLUSTER_NAME
    #: slurm.conf settings, over DEFAULT_SETTINGS and spelt alike. None removes one.
    settings: Mapping[str, object] = field(default_factory=dict)
    nodes: Sequence[Nodes] = (Nodes(),)
    #: What follows "PartitionName=".
    partitions: Sequence[str] = ("batch Nodes=ALL Default=YES",)
    #: Loaded, with its usage, before slurmctld first starts.
    tree: Tree = Tree()
    #: The made-up users; by default, the tree's. nss_wrapper is slow with tens of thousands.
    logins: Optional[Sequence[str]] = None
    #: Unix group to its members.
    groups: Mapping[str, Sequence[str]] = field(default_factory=dict)
    #: More files beside slurm.conf, by name: fairway.conf, gres.conf.
    files: Mapping[str, str] = field(default_factory=dict)
    slurmdbd: bool = True
    #: The port of another cluster's slurmdbd, to use in place of one of its own.
    slurmdbd_port: Optional[int] = None
    #: False leaves every node without one, so that jobs stay pending.
    slurmd: bool = True
    #: Names a backup controller in slurm.conf. Cluster.start_backup() starts it.
    backup: bool = False
    #: Cuts stock's sleep between cycles from a minute to a fifth of a second.
    hurry_stock: bool = False
    #: Gives slurmctld a false clock (see Clock) that runs at this speed. Lockstep sets 0.
    clock_speed: Optional[float] = None
    #: Seconds since 1970 at which a false clock starts.
    clock_start: Optional[float] = None
    timezone: str = "UTC"
    #: More libraries to preload into slurmctld, and more variables for it.
    preload: Sequence[Path] = ()
    controller_env: Mapping[str, str] = field(default_factory=dict)
    #: Takes the plugin from FAIRWAY_SANITIZED_BUILD.
    sanitized: bool = False
    #: A folder written by Cluster.save(). Its state and database are used; `tree` is not loaded.
    saved: Optional[Path] = None
    #: Lets the daemons outlive this process, if close() is not called.
    keep: bool = False
