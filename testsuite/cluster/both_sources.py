# SPDX-License-Identifier: GPL-2.0-or-later
"""Compares what the client module and Slurm's commands make of one cluster."""

import json
import math
import re
from typing import Any, Callable, Mapping, Optional, Sequence

from harness import Cluster, slurm_release, wait_until

Json = dict[str, Any]

MODULE = {"FAIRWAY_SOURCE": "module"}
COMMANDS = {"FAIRWAY_SOURCE": "commands"}

#: How far the commands' rounding can move a figure, by the end of its path.
_ROUNDING = {
    r"\.reported\.\w+": 1e-6, r"\.usage": 0.01, r"\.wall": 1, r"\.terms\b.*": 0.01,
}


def differences(left: Any, right: Any, path: str, near: Callable[[str], float]) -> list[str]:
    """A line for each place where two JSON values differ by more than near(path)."""
    if isinstance(left, dict) and isinstance(right, dict):
        return [line for key in sorted({*left, *right})
                for line in differences(left.get(key), right.get(key), f"{path}.{key}", near)]
    if isinstance(left, list) and isinstance(right, list) and len(left) == len(right):
        return [line for at, pair in enumerate(zip(left, right))
                for line in differences(*pair, f"{path}[{at}]", near)]
    # A snapshot leaves out a figure of 0.
    are_numbers = {type(left), type(right)} <= {int, float, type(None)}
    if left == right or (are_numbers and math.isclose(left or 0, right or 0, abs_tol=near(path))):
        return []
    return [f"{path}: {left!r} through the module, {right!r} through the commands"]


def snapshots(
    cluster: Cluster, user: Optional[str] = None, options: Sequence[str] = (),
    env: Optional[Mapping[str, str]] = None,
) -> tuple[Json, Json]:
    """The module's and the commands', of a moment in which nothing changed."""
    def take(source: Mapping[str, str]) -> Json:
        done = cluster.fairway("snapshot", *options, user=user, env={**source, **(env or {})})
        return dict(json.loads(done.stdout))

    def steady() -> Optional[tuple[Json, Json]]:
        before, commands, after = take(MODULE), take(COMMANDS), take(MODULE)
        assert before["taken"] <= commands["taken"] <= after["taken"]
        for each in (before, commands, after):
            _move_on(each, after["taken"])
        return (after, commands) if before == after else None

    return wait_until(steady, "the cluster to stand still")


def _move_on(snapshot: Json, now: int) -> None:
    """The controller gives the present for a start that is overdue, and its timers run on."""
    snapshot["taken"] = now
    for timer in ("counted_jobs", "backfilled"):
        if timer in snapshot.get("timers", {}):
            snapshot["timers"][timer] = now
    for job in snapshot.get("jobs", []):
        if "expected_start" in job:
            job["expected_start"] = max(job["expected_start"], now + 1)


def assert_same_snapshot(module: Json, commands: Json, whole_points: bool = False) -> None:
    """With `whole_points`, the TRES terms are as rough as sprio prints them."""
    def near(path: str) -> float:
        if whole_points and ".terms" in path:
            return 1
        return next((gap for end, gap in _ROUNDING.items() if re.search(f"{end}$", path)), 0)

    lines = differences(_told_by_both(module), _told_by_both(commands), "", near)
    assert not lines, "\n".join(lines)


def _told_by_both(snapshot: Json) -> Json:
    """Without what doc/sources.md says that the commands do not print."""
    snapshot = json.loads(json.dumps(snapshot))
    snapshot.pop("shows_fairway", None)
    snapshot.setdefault("unseen", [])
    snapshot["config"] = {each["key"]: each["value"] for each in snapshot["config"]}
    snapshot["config"].pop("BOOT_TIME", None)
    for association in snapshot.get("associations", []):
        if association.get("shares") == 2**31 - 1:
            association.get("reported", {}).pop("level_fs", None)
    for job in snapshot.get("jobs", []):
        shape = job.get("shape", {})
        if job.get("state") == "running":
            for member in ("min_nodes", "cpus", "tasks"):
                shape.pop(member, None)
        if slurm_release() >= (26, 5) and shape.get("sharing") == "oversubscribe":
            rules = snapshot["partitions"][job["partition"]].get("rules")
            if rules is None or rules.get("forces_sharing"):
                del shape["sharing"]
        by_default = shape.get("min_nodes", 1) * shape.get("tasks_per_node", 1)
        if shape.get("tasks") == by_default:
            del shape["tasks"]
    return snapshot


def assert_same_report(cluster: Cluster, pair: Sequence[Json], *words: object) -> None:
    """Of one report, as JSON, on each of a pair of snapshots."""
    module, commands = (
        json.loads(cluster.fairway(*words, "--json", "--from", "-", stdin=json.dumps(each),
                                   check=False).stdout)
        for each in pair
    )
    lines = differences(module, commands, " ".join(map(str, words)), near=lambda path: 0.01)
    assert not lines, "\n".join(lines)


def assert_same_answers(cluster: Cluster) -> int:
    """The snapshots, `queue`, and `why` of each pending job. Returns how many there were."""
    module, commands = pair = snapshots(cluster)
    assert_same_snapshot(module, commands)
    pending = []
    for job, other in zip(module["jobs"], commands["jobs"]):
        if "placements" in job:
            pending.append(job["id"])
            # No command tells --ntasks=1 from the default, and a suggestion may name it.
            other["shape"]["tasks"] = job["shape"].get("tasks", 0)
    assert_same_report(cluster, pair, "queue")
    for job in pending:
        assert_same_report(cluster, pair, "why", job)
    return len(pending)
