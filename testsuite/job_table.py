# SPDX-License-Identifier: GPL-2.0-or-later
"""slurmdbd's records of jobs: read through sacct, and written straight into MariaDB."""

from dataclasses import dataclass
from typing import Mapping

from harness import CLUSTER_NAME, Cluster, wait_until

#: Slurm's numbers for the states.
RUNNING, COMPLETED, NODE_FAIL = 1, 3, 7


@dataclass(frozen=True)
class Record:
    label: str
    state: str
    start: int
    #: 0 while it runs.
    end: int
    comment: str


def records(cluster: Cluster, job: object) -> list[Record]:
    """The runs of a job, oldest first. That of a new size begins at its Submit."""
    text = cluster.run(
        "sacct", "-a", "-X", "-D", "-n", "-P", f"--jobs={job}", "--endtime=now+1days",
        "--format=Partition,AllocTRES,JobID,State,Submit,Start,End,SystemComment",
        env={"SLURM_TIME_FORMAT": "%s"},
    ).stdout
    rows = (line.split("|", 7) for line in text.splitlines())
    return [
        Record(label, state.split()[0], max(int(start), int(submit)),
               int(end) if end.isdigit() else 0, comment)
        for partition, tres, label, state, submit, start, end, comment in rows
        if partition and "cpu=" in tres and start.isdigit()
    ]


def ended_runs(cluster: Cluster, job: object, count: int = 1) -> list[Record]:
    """Waits until slurmdbd knows of that many."""
    def ended() -> list[Record]:
        runs = [run for run in records(cluster, job) if run.end]
        return runs if len(runs) >= count else []

    return wait_until(ended, f"the records of job {job}")


def job_table(cluster: Cluster) -> str:
    return f"{cluster.database}.{CLUSTER_NAME}_job_table"


def insert_runs(cluster: Cluster, columns: Mapping[str, object], source: str) -> None:
    """`columns` are SQL expressions over `source`, in which `a` is a row of the associations.

    They must give id_job, time_start, time_end and tres_alloc.
    """
    row = {
        "job_db_inx": f"(1 << 40) + 1000 * ({columns['id_job']})", "id_assoc": "a.id_assoc",
        "account": "a.acct", "id_qos": 1, "`partition`": "'batch'", "job_name": "'made-up'",
        "state": COMPLETED, "timelimit": 1440, "nodelist": "'node1'", "nodes_alloc": 1,
        "id_array_task": 0xfffffffe, "het_job_offset": 0xfffffffe,
        "time_submit": columns["time_start"], "time_eligible": columns["time_start"], **columns,
    }
    cluster.services.sql(
        f"USE {cluster.database}; SET sql_mode = ''; INSERT INTO {job_table(cluster)} "
        f"({','.join(row)}) SELECT {','.join(map(str, row.values()))} FROM {source}"
    )


def insert_run(
    cluster: Cluster, job: int, user: str, cpus: int, start: int, end: int, **more: object
) -> None:
    """A run of the past, in the user's one association."""
    columns = {
        "id_job": job, "id_user": cluster.site.logins.uid(user), "time_start": start,
        "time_end": end, "tres_alloc": f"'1={cpus},4=1,5={cpus}'", **more,
    }
    insert_runs(cluster, columns, f"{CLUSTER_NAME}_assoc_table a WHERE a.user = '{user}'")


def restart_slurmdbd(cluster: Cluster, *lines: str) -> None:
    """With the usual settings, and these."""
    cluster.slurmdbd.stop()
    cluster.site.write_slurmdbd_conf(cluster.database)
    with open(cluster.folder / "slurmdbd.conf", "a") as settings:
        settings.writelines(f"{line}\n" for line in lines)
    cluster.start_slurmdbd()
