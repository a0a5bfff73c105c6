# SPDX-License-Identifier: GPL-2.0-or-later
"""Traces with more columns, lists of sacctmgr and snapshots, for the tests of `simulate`."""

import json
from typing import Any, Iterable

from simulation import HOUR, ORIGIN, Simulator

Row = dict[str, Any]

ACCOUNTS = (
    "Cluster - 'orion'\nParent - 'root'\nAccount - 'lab'\nAccount - 'shop'\n"
    "Parent - 'lab'\nUser - 'ana'\nUser - 'ben'\nParent - 'shop'\nUser - 'cy'\n"
)
DATABASE = "ClusterName=orion\nAccountingStorageType=accounting_storage/slurmdbd\n"


def trace(*rows: Row) -> str:
    """Each row has the cells in which it differs from an hour of ana's on four CPUs."""
    usual: Row = {"User": "ana", "Account": "lab", "Submit": ORIGIN, "ElapsedRaw": HOUR,
                  "TimelimitRaw": 60, "AllocTRES": "cpu=4,node=1", "State": "COMPLETED"}
    columns = list(dict.fromkeys(["JobID", *usual, *(key for row in rows for key in row)]))
    cells = [{"JobID": number, **usual, **row} for number, row in enumerate(rows, 1)]
    lines = [columns, *([str(row.get(column, "")) for column in columns] for row in cells)]
    return "".join("|".join(line) + "\n" for line in lines)


def events(*rows: tuple[str, int, object, str]) -> str:
    """Node, start and end in seconds from ORIGIN, and state. An end of None has not come."""
    return "Cluster|NodeName|TimeStart|TimeEnd|State|Reason|User\n" + "".join(
        f"orion|{node}|{ORIGIN + start}|{ORIGIN + end if isinstance(end, int) else 'Unknown'}|"
        f"{state}|broken|root(0)\n" for node, start, end, state in rows)


def reservation(name: str, start: int, end: int, **fields: str) -> str:
    """As scontrol shows it."""
    given = {"Nodes": "n1", "Flags": "", "Users": "root", "Licenses": "(null)", **fields}
    return (
        f"ReservationName={name} StartTime={ORIGIN + start} EndTime={ORIGIN + end} Duration=1\n"
        f"   Nodes={given['Nodes']} NodeCnt=1 CoreCnt=4 Features=(null) PartitionName=(null) "
        f"Flags={given['Flags']}\n   TRES=cpu=4\n   Users={given['Users']} Groups=(null) "
        f"Accounts=(null) Licenses={given['Licenses']} State=INACTIVE BurstBuffer=(null)\n"
        "   MaxStartDelay=(null)\n\n")


class Site:
    """A snapshot of ORIGIN, made from a slurm.conf and a dump, to which a test adds the rest."""

    def __init__(self, simulate: Simulator, conf: str, accounts: str = ACCOUNTS) -> None:
        self.simulate = simulate
        made = simulate.program("snapshot", "--from", simulate.write("site.cfg", accounts),
                                "--config", simulate.write("site.conf", conf))
        self.data: Row = json.loads(made.stdout)
        self.data.update(taken=ORIGIN, has_jobs=True, has_usage=True, has_all_limits=True,
                         has_preempt_modes=True, unseen=[], reservations=[])

    def association(self, name: str) -> Row:
        """Of a user or an account."""
        return next(row for row in self.data["associations"]
                    if row.get("user", row["account"]) == name)

    def add_job(self, user: str, limit: int = HOUR, cpus: int = 4, **more: object) -> Row:
        """One that is pending in the first partition."""
        owner = self.association(user)
        tres = [cpus, 0, 0, 1] + [0] * (len(self.data.get("tres", "x" * 5)) - 4)
        self.data["jobs"].append({
            "id": 9001 + len(self.data["jobs"]), "user": user, "account": owner["account"],
            "association": self.data["associations"].index(owner), "partition": 0, "cpus": cpus,
            "tres": tres, "submit": ORIGIN - 60, "eligible": ORIGIN - 60, "accrue": ORIGIN - 60,
            "time_limit": limit, "priority": 1, "placements": [{"partition": 0, "priority": 1}],
            **more})
        return dict(self.data["jobs"][-1])

    def add_running(self, user: str, left: int, node: str = "n1") -> None:
        """One that has run for an hour on all of a node."""
        job = self.add_job(user, HOUR + left, state="running", start=ORIGIN - HOUR,
                           end=ORIGIN + left, node_list=node, placements=[],
                           submit=ORIGIN - HOUR, eligible=ORIGIN - HOUR)
        next(row for row in self.data["nodes"] if row["name"] == node)["allocated"] = job["tres"]

    def use(self, usage: int, names: Iterable[str]) -> None:
        for name in names:
            self.association(name)["usage"] = usage

    def save(self, name: str = "site.json") -> str:
        self.simulate.write(name, json.dumps(self.data))
        return name

    def runs(self, *options: object) -> list[Row]:
        done = self.simulate.program("simulate", "--from", self.save(), *options, "--json",
                                     cwd=self.simulate.folder)
        return list(json.loads(done.stdout)["runs"])

    def starts(self, *options: object) -> dict[str, int]:
        """By job id, in seconds from ORIGIN."""
        self.runs(*options, "--jobs-out=jobs.csv")
        rows = (self.simulate.folder / "jobs.csv").read_text().splitlines()[1:]
        return {cells[0]: int(cells[4]) - ORIGIN for cells in (row.split(",") for row in rows)}
