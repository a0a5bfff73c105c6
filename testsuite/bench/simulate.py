# SPDX-License-Identifier: GPL-2.0-or-later
"""`fairway simulate` in CPU time: against real time, and as its queue gets deeper."""

import dataclasses
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Iterator, NamedTuple, Optional

import workload
from harness import Build
from workload import Workload

from .result import Result, times_as_much

POLICY = """\
PriorityType=priority/fairway
PriorityWeightFairshare=10000
PriorityWeightAge=1000
PriorityWeightJobSize=1000
"""

#: The size, load and job widths of the KTH SP2 log in the Parallel Workloads Archive.
LIKE_KTH = Workload(
    jobs=28_500, days=340, users=workload.numbered_users(214, 214), nodes=100, node_cpus=1,
    load=0.7, sizes={1: 22, 2: 11, 4: 19, 8: 17, 16: 16, 32: 9, 64: 4, 100: 1}, burst=2,
)
LARGE = Workload(
    jobs=1_000_000, days=365, users=workload.numbered_users(1000, 100), nodes=250, node_cpus=40,
    load=0.85, burst=50,
    sizes={1: 20, 2: 8, 4: 12, 8: 12, 20: 12, 40: 20, 80: 7, 160: 5, 320: 2.5, 640: 1, 1280: 0.5},
)
#: Ten times the work that the nodes can do, so that nine jobs in ten wait at once.
DEEP = Workload(
    jobs=10_000, days=2, users=workload.numbered_users(200, 20), nodes=16, node_cpus=16,
    load=10, burst=10, sizes={1: 20, 2: 10, 4: 15, 8: 15, 16: 20, 32: 8, 64: 3},
)


class Site(NamedTuple):
    slurm_conf: str = POLICY
    #: For every user, as `sacctmgr dump` writes them.
    limits: str = ""


#: Four times the jobs may take six times as long under these.
NOT_QUADRATIC = {
    "multifactor": Site(),
    "first come, first served": Site("PriorityType=priority/basic\n"),
    "bf_max_job_user": Site(f"{POLICY}SchedulerParameters=bf_max_job_user=5\n"),
    "limits that stop most": Site(
        f"{POLICY}AccountingStorageEnforce=limits\n", ":MaxJobs=4:GrpTRES=cpu=64:MaxJobsAccrue=50"
    ),
}
#: These rank every waiting job at each cycle.
QUADRATIC = {
    name: Site(f"{POLICY}PriorityParameters={name}\n")
    for name in ("policy=maui", "interleave", "policy=htcondor")
}


class Cost(NamedTuple):
    cpu_seconds: float
    megabytes: float
    detail: str


def _longer(base: Workload, times: float) -> Workload:
    return dataclasses.replace(base, jobs=round(base.jobs * times), days=round(base.days * times))


def _dump(load: Workload, limits: str) -> Iterator[str]:
    yield "Cluster - 'bench'\nParent - 'root'\n"
    for account in dict.fromkeys(account for _, account in load.users):
        yield f"Account - '{account}'\n"
    for user, account in load.users:
        yield f"Parent - '{account}'\nUser - '{user}'{limits}\n"


def _replay(load: Workload, repeats: int, laps: int = 1, site: Site = Site()) -> Cost:
    """The least CPU time of `repeats` runs. Each of `laps` has the same jobs, so is as hard."""
    jobs = workload.generate(load)
    lap = load.days * workload.DAY
    with tempfile.TemporaryDirectory(prefix="fairway-bench-") as name:
        folder = Path(name)
        spell = workload.as_swf if load.node_cpus == 1 else workload.as_sacct
        with (folder / "trace").open("w") as trace:
            trace.writelines(spell(
                job._replace(submit=job.submit + at * lap) for at in range(laps) for job in jobs
            ))
        (folder / "slurm.conf").write_text(
            f"{site.slurm_conf}NodeName=n[1-{load.nodes}] CPUs={load.node_cpus}"
            f" RealMemory={4096 * load.node_cpus}\n"
        )
        # A child of this process would count this one's memory as its own peak.
        command = [
            "time", "--format=%U %S %M", "--output=cost", str(Build.from_environment().program),
            "simulate", "trace", "--config=slurm.conf", "--json",
        ]
        if site.limits:
            (folder / "accounts.cfg").write_text("".join(_dump(load, site.limits)))
            command.append("--from=accounts.cfg")
        costs = []
        for _ in range(repeats):
            report = subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE).stdout
            user, system, kilobytes = map(float, (folder / "cost").read_text().split())
            costs.append((user + system, kilobytes / 1024))
    overall = json.loads(report)["runs"][0]["overall"]
    if overall["jobs"] != load.jobs * laps:
        raise RuntimeError(f"only {overall['jobs']} of {load.jobs * laps} jobs ran")
    seconds, megabytes = min(costs)
    return Cost(
        seconds, megabytes,
        f"{seconds:.2f} s; utilisation {overall['utilisation']:.0%},"
        f" mean wait {overall['wait']['mean'] / 3600:.1f} h",
    )


def _speed(work: str, load: Workload, cost: Cost, target: float) -> Result:
    times = load.days * workload.DAY / cost.cpu_seconds
    return Result(work, times, target, "x", True, cost.detail)


def _deeper(name: str, site: Site, load: Workload, repeats: int, target: Optional[float]) -> Result:
    shallow, deep = (_replay(_longer(load, times), repeats, site=site) for times in (1, 4))
    work = f"simulate {4 * load.jobs:,} waiting jobs, not {load.jobs:,}: {name}"
    return times_as_much(work, deep.cpu_seconds, shallow.cpu_seconds, target, "s")


def run(quick: bool) -> list[Result]:
    """With `quick`, the large trace is a tenth of a year, and quadratic policies get fewer jobs."""
    repeats = 1 if quick else 3
    small = _replay(LIKE_KTH, 3)
    tenfold = _replay(LIKE_KTH, repeats, laps=10)
    load = _longer(LARGE, 0.1) if quick else LARGE
    large = _replay(load, 1)
    shorter = dataclasses.replace(DEEP, jobs=1000, days=1, load=5) if quick else DEEP
    what = f"simulate {load.jobs:,} jobs, {load.days} days, 10,000 CPUs"
    return [
        _speed("simulate a trace like KTH's: against real time", LIKE_KTH, small, 5e6),
        times_as_much(
            "simulate ten laps of that trace", tenfold.cpu_seconds, small.cpu_seconds, 12, "s"
        ),
        _speed(f"{what}: against real time", load, large, 3e5),
        Result(f"{what}: memory", large.megabytes, 1000, "MB", False),
        *(_deeper(name, site, DEEP, repeats, 6) for name, site in NOT_QUADRATIC.items()),
        *(_deeper(name, site, shorter, 1, None) for name, site in QUADRATIC.items()),
    ]
