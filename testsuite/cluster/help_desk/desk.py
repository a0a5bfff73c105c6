# SPDX-License-Identifier: GPL-2.0-or-later
"""A cluster on which nothing happens unless the test makes it happen."""

import contextlib
import json
import os
import re
from dataclasses import dataclass
from typing import Any, Iterable, Optional

from harness import Cluster, Result, Schedulers, wait_until

Json = dict[str, Any]

#: For Config.settings. With no priority cycle, a job is charged only when it ends. slurmctld looks
#: at the dependency of a held job only when it purges ended jobs, so it is made to do that often.
SETTINGS = {"PriorityCalcPeriod": 600, "MinJobAge": 10, "ReturnToService": 0, "GresTypes": "gpu"}
#: A QOS for Tree.qos that no job uses.
MARK = {"mark": "Priority=0"}


def gpu_line(nodes: str, kind: str, count: int) -> str:
    """For gres.conf. slurmd counts only GPUs that have a device file, and any device will do."""
    files = ",".join(f"/dev/{name}" for name in ("null", "zero", "full", "urandom")[:count])
    return f"NodeName={nodes} Name=gpu Type={kind} File={files}\n"


def first_id(label: str) -> str:
    """The id that sbatch gave for the job, array or heterogeneous job of this label."""
    return re.split(r"[_+]", label)[0]


@dataclass(frozen=True)
class Row:
    """A line of squeue."""

    label: str
    id: str
    user: str
    state: str
    reservation: str
    dependency: str
    nodes: str
    reason: str


class Desk:
    """Changes take effect by the end of settle(), and batch jobs start only in schedule()."""

    def __init__(self, cluster: Cluster, schedulers: Schedulers) -> None:
        self.cluster = cluster
        #: The jobs that had not ended at the last settle() or schedule(), by label.
        self.jobs: dict[str, Row] = {}
        self._schedulers = schedulers
        self._pipes = cluster.folder / "pipes"
        self._pipes.mkdir()
        self._pipes.chmod(0o777)
        self._allocations: set[str] = set()
        self._ending: set[str] = set()
        self._accounting_changes = self._accounting_seen = 0
        self._has_resumed = False
        # Most of a command's time would go on reading these lines, which only the daemons use.
        lines = cluster.slurm_conf.read_text().splitlines(keepends=True)
        self._login_conf = cluster.site.write("login.conf", "".join(
            line for line in lines if not line.startswith(("NodeName=", "PartitionName="))
        ))
        schedulers.stop(cluster)

    def run(self, *command: object, user: Optional[str] = None, check: bool = True) -> Result:
        env = {"SLURM_CONF": str(self._login_conf)}
        return self.cluster.run(*command, user=user, check=check, env=env)

    def submit(self, options: str, user: str) -> Optional[str]:
        """The id of a job that runs until end(); None if Slurm refuses it."""
        script = "#!/bin/sh\nmkfifo $SLURM_JOB_ID\nread status <$SLURM_JOB_ID\nexit $status\n"
        first = ["--parsable", "--output=/dev/null", f"--chdir={self._pipes}"]
        result = self.cluster.run(
            "sbatch", *first, *options.split(), user=user, stdin=script, check=False
        )
        return result.stdout.strip() if result.returncode == 0 else None

    def occupy(self, options: str, user: str) -> Optional[str]:
        """The id of a job that is running already; None if it could not start."""
        result = self.run(
            "salloc", "--no-shell", "--immediate", *options.split(), user=user, check=False
        )
        granted = re.findall(r"Granted job allocation (\d+)", result.stderr)
        self._allocations.update(granted)
        return granted[0] if granted else None

    def end(self, labels: Iterable[str], status: int = 0) -> None:
        """A running batch job exits with `status`. Any other job is cancelled."""
        rows = {self.jobs[self._leader(label)] for label in labels}
        rows = {row for row in rows if row.label not in self._ending}
        scripts = {
            row for row in rows if row.state == "RUNNING" and row.id not in self._allocations
        }
        if others := rows - scripts:
            self.run("scancel", *(row.label.split("+")[0] for row in others))
        for row in scripts:
            wait_until(lambda: self._tell(row.id, status), f"the script of job {row.label}")
        self._ending |= {row.label for row in rows}

    def wait_for_script(self, label: str) -> None:
        wait_until((self._pipes / self.jobs[label].id).exists, f"the script of job {label}")

    def scontrol(self, words: str, check: bool = True, user: Optional[str] = None) -> Result:
        self._has_resumed |= "State=RESUME" in words
        return self.run("scontrol", *words.split(), check=check, user=user)

    def sacctmgr(self, words: str, check: bool = True) -> Result:
        self._accounting_changes += 1
        return self.run("sacctmgr", "--immediate", *words.split(), check=check)

    def why(self, label: str, user: Optional[str] = None) -> Json:
        program = self.cluster.site.build.program
        return dict(json.loads(self.run(program, "why", "--json", label, user=user).stdout))

    def settle(self) -> None:
        if self._accounting_seen != self._accounting_changes:
            # slurmctld takes changes in order, but later releases not before sacctmgr returns.
            mark = self._accounting_seen = self._accounting_changes
            self.run("sacctmgr", "--immediate", "modify", "qos", "mark", "set", f"GrpJobs={mark}")
            show = "show assoc_mgr qos=mark flags=qos"
            wait_until(lambda: f" GrpJobs={mark}(" in self.scontrol(show).stdout, "the changes")
        wait_until(self._have_ended, "jobs to end, and those that depend on them to notice")
        self._ending.clear()
        if self._has_resumed:
            wait_until(self._do_nodes_answer, "resumed nodes to answer")
            self._has_resumed = False

    def schedule(self) -> None:
        self._schedulers.run()
        self._read_jobs()

    def _leader(self, label: str) -> str:
        return f"{first_id(label)}+0" if "+" in label else label

    def _tell(self, job: str, status: int) -> bool:
        with contextlib.suppress(OSError):
            pipe = os.open(self._pipes / job, os.O_WRONLY | os.O_NONBLOCK)
            os.write(pipe, f"{status}\n".encode())
            os.close(pipe)
            return True
        return False

    def _read_jobs(self) -> None:
        text = self.run(
            "squeue", "--noheader", "--all", "--array", "--format=%i|%A|%u|%T|%v|%E|%N|%r"
        ).stdout
        rows = (Row(*line.replace("(null)", "").split("|")) for line in text.splitlines())
        self.jobs = {row.label: row for row in sorted(rows, key=lambda row: _order(row.label))}

    def _have_ended(self) -> bool:
        self._read_jobs()
        there = set(map(first_id, self.jobs))
        return not any(
            self._leader(row.label) in self._ending or row.state == "COMPLETING"
            or not there.issuperset(re.findall(r":(\d+)\(unfulfilled", row.dependency))
            for row in self.jobs.values()
        )

    def _do_nodes_answer(self) -> bool:
        return "*" not in self.run("sinfo", "--noheader", "--all", "--format=%T").stdout


def _order(label: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", label)]
