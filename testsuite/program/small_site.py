# SPDX-License-Identifier: GPL-2.0-or-later
"""A site of three nodes and two people, for the tests of who is ahead and when a job starts."""

from typing import Any, Callable, Optional, Sequence

from harness import Account, Result, Tree, User
from snapshots import NOW, Asker, Row, associations, pending, snapshot

HOUR = 3600
ANA, BEN = 4, 5
CPU, GPU, ALL = 0, 1, 2


def tres(cpus: int, memory: int = 1000, gpus: int = 0) -> list[int]:
    return [cpus, memory, 0, 1, cpus, gpus]


def job(
    number: int, cpus: int = 8, minutes: int = 60, memory: int = 1000, gpus: int = 0, **more: Any
) -> Row:
    """One of ana's, on one node. A lower number has a higher priority."""
    shape = {"max_nodes": 1, "cpus": cpus, "cpus_per_task": cpus, "cpus_per_node": cpus,
             "memory": {"mb": memory}, "gres": [{"name": "gpu", "count": gpus}] if gpus else []}
    members: Row = {
        "priority": 10**5 - number, "association": ANA, "account": "art", "cpus": cpus,
        "time_limit": 60 * minutes, "tres": tres(cpus, memory, gpus), "shape": shape, **more,
    }
    return pending(number, **members)


def running(number: int, node: str = "c1", **more: Any) -> Row:
    members: Row = {"state": "running", "start": NOW, "node_list": node, **more}
    row = job(number, **members)
    return {"billing": row["cpus"], **row, "placements": []}


def array(tasks: str, number: int = 100, **more: Any) -> Row:
    return job(number, array_id=number, array_tasks=tasks, **more)


def task(number: int, node: str = "c1", **more: Any) -> Row:
    return running(1000 + number, node, array_id=100, array_tasks=str(number), **more)


def bens(number: int, **more: Any) -> Row:
    return job(number, user="ben", account="bio", association=BEN, **more)


def small_site(
    program: Callable[..., Result], *jobs: Row, drained: Sequence[str] = (),
    usage: tuple[int, int] = (0, 0), limits: Optional[Row] = None, weights: Optional[Row] = None,
    settings: Optional[Row] = None, **parts: object,
) -> Asker:
    """c1 and c2 have 8 CPUs, and g1 has 8 CPUs and 2 GPUs. Partition `all` has the three."""
    nodes: list[Row] = [{"name": name, "tres": tres(8, 64000), "partitions": [CPU, ALL]}
                        for name in ("c1", "c2")]
    nodes.append({"name": "g1", "tres": tres(8, 64000, 2), "partitions": [GPU, ALL],
                  "gres": [{"name": "gpu", "count": 2}]})
    for node in nodes:
        node["state"] = "drained" if node["name"] in drained else "up"
        if held := [row["tres"] for row in jobs if row.get("node_list") == node["name"]]:
            node["allocated"] = [sum(column) for column in zip(*held)]
            for gres in node.get("gres", []):
                gres["allocated"] = node["allocated"][-1]
    tree = Tree([Account("art"), Account("bio")],
                [User("ana", "art", usage=usage[0]), User("ben", "bio", usage=usage[1])])
    members = {
        "tres": ["cpu", "mem", "energy", "node", "billing", "gres/gpu"], "jobs": jobs,
        "associations": associations(tree), "nodes": nodes, "reservations": [], "licences": [],
        "partitions": [{"name": name, "rules": {}} for name in ("cpu", "gpu", "all")],
        "qos": [{"name": "normal", "limits": limits or {}}], "has_all_limits": True,
        "queue_rules": {"shared_nodes": [[ALL], [ALL], [CPU, GPU]]},
        "config": [{"key": key, "value": value} for key, value in {
            "AccountingStorageEnforce": "limits", "SelectType": "select/cons_tres",
            "SelectTypeParameters": "CR_CPU_MEMORY",
            "AccountingStorageType": "accounting_storage/slurmdbd",
        }.items()],
        **parts,
    }
    known = {key: value for key, value in members.items() if value is not None}
    return Asker(program, snapshot(weights, settings, **known))


BUSY = [running(900, "c1"), running(901, "c2"), running(902, "g1")]
