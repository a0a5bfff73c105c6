# SPDX-License-Identifier: GPL-2.0-or-later
"""A private Slurm cluster for tests, benchmarks and the demo.

Real munged, mariadbd, slurmdbd, slurmctld and slurmd run from temporary folders, on free loopback
ports, with made-up users. Nothing of the machine's own Slurm or user list is read or changed.

    tree = Tree([Account("lab", shares=10)], [User("ana", "lab", usage=500)])
    config = Config(plugin=FAIRWAY, tree=tree, settings={"PriorityWeightAge": 1000})
    with Cluster(config) as cluster:
        job = cluster.submit("--cpus-per-task=4", user="ana")
        cluster.wait_state(job, "RUNNING")
        cluster.cycle()
        print(cluster.fairway("share", "-a", user="ana").stdout)
        print(cluster.shares()["lab", "ana"]["FairShare"])

Tests get clusters from the fixtures in conftest.py, which share one MariaDB and one munged.

What to start (config.py, tree.py, reference.py)
    Config: plugin (STOCK, FAIRWAY, ALIAS), settings, nodes, partitions, tree, extra files, with or
    without slurmdbd and slurmd, a backup controller, a false clock, LD_PRELOAD, a saved state.
    reference_tree() is the published startrek and hogwarts table; small_tree() is those two alone.

Commands and readings (client.py)
    run, fairway, sacctmgr, scontrol, submit, allocate, cancel, wait_state, wait_accruing
    shares, sprio, jobs, queue, job, association_usage, qos_usage

Life cycle (cluster.py)
    start, close, stop_controller, kill_controller, start_controller, restart, reconfigure,
    swap_plugin, cycle, wait_cycle, seed_usage, load_tree, add_logins, save, log, and the daemons
    themselves: controller, backup, slurmdbd. cluster.clock steps the controller's time.
    copy_state and rewind start both plugins from one state; crash_while_saving tears a save.
    start_backup and take_over fail over; start_controller hands back. hail_nodes saves seconds
    after a restart. mounts.py gives a state folder that is full or read-only.
    Config(keep=True) outlives this process; stop_kept(folder) ends it.

When jobs start (schedulers.py, lockstep.py)
    Schedulers keeps slurmctld from starting any job, except in the passes that a test asks for.
    Lockstep stops its clock, and lets its own timers act at each step that a test takes.

Where Fairway comes from (build.py)
    FAIRWAY_BUILD            a build folder; by default build/ of the checkout
    FAIRWAY_SANITIZED_BUILD  a build with ASan or TSan, for Config(sanitized=True)
    FAIRWAY_PROGRAM          an installed program, in place of the build's
    FAIRWAY_PLUGIN_DIR       the folder of an installed priority_fairway.so
    FAIRWAY_MULTIFACTOR_DIR  the folder of the same, installed as priority_multifactor.so

Where Slurm comes from (prefix.py)
    SLURM_PREFIX             where it is installed; by default, the Slurm whose sinfo is on PATH

Loading a tree and acting as a made-up user need root.
"""

from .build import Build, slurm_release
from .clock import Clock
from .cluster import Cluster, stop_kept
from .config import ALIAS, CLUSTER_NAME, FAIRWAY, STOCK, Config, Nodes
from .lockstep import Lockstep
from .process import CommandError, Result, run, wait_until
from .readings import Job, Usage
from .reference import REFERENCE_TABLE, reference_tree, small_tree
from .schedulers import Schedulers
from .services import Services
from .tree import PARENT, Account, Tree, User

__all__ = [
    "ALIAS", "CLUSTER_NAME", "FAIRWAY", "PARENT", "REFERENCE_TABLE", "STOCK", "Account", "Build",
    "Clock", "Cluster", "CommandError", "Config", "Job", "Lockstep", "Nodes", "Result",
    "Schedulers", "Services", "Tree", "Usage", "User", "reference_tree", "run", "slurm_release",
    "small_tree", "stop_kept", "wait_until",
]
