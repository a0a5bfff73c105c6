# SPDX-License-Identifier: GPL-2.0-or-later
"""A small site with history, for the tests of what outlasts a crash.

Its cycles are ten minutes apart unless a test says otherwise, so that none comes to the rescue.
"""

import time
from typing import Callable, Mapping, Optional

from harness import Account, Cluster, Job, Nodes, Tree, User, wait_until

HISTORY = 1000000
TREE = Tree(
    [Account("science"), Account("lab", "science"), Account("arts")],
    [User("ana", "lab", usage=HISTORY), User("ben", "lab", usage=10), User("cem", "arts")],
    qos={"dear": "UsageFactor=1"},
)
OFTEN = {"PriorityParameters": "calc_period=1"}
NO_LIMITS = {"AccountingStorageEnforce": "qos"}


def partitions(weight: int = 1) -> list[str]:
    return [
        f"batch Nodes=ALL Default=YES TRESBillingWeights=CPU={weight}",
        "free Nodes=ALL TRESBillingWeights=CPU=0",
    ]


def start_site(
    make_cluster: Callable[..., Cluster], settings: Optional[Mapping[str, str]] = None,
    nodes: int = 1, **parts: object,
) -> Cluster:
    return make_cluster(
        tree=TREE, nodes=[Nodes(count=nodes, cpus=1000)], partitions=partitions(),
        logins=["ana", "ben", "cem", "dai"],
        settings={"PriorityParameters": "calc_period=600", **(settings or {})}, **parts,
    )


def raw(cluster: Cluster, account: str, user: str = "") -> float:
    return cluster.association_usage()[account, user].raw


def crash(cluster: Cluster, *options: str) -> None:
    cluster.kill_controller()
    cluster.start_controller(*options)


def wait_journal(cluster: Cluster) -> int:
    """Waits until the plugin has noted that it is alive, and returns a time that it has noted."""
    second = int(time.time()) + 1
    journal = cluster.state_dir / "priority_fairway_journal"
    wait_until(lambda: journal.stat().st_mtime > second + 0.05, "the journal")
    return second


def run(cluster: Cluster, options: str = "") -> int:
    """Runs 120 CPUs for at least a second, and returns their CPU-seconds."""
    cluster.hail_nodes()
    job = cluster.allocate("-c120 -t60", options, user="cem")
    cluster.clock.wait_past(cluster.job(job).start + 1)
    cluster.cancel(job)
    return 120 * (cluster.job(job).end - cluster.job(job).start)


def start_and_show(cluster: Cluster, seconds: int = 3) -> Job:
    """Returns a running job of 100 CPUs, once cycles have charged it for that long."""
    job = cluster.submit("-c100 -t60", user="cem")
    record = cluster.wait_state(job, "RUNNING")
    wait_until(lambda: cluster.last_cycle() >= record.start + seconds, "cycles")
    return record
