# SPDX-License-Identifier: GPL-2.0-or-later
"""What users and administrators do on a login node."""

import re
from typing import Mapping, Optional

from . import readings
from .build import sanitizer_runtime, slurm_release
from .config import Config
from .process import SEARCH_PATH, CommandError, Result, run, wait_until
from .readings import Job, Row, Usage
from .site import Site, open_to_all

_SHARE_FIELDS = (
    "Account,User,Partition,RawShares,NormShares,RawUsage,NormUsage,EffectvUsage,FairShare,"
    "LevelFS,GrpTRESMins,GrpTRESRaw,TRESRunMins"
)


class Client:
    """Without `user`, a command runs as the cluster's administrator."""

    def __init__(self, config: Config, site: Site) -> None:
        self.config = config
        self.site = site
        self.folder = site.folder
        self.state_dir = site.state_dir
        self.slurm_conf = site.slurm_conf

    def environment(self, loads_plugin: bool = False) -> dict[str, str]:
        """All that a command needs to reach this cluster and to know its users."""
        env = self.site.logins.environment() | {
            "PATH": SEARCH_PATH, "LC_ALL": "C.UTF-8", "TZ": self.config.timezone,
            "SLURM_CONF": str(self.slurm_conf),
        }
        if self.config.sanitized and loads_plugin:
            runtime = sanitizer_runtime(self.site.build.plugin_dir / "priority_fairway.so")
            env["LD_PRELOAD"] = " ".join([*runtime, env["LD_PRELOAD"]])
            # Slurm frees little at exit, so its leaks would bury ours.
            env["ASAN_OPTIONS"] = "detect_leaks=0:detect_odr_violation=0"
            env["UBSAN_OPTIONS"] = "halt_on_error=1:print_stacktrace=1"
            # Slurm itself is not instrumented, and its threads, signals and locks are not ours.
            env["TSAN_OPTIONS"] = (
                "ignore_noninstrumented_modules=1:detect_deadlocks=0:report_signal_unsafe=0:"
                "report_thread_leaks=0:report_mutex_bugs=0:die_after_fork=0"
            )
        return env

    def run(
        self, *command: object, user: Optional[str] = None, check: bool = True, stdin: str = "",
        env: Optional[Mapping[str, str]] = None,
    ) -> Result:
        """Runs any command. With `check`, a status other than 0 raises CommandError."""
        program = self.site.build.program
        prefix = self.site.logins.become(user) if user else []
        if prefix and command[0] == program and not open_to_all(program):
            prefix += ["--inh-caps=+dac_override", "--ambient-caps=+dac_override"]
        variables = self.environment(command[0] in ("sshare", program)) | dict(env or {})
        return run(*prefix, *command, env=variables, stdin=stdin, cwd=self.folder, check=check)

    def fairway(
        self, *arguments: object, user: Optional[str] = None, check: bool = True, stdin: str = "",
        env: Optional[Mapping[str, str]] = None,
    ) -> Result:
        program = self.site.build.program
        return self.run(program, *arguments, user=user, check=check, stdin=stdin, env=env)

    def sacctmgr(self, words: str) -> str:
        return self.run("sacctmgr", "--immediate", *words.split()).stdout

    def scontrol(self, words: str) -> str:
        """Older releases refuse to change a job while they tell slurmdbd of it, so it retries."""
        def attempt() -> Optional[Result]:
            try:
                return self.run("scontrol", *words.split(), env={"SLURM_TIME_FORMAT": "%s"})
            except CommandError as failure:
                if "the DB index is being set" in str(failure):
                    return None
                raise

        return wait_until(attempt, "slurmctld to allow the change").stdout

    def submit(self, *options: str, user: Optional[str] = None, script: str = "sleep 3600") -> int:
        """Returns the job's id. Each of `options` may hold several words for sbatch."""
        result = self.run(
            "sbatch", "--parsable", "--output=/dev/null",
            *" ".join(options).split(), user=user, stdin=f"#!/bin/sh\n{script}\n",
        )
        return int(result.stdout.split(";")[0])

    def allocate(self, *options: str, user: Optional[str] = None) -> int:
        """A job that runs no script. It has started on return, seconds sooner than a batch job."""
        result = self.run("salloc", "--no-shell", *" ".join(options).split(), user=user)
        return int(re.findall(r"Granted job allocation (\d+)", result.stderr)[0])

    def cancel(self, *jobs: int) -> None:
        """Ends jobs, and waits until their nodes are free."""
        self.run("scancel", *jobs)
        for job in jobs:
            self.wait_state(job, "CANCELLED")

    def wait_state(self, job: int, *states: str) -> Job:
        def reached() -> Optional[Job]:
            found = self.job(job)
            return found if found.state in states else None

        return wait_until(reached, f"job {job} to be {' or '.join(states)}")

    def wait_accruing(self, job: int) -> None:
        """A job gains age only once a scheduler has met it."""
        wait_until(
            lambda: "AccrueTime=Unknown" not in self.scontrol(f"show job {job}"),
            f"job {job} to accrue age",
        )

    def jobs(self, *options: str) -> dict[int, Job]:
        """Every job that slurmctld knows, ended ones included."""
        return {job.id: job for job in self.queue(*options)}

    def queue(self, *options: str) -> list[Job]:
        """The same as a list, for --array: tasks that have not started share an id."""
        text = self.run(
            "squeue", "--noheader", "--all", "--states=all", f"--format={readings.SQUEUE_FORMAT}",
            *options, env={"SLURM_TIME_FORMAT": "%s"},
        ).stdout
        return [Job.parse(line) for line in text.splitlines()]

    def job(self, job: int) -> Job:
        return self.jobs(f"--jobs={job}")[job]

    def shares(self, user: Optional[str] = None) -> dict[tuple[str, ...], Row]:
        """Stock sshare's cells by column name.

        The key is (account, user) or (account, user, partition); an account's own user is "".
        """
        text = self.run("sshare", "--all", "--parsable2", "-o", _SHARE_FIELDS, user=user).stdout
        return readings.parse_shares(text)

    def sprio(self, *options: str, user: Optional[str] = None) -> list[Row]:
        """sprio's weighted cells, named by SPRIO_COLUMNS: a row for each job and partition."""
        columns = dict(readings.SPRIO_COLUMNS)
        if slurm_release() < (23, 2):
            del columns["qos"]
        layout = "|".join(f"%{letter}" for letter in columns.values())
        text = self.run("sprio", "--noheader", f"--format={layout}", *options, user=user).stdout
        rows = [line.split("|") for line in text.splitlines() if "|" in line]
        return [dict(zip(columns, map(str.strip, row))) for row in rows]

    def association_usage(self) -> dict[tuple[str, ...], Usage]:
        """Keyed as shares() is."""
        return readings.parse_associations(self.scontrol("--oneliner show assoc_mgr flags=assoc"))

    def qos_usage(self) -> dict[str, Usage]:
        return readings.parse_qos(self.scontrol("--oneliner show assoc_mgr flags=qos"))
