# SPDX-License-Identifier: GPL-2.0-or-later
"""The output of Slurm's commands, as values."""

import re
from dataclasses import dataclass
from typing import Optional

Row = dict[str, str]

SQUEUE_FORMAT = "%A|%i|%u|%a|%P|%q|%T|%Q|%r|%V|%S|%e"

#: sprio's column to its format letter.
SPRIO_COLUMNS = {
    "job": "i", "partition": "r", "user": "u", "priority": "Y", "site": "S", "age": "A",
    "association": "B", "fairshare": "F", "size": "J", "partition_term": "P", "qos_term": "Q",
    "nice": "N", "tres": "T", "qos": "n",
}


@dataclass(frozen=True)
class Job:
    id: int
    #: As squeue prints it: "7", "7_[1-3]", "7+1".
    label: str
    user: str
    account: str
    partition: str
    qos: str
    state: str
    priority: int
    reason: str
    #: Seconds since 1970 on the controller's clock; 0 if unknown.
    submit: int
    start: int
    end: int

    @staticmethod
    def parse(line: str) -> "Job":
        cells = line.split("|")
        number, label, user, account, partition, qos, state, priority, reason, *rest = cells
        submit, start, end = (int(text) if text.isdigit() else 0 for text in rest)
        return Job(
            int(number), label, user, account, partition, qos, state, int(priority), reason,
            submit, start, end,
        )


@dataclass(frozen=True)
class Usage:
    """What slurmctld counts for one association or QOS."""

    #: Billing-seconds, to two decimals or more.
    raw: float
    wall_minutes: float
    #: By TRES name, cut to whole minutes.
    tres_minutes: dict[str, int]
    tres_run_minutes: dict[str, int]
    #: The whole record of `scontrol --oneliner show assoc_mgr`.
    text: str

    @staticmethod
    def parse(text: str) -> "Usage":
        return Usage(
            float(re.findall(r"UsageRaw[/\w]*=([^/\s]+)", text)[0]),
            float(re.findall(r"GrpWall=\w+\((\S+?)\)", text)[0]),
            used_tres(text, "GrpTRESMins"),
            used_tres(text, "GrpTRESRunMins"),
            text,
        )


def used_tres(text: str, limit: str) -> dict[str, int]:
    """The amounts in use, from the first `limit=cpu=N(4),mem=N(400)` of `text`."""
    entries = re.findall(rf"\b{limit}=(\S*)", text)[0]
    return {name: int(used) for name, used in re.findall(r"([^,=]+)=\w+\((\d+)\)", entries)}


def association_key(account: str, user: str, partition: Optional[str]) -> tuple[str, ...]:
    return (account, user, partition) if partition else (account, user)


def parse_shares(text: str) -> dict[tuple[str, ...], Row]:
    header, *lines = text.splitlines()
    rows = [dict(zip(header.split("|"), map(str.strip, line.split("|")))) for line in lines]
    return {association_key(row["Account"], row["User"], row["Partition"]): row for row in rows}


def parse_associations(text: str) -> dict[tuple[str, ...], Usage]:
    pattern = r"^ClusterName=\S+ Account=(\S+) UserName=([^( ]*)\S* Partition=(\S*) .*$"
    return {
        association_key(match[1], match[2], match[3]): Usage.parse(match[0])
        for match in re.finditer(pattern, text, re.MULTILINE)
    }


def parse_qos(text: str) -> dict[str, Usage]:
    return {
        match[1]: Usage.parse(match[0])
        for match in re.finditer(r"^QOS=([^(]+)\(.*$", text, re.MULTILINE)
    }
