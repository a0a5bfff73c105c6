# SPDX-License-Identifier: GPL-2.0-or-later
"""Snapshots written by hand, for the tests of queue and why."""

import json
import math
from typing import Any, Callable, Optional, Union

from harness import Account, Result, Tree, User

Row = dict[str, Any]

NOW = 1_800_000_000
DAY = 86400


def associations(tree: Tree) -> list[Row]:
    """The rows of a harness Tree, with the user root that every cluster has."""
    rows: list[Row] = [
        {"account": "root", "usage": 0},
        {"account": "root", "user": "root", "is_user": True, "parent": 0,
         "shares": tree.root_shares},
    ]
    position = {"root": 0}

    def shares(each: Union[Account, User]) -> object:
        return 0x7fffffff if each.shares == "parent" else each.shares

    for account in tree.accounts:
        position[account.name] = len(rows)
        rows.append({"account": account.name, "parent": position[account.parent],
                     "shares": shares(account), "usage": 0})
    for user in tree.users:
        above: Optional[int] = position[user.account]
        rows.append({"account": user.account, "user": user.name, "is_user": True, "parent": above,
                     "shares": shares(user), "usage": user.usage})
        while above is not None:
            rows[above]["usage"] += user.usage
            above = rows[above].get("parent")
    return rows


def pending(
    number: int, priority: Optional[int] = None, terms: Optional[Row] = None, partition: int = 0,
    qos: int = 0, **more: object,
) -> Row:
    """A job that waits its turn. Its priority is by default the sum of its `terms`."""
    priority = math.floor(sum((terms or {}).values())) if priority is None else priority
    place = {"partition": partition, "qos": qos, "priority": priority, "terms": terms}
    return {"id": number, "user": "ana", "account": "lab", "priority": priority,
            "reason": "Priority", "partition": partition, "qos": qos, "submit": NOW - DAY,
            "placements": [place], **more}


def records(*lines: str) -> list[list[Row]]:
    """Lines of fairway.conf that have no quotes."""
    return [[dict(zip(("key", "value"), word.split("=", 1))) for word in line.split()]
            for line in lines]


def snapshot(weights: Optional[Row] = None, settings: Optional[Row] = None, **parts: object) -> str:
    return json.dumps({
        "schema": 1, "kind": "fairway snapshot", "taken": NOW, "has_jobs": True,
        "settings": {"weights": weights or {}, **(settings or {})},
        "capacity": {"nodes": 32, "cpus": 32 * 104},
        "partitions": [{"name": "batch"}], "qos": [{"name": "normal"}], **parts,
    })


class Asker:
    """Runs the program on the text of a source."""

    def __init__(self, program: Callable[..., Result], source: str) -> None:
        self.program, self.source = program, source

    def run(self, *arguments: object, **options: object) -> Result:
        return self.program(*arguments, "--from", "-", stdin=self.source, **options)

    def text(self, *arguments: object) -> str:
        return self.run(*arguments).stdout

    def json(self, *arguments: object) -> Any:
        return json.loads(self.text(*arguments, "--json"))

    def failure(self, *arguments: object, status: int = 1) -> str:
        result = self.run(*arguments, check=False)
        assert (result.returncode, result.stdout) == (status, "")
        return result.stderr
