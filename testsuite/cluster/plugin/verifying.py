# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs `fairway verify` on a cluster, and on altered snapshots of it."""

import copy
import json
from typing import Any, Callable

from harness import Cluster

Row = dict[str, Any]


def verified(cluster: Cluster, *arguments: object, **options: Any) -> Row:
    """The report of a run that has to pass."""
    result = cluster.fairway("verify", "--json", *arguments, check=False, **options)
    report: Row = json.loads(result.stdout)
    unexplained = [each for each in report["differences"] if each["cause"] is None]
    assert unexplained == [], unexplained
    assert result.returncode == 0
    return report


def causes(report: Row) -> set[str]:
    return {each["cause"] for each in report["differences"]}


def assert_alterations_are_caught(cluster: Cluster) -> None:
    saved = json.loads(cluster.fairway("snapshot").stdout)

    def unexplained(table: str, at: int, alter: Callable[[Row], None]) -> list[Row]:
        snapshot = copy.deepcopy(saved)
        alter(snapshot[table][at])
        result = cluster.fairway("verify", "--json", "--from", "-", stdin=json.dumps(snapshot),
                                 check=False)
        assert result.returncode == 1
        return [each for each in json.loads(result.stdout)["differences"] if not each["cause"]]

    def shift(points: int, term: str = "", keeps_terms: bool = True) -> Callable[[Row], None]:
        def alter(job: Row) -> None:
            job["priority"] += points
            for place in job["placements"]:
                place["priority"] += points
                if term:
                    place["terms"][term] = place["terms"].get(term, 0) + points
                if not keeps_terms:
                    del place["terms"]
        return alter

    plain = [
        at for at, job in enumerate(saved["jobs"])
        if job.get("priority", 0) > 5000 and not job.get("array_id") and not job.get("het_id")
        and job.get("placements") and job["placements"][0].get("terms", {}).get("size")
    ]
    assert len(plain) > 20
    changes = [shift(1), shift(-1), shift(4, keeps_terms=False), shift(3, "age"),
               shift(2, "fair_share"), shift(1, "qos"), shift(-1, "size")]
    for at, alter in zip(plain[::3], changes):
        found = unexplained("jobs", at, alter)
        assert str(saved["jobs"][at]["id"]) in {each.get("job") for each in found}

    at, row = next((at, row) for at, row in enumerate(saved["associations"])
                   if row.get("is_user") and row.get("parent") and row.get("usage", 0) > 1e6)
    figure = "fair_share" if row["reported"].get("fair_share") else "effective_usage"

    def scale(association: Row) -> None:
        association["reported"][figure] *= 0.9999

    assert row["user"] in {each["user"] for each in unexplained("associations", at, scale)}
