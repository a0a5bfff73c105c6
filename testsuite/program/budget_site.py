# SPDX-License-Identifier: GPL-2.0-or-later
"""A site with budgets at every level, for the tests of `budget` and `usage`."""

from typing import Any, Callable, Optional

from harness import Result
from snapshots import NOW, Asker, Row, snapshot

TRES = ["cpu", "mem", "energy", "node", "billing", "gres/gpu"]
SCIENCE, LAB, ANA, BEN, ART, ANA_IN_ART = range(1, 7)
NORMAL, GRANT, GPU_HOURS, OTHERS = range(4)


def amounts(cpu: int = 0, gpu: int = 0) -> list[int]:
    return [cpu, 0, 0, 0, cpu, gpu]


def budget(limit: int, spent: int = 0, held: int = 0, cpus: int = 0) -> Row:
    """The members of an association with GrpTRESMins for CPUs."""
    used = {"tres_mins": amounts(spent), "tres_run_mins": amounts(held), "tres": amounts(cpus)}
    return {"limits": {"grp_tres_mins": {"cpu": limit}}, "used": used}


def running(number: int, cpus: int, qos: int = NORMAL) -> Row:
    return {"id": number, "user": "ana", "account": "lab", "association": ANA, "partition": 0,
            "qos": qos, "state": "running", "start": NOW, "cpus": cpus, "time_limit": 3600,
            "tres": amounts(cpus), "billing": cpus}


def budget_site(
    program: Callable[..., Result], settings: Optional[Row] = None, enforce: str = "safe",
    private: str = "none", rows: Optional[dict[int, Row]] = None,
    qos_rows: Optional[dict[int, Row]] = None, **parts: Any,
) -> Asker:
    """science has lab, with ana and ben; ana is in art too. Only ana in lab may use `grant`, and
    only lab may use partition gpu, whose QOS is `gpu-hours`. Nobody may use `others`."""
    def user(name: str, account: str, parent: int, *qos: str) -> Row:
        return {"account": account, "user": name, "is_user": True, "parent": parent,
                "access": {"qos": ["normal", *qos], "is_default": account == "lab"}}

    tree: list[Row] = [
        {"account": "root"}, {"account": "science", "parent": 0},
        {"account": "lab", "parent": SCIENCE}, user("ana", "lab", LAB, "grant"),
        user("ben", "lab", LAB), {"account": "art", "parent": 0}, user("ana", "art", ART),
    ]
    names = ["normal", "grant", "gpu-hours", "others"]
    config = {"AccountingStorageEnforce": enforce, "PrivateData": private,
              "AccountingStorageType": "accounting_storage/slurmdbd"}
    associations: list[Row] = [dict(row, id=at + 1) for at, row in enumerate(tree)]
    qos: list[Row] = [{"name": name} for name in names]
    for table, changes in ((associations, rows or {}), (qos, qos_rows or {})):
        for at, change in changes.items():
            table[at].update(change)
    members = {
        "tres": TRES, "has_all_limits": True, "caller": "ana", "cluster": "test",
        "associations": associations, "qos": qos,
        "partitions": [{"name": "batch", "is_default": True, "rules": {}},
                       {"name": "gpu", "qos": GPU_HOURS, "rules": {"allow_accounts": ["lab"]}}],
        "config": [{"key": key, "value": value} for key, value in config.items()], **parts,
    }
    return Asker(program, snapshot(None, {"half_life": 0, **(settings or {})}, **members))
