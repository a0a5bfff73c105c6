# SPDX-License-Identifier: GPL-2.0-or-later
"""What an administrator does about an obstacle, knowing only the names in `why --json`."""

import re
from typing import Callable

from help_desk.desk import Json, first_id
from help_desk.random_sites import Site
from random_limits import KINDS, SHORT


def remove(site: Site, obstacle: Json) -> None:
    """Fails if the obstacle names something that is not so, such as a holder that has ended."""
    _REMOVALS[obstacle["kind"]](site, obstacle)


def remove_all_that_passes(site: Site, label: str) -> None:
    """Leaves an idle, healthy site, with only this job and those that it depends on."""
    needed = {first_id(label)}
    for row in reversed(site.jobs("PENDING")):
        if first_id(row.label) in needed:
            needed |= set(re.findall(r":(\d+)", row.dependency))
    kept = [row for row in site.jobs("PENDING") if first_id(row.label) in needed]
    site.end([row.label for row in site.jobs() if row not in kept])
    # Slurm gives a hold or a dependency as the reason even if the job is also set for later.
    deferred = [row for row in kept if re.match("JobHeld|Dependency|BeginTime", row.reason)]
    for job in dict.fromkeys(first_id(row.label) for row in deferred):
        site.scontrol(f"release {job}")
        site.scontrol(f"update JobId={job} StartTime=now")
    text = site.desk.run(
        "sinfo", "--noheader", "--Node", f"--nodes={','.join(site.nodes)}", "--format=%N %E %R %a"
    ).stdout
    rows = [line.split() for line in text.splitlines()]
    if out := sorted({node for node, reason, _, _ in rows if reason != "none"}):
        site.scontrol(f"update NodeName={','.join(out)} State=RESUME")
    for partition in sorted({name for _, _, name, state in rows if state != "up"}):
        site.scontrol(f"update PartitionName={partition} State=UP")


def remove_reservations(site: Site) -> None:
    """Those that a job asks for begin now."""
    used = {row.reservation for row in site.jobs()}
    for name in sorted(set(site.reservations) - used):
        _delete(site, name)
    for name in sorted(used - {""}):
        _begin(site, name)


def _delete(site: Site, reservation: str) -> None:
    site.scontrol(f"delete ReservationName={reservation}")
    del site.reservations[reservation]


def _begin(site: Site, reservation: str) -> bool:
    return site.scontrol(f"update ReservationName={reservation} StartTime=now", check=False)


def _tasks(label: str) -> str:
    """scontrol takes 7_[2-5], but not 7_[2-5%1]."""
    return re.sub(r"%\d+", "", label)


def _update(site: Site, obstacle: Json, words: str) -> None:
    """As its owner, since a size that an administrator sets is exempt from limits."""
    job = _tasks(obstacle["job"])
    owner = next(row.user for row in site.jobs() if first_id(row.label) == first_id(job))
    site.scontrol(f"update JobId={job} {words}", user=owner)


def _named_jobs(site: Site, obstacle: Json, state: str) -> list[str]:
    """An array's pending tasks may be named together, as 7_[2-5%1]."""
    found = []
    for name in obstacle["jobs"]:
        start = re.escape(name.split("[")[0]) + (r"\d+" if "[" in name else r"([_+]\d+)?")
        labels = [row.label for row in site.jobs(state) if re.fullmatch(start, row.label)]
        assert labels, f"{name} is not a {state} job of this site"
        found += labels
    assert found, "it names no job"
    return found


def _end_holders(site: Site, obstacle: Json) -> None:
    site.end(_named_jobs(site, obstacle, "RUNNING"))


def _dependency(site: Site, obstacle: Json) -> None:
    running = {row.label for row in site.jobs("RUNNING")}
    if not obstacle["never"] and obstacle["jobs"] and running >= set(obstacle["jobs"]):
        site.end(obstacle["jobs"])
    else:
        _update(site, obstacle, "Dependency=")


def _own_reservation(site: Site, obstacle: Json) -> None:
    if obstacle["never"] or not _begin(site, obstacle["reservation"]):
        _update(site, obstacle, "Reservation=")


def _window(site: Site, obstacle: Json) -> None:
    name = obstacle["reservation"]
    users = [row for row in site.jobs() if row.reservation == name]
    # The job that is being followed may use it itself, and depend on the one that it stops.
    for row in users:
        if row.dependency:
            _update(site, {"job": row.label}, "Reservation=")
    site.end([row.label for row in users if not row.dependency])
    site.desk.settle()
    _delete(site, name)


def _licence(site: Site, obstacle: Json) -> None:
    assert obstacle["licence"] == site.licence
    if obstacle.get("reservation"):
        _window(site, obstacle)
    else:
        _end_holders(site, obstacle)


def _limit(site: Site, obstacle: Json) -> None:
    limit = obstacle["limit"]
    first, *rest = limit["owner"].split()
    name = limit["name"]
    if first == "QOS":
        owner, name = f"qos {rest[0]}", SHORT.get(name, name)
    else:
        owner = f"account {rest[0]}" if first == "account" else f"user {first} account={rest[1]}"
        name = name if name not in KINDS else KINDS[name][0]
    site.sacctmgr(f"modify {owner} set {name}={limit['tres'] + '=' if limit['tres'] else ''}-1")


def _partition(site: Site, obstacle: Json) -> None:
    setting = obstacle["setting"]
    value = {
        "State": "UP", "MaxTime": "UNLIMITED", "MaxNodes": "UNLIMITED", "AllowQos": "ALL",
        "AllowAccounts": ",".join(site.accounts),
    }[setting]
    site.scontrol(f"update PartitionName={obstacle['partition']} {setting}={value}")


def _no_node_fits(site: Site, obstacle: Json) -> None:
    if change := {"mem": "MinMemoryNode=500", "features": "Features="}.get(obstacle["resource"]):
        _update(site, obstacle, change)
    else:
        # scontrol leaves a job's counts at odds with each other if it changes CPUs or GPUs.
        is_first_part = obstacle["job"].endswith("+0")
        site.move_nodes(obstacle["partition"],
                        site.nodes_without_gpus if is_first_part else site.nodes)
        if obstacle["resource"].startswith("gres/"):
            _update(site, obstacle, "ReqNodeList= ExcNodeList= Features=")


_REMOVALS: dict[str, Callable[[Site, Json], object]] = {
    "held": lambda site, obstacle: site.scontrol(f"release {_tasks(obstacle['job'])}"),
    "begin_time": lambda site, obstacle: _update(site, obstacle, "StartTime=now"),
    "dependency": _dependency,
    "array_throttle": lambda site, obstacle: site.scontrol(
        f"update JobId={first_id(obstacle['job'])} ArrayTaskThrottle=0"),
    "limit": _limit,
    "partition": _partition,
    "no_node_fits": _no_node_fits,
    "node_state": lambda site, obstacle: site.scontrol(
        f"update NodeName={','.join(obstacle['nodes'])} State=RESUME"),
    "reservation": _own_reservation,
    "window": _window,
    "licence": _licence,
    "resources": _end_holders,
    "unknown": _end_holders,
    "priority": lambda site, obstacle: site.scontrol(
        f"hold {','.join(_named_jobs(site, obstacle, 'PENDING'))}"),
}
