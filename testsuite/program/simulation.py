# SPDX-License-Identifier: GPL-2.0-or-later
"""Small traces and clusters for the tests of `fairway simulate`."""

import csv
import json
from pathlib import Path
from typing import Any, Callable, Iterable, Union

from harness import Result

EXAMPLE = Path(__file__).parents[2] / "etc" / "simulate"
#: A Monday, at midnight UTC.
ORIGIN = 1736121600
HOUR = 3600
ONE_NODE = "NodeName=n1 CPUs=4 RealMemory=8192\n"


def job(
    submit: int = 0, run: int = HOUR, cpus: int = 4, user: str = "ana", account: str = "lab",
    limit: int = 0, tres: str = "node=1", partition: str = "", qos: str = "",
) -> str:
    """A row without its id. Times are in seconds, and the limit is the run time unless given."""
    minutes = -(-(limit or run) // 60)
    return f"{user}|{account}|{partition}|{qos}|{ORIGIN + submit}|{run}|{minutes}|cpu={cpus},{tres}"


def sacct(jobs: Iterable[str]) -> str:
    header = "JobID|User|Account|Partition|QOS|Submit|ElapsedRaw|TimelimitRaw|AllocTRES\n"
    return header + "".join(f"{number}|{row}\n" for number, row in enumerate(jobs, 1))


class Simulator:
    """Runs the program in a folder. A trace is a list of `job`s, text or bytes."""

    def __init__(self, program: Callable[..., Result], folder: Path) -> None:
        self.program = program
        self.folder = folder

    def write(self, name: str, contents: Union[str, bytes]) -> Path:
        path = self.folder / name
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return path

    def __call__(
        self, trace: Union[list[str], str, bytes], *options: object, conf: str = ONE_NODE,
        accounts: str = "", **more: Any,
    ) -> Result:
        self.write("trace", sacct(trace) if isinstance(trace, list) else trace)
        self.write("slurm.conf", conf)
        if accounts:
            options += ("--from", self.write("accounts.cfg", accounts))
        return self.program(
            "simulate", "trace", "--config=slurm.conf", *options, cwd=self.folder, **more
        )

    def report(self, *arguments: Any, **more: Any) -> Any:
        return json.loads(self(*arguments, "--json", **more).stdout)

    def run(self, *arguments: Any, **more: Any) -> Any:
        (only,) = self.report(*arguments, **more)["runs"]
        return only

    def rows(self, *arguments: Any, **more: Any) -> list[dict[str, str]]:
        self(*arguments, "--jobs-out=jobs.csv", **more)
        with (self.folder / "jobs.csv").open(newline="", encoding="utf-8") as table:
            return list(csv.DictReader(table))

    def starts(self, *arguments: Any, **more: Any) -> list[int]:
        """In seconds from ORIGIN, in order of submission."""
        return [int(row["start"]) - ORIGIN for row in self.rows(*arguments, **more)]

    def failure(self, *arguments: Any, status: int = 1, **more: Any) -> str:
        result = self(*arguments, check=False, **more)
        assert result.returncode == status, result.stderr
        return result.stderr
