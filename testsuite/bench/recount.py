# SPDX-License-Identifier: GPL-2.0-or-later
"""`fairway recount` of a million jobs, against sacct's printing of them."""

import json
import os
import time
from dataclasses import dataclass
from typing import Iterator

from harness import CLUSTER_NAME, FAIRWAY, Cluster
from job_table import insert_runs

from .commands import AS_ON_A_SITE, timed_run
from .result import Result, times_as_much
from .states import Bench, State
from .watch import process_cpu

_DAYS = 90
#: What a recount needs of a job, and nothing else.
_PEER = (
    "sacct --allusers --allocations --duplicates --noheader --noconvert --parsable2 "
    f"--starttime=now-{_DAYS + 1}days "
    "--format=JobIDRaw,AssocID,Account,Partition,QOS,Submit,Start,End,State,AllocTRES,"
    "SystemComment"
).split()


@dataclass(frozen=True)
class _Cost:
    seconds: float
    #: Of the command, all that it starts, slurmdbd and MariaDB.
    cpu: float
    #: Of the largest process.
    megabytes: float
    output: bytes


def _measure(cluster: Cluster, *command: object) -> _Cost:
    def cpu() -> float:
        children = os.times()
        daemons = (cluster.slurmdbd.pid, cluster.services.mariadbd.pid)
        return children.children_user + children.children_system + sum(map(process_cpu, daemons))

    before = cpu()
    run = timed_run(cluster, 1, *AS_ON_A_SITE, "FAIRWAY_TIMEOUT=600", *command)
    return _Cost(run.seconds, cpu() - before, run.megabytes, run.output)


def _add_history(cluster: Cluster, jobs: int) -> None:
    """Evenly over the days and the users, with 1 to 64 CPUs for up to four hours."""
    end = f"({int(time.time()) - _DAYS * 86400} + seq * {_DAYS * 86400} DIV {jobs + 1})"
    cpus = "1 + seq * 7 % 64"
    table = f"{CLUSTER_NAME}_assoc_table"
    ((first, last),) = cluster.services.sql(
        f"SELECT MIN(id_assoc), MAX(id_assoc) FROM {cluster.database}.{table} WHERE user LIKE 'u%'"
    )
    insert_runs(cluster, {
        "id_job": "seq", "time_start": f"{end} - 1 - seq * 7919 % 14400", "time_end": end,
        "`partition`": "'a'",
        "tres_alloc": f"CONCAT('1=', {cpus}, ',2=', 2048 * ({cpus}), ',4=1,5=', {cpus})",
    }, f"seq_1_to_{jobs} STRAIGHT_JOIN {table} a "
       f"ON a.id_assoc = {first} + seq * 31 % {int(last) - int(first) + 1}")


def run(bench: Bench) -> Iterator[Result]:
    jobs = bench.size(1000000)
    with Cluster(bench.config(State(bench.size(10000)), FAIRWAY)) as cluster:
        _add_history(cluster, jobs)
        ours = _measure(cluster, cluster.site.build.program, "recount", "--apply", "--json")
        peer = _measure(cluster, *_PEER)
    if not json.loads(ours.output)["runs"] == peer.output.count(b"\n") == jobs:
        raise AssertionError("the recount or sacct has not seen every job")
    label = f"fairway recount --apply, {jobs:,} jobs, against sacct"
    yield times_as_much(label, ours.seconds, peer.seconds, 1, "s")
    yield times_as_much("  CPU, with that of slurmdbd and MariaDB", ours.cpu, peer.cpu, None, "s")
    detail = f"sacct alone {peer.megabytes:,.0f} MB"
    yield Result("  its largest process", ours.megabytes, 500, "MB", False, detail)
