# SPDX-License-Identifier: GPL-2.0-or-later
"""slurmctld's two schedulers, run one pass at a time."""

import dataclasses
import fcntl
import re
import shutil

from .cluster import Cluster
from .config import Config, Nodes
from .process import wait_until
from .services import Services, public_folder

#: The threads' names, in the order of their sections in sdiag.
_THREADS = ("sched_agent", "bckfl")
#: Each is ready to run every second, and goes through the whole queue however slow the machine is.
_PARAMETERS = (
    "batch_sched_delay=0,sched_min_interval=0,sched_interval=1,default_queue_depth=100000,"
    "max_sched_time=30,build_queue_timeout=60000000,bf_interval=1,bf_max_time=600,bf_continue,"
    "bf_yield_interval=10000000,bf_max_job_test=100000,bf_window=43200"
)


def passes(cluster: Cluster) -> list[int]:
    """How many the main scheduler and backfill have made since midnight."""
    text = cluster.run("sdiag").stdout
    return [int(count) for count in re.findall(r"Total cycles: *(\d+)", text)]


class Schedulers:
    """After stop(), no batch job starts except in run(). `salloc` still gets what is free.

        with contextlib.closing(Schedulers(services)) as schedulers:
            cluster = make_cluster(schedulers.fitted(config))
            schedulers.stop(cluster)
            job = cluster.submit()
            schedulers.run()

    So a test sees a job before a scheduler has, and knows that one which is pending after run()
    was passed over. A slurmctld whose schedulers are stopped cannot be restarted or reconfigured.
    """

    def __init__(self, services: Services) -> None:
        self._library = services.library("scheduler_gate")
        self._folder = public_folder("fairway-gates-")
        self._gates = [(self._folder / name).open("w") for name in _THREADS]

    def fitted(self, config: Config) -> Config:
        """`config` with the gates, and the node and partition `spare` that stop() needs."""
        return dataclasses.replace(
            config,
            settings={**config.settings, "SchedulerType": "sched/backfill",
                      "SchedulerParameters": _PARAMETERS},
            nodes=[*config.nodes, Nodes("spare", cpus=1, options="State=DRAIN Reason=spare")],
            partitions=[*config.partitions, "spare Nodes=spare1 AllowAccounts=root"],
            preload=[*config.preload, self._library],
            controller_env={**config.controller_env, "SCHEDULER_GATES": str(self._folder)},
        )

    def stop(self, cluster: Cluster) -> None:
        self._cluster = cluster
        # Backfill counts no pass over an empty queue. salloc gets nothing at once while a job of
        # higher priority waits in any partition.
        self._waiting = cluster.submit("-p spare -t1 --nice=2000000000")
        for gate in self._gates:
            fcntl.flock(gate, fcntl.LOCK_EX)

    def run(self) -> None:
        """A whole pass of the main scheduler, and then one of backfill."""
        # Backfill runs only if something has changed since it last did.
        self._cluster.scontrol(f"update JobId={self._waiting} Comment=waiting")
        before = passes(self._cluster)
        for at, gate in enumerate(self._gates):
            fcntl.flock(gate, fcntl.LOCK_UN)
            wait_until(lambda: passes(self._cluster)[at] > before[at], f"a pass of {_THREADS[at]}")
            fcntl.flock(gate, fcntl.LOCK_EX)

    def close(self) -> None:
        for gate in self._gates:
            gate.close()
        shutil.rmtree(self._folder)
