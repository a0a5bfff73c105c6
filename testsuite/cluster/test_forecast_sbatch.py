# SPDX-License-Identifier: GPL-2.0-or-later
"""What `fairway forecast` says that a job gets, against what slurmctld gives the real sbatch.

Each request has a partition of its own, so all find idle nodes. The nodes are cloud nodes that
never come up: a job holds its allocation while it waits for them.
"""

import json
import math
import random
import re

import pytest

from harness import STOCK, Account, Nodes, Tree, User, slurm_release, wait_until

TREE = Tree(
    [Account("lab"), Account("dept")],
    [User("ana", "lab", options="DefaultQOS=double"),
     User("ana", "dept", usage=9000, options="QOS=normal,small")],
    qos={"double": "UsageFactor=2", "half": "UsageFactor=0.5", "small": "MaxTRESPerJob=cpu=3"},
)
FACTORS = {"normal": 1, "double": 2, "half": 0.5, "small": 1}
SETTINGS = {
    "GresTypes": "gpu", "Licenses": "matlab:1000",
    "AccountingStorageTRES": "gres/gpu,gres/gpu:a100,license/matlab",
    "ResumeProgram": "/bin/true", "SuspendProgram": "/bin/true",
    "SuspendTime": 30000, "ResumeTimeout": 30000,
    "SchedulerParameters": "batch_sched_delay=0,sched_min_interval=0,sched_interval=1,"
                           "default_queue_depth=1000",
}
UNITS = {"": 1, "M": 1, "G": 1024, "T": 1024 ** 2}


class Case:
    """A random partition and a request for it. The `plain` ones are alike in every release."""

    def __init__(self, chance, number, plain):
        self.name, self.chance, self.plain = f"p{number}", chance, plain
        self.threads = 1 if plain else chance.choice([1, 2])
        self.has_gpus = chance.random() < 0.5
        cores = chance.choice([8, 12])
        self.nodes = Nodes(
            f"{self.name}n", 4, 2 * cores * self.threads, chance.choice([64000, 96000]),
            f"State=CLOUD Sockets=2 CoresPerSocket={cores} ThreadsPerCore={self.threads}"
            + " Gres=gpu:a100:4" * self.has_gpus, slurmd=False)
        self.partition = " ".join([self.name, f"Nodes={self.name}n[1-4]", *self.defaults()])
        self.words = [f"-p{self.name}", *self.request()]

    def some(self, often, *choices):
        return self.chance.choice(choices).split() if self.chance.random() < often else []

    def defaults(self):
        yield from self.some(0.8, "TRESBillingWeights=CPU=1.5,Mem=0.25G,GRES/gpu=8",
                             "TRESBillingWeights=CPU=1,GRES/gpu:a100=20,License/matlab=3,Node=2")
        yield from self.some(0.5, "DefMemPerCPU=500", "DefMemPerNode=3000")
        yield from self.some(0.1, "OverSubscribe=EXCLUSIVE")
        yield self.chance.choice(["DefaultTime=45", "MaxTime=300"])
        if not self.plain:
            yield from self.some(0.3, "MaxMemPerCPU=1500")
            yield from self.some(0.4, "DefCpuPerGPU=3", "DefMemPerGPU=5000")

    def request(self):
        number = self.chance.randint
        nodes, each = number(1, 3), number(1, 3)
        size = self.some(0.9, f"-N{nodes}", f"-n {each}", f"-N {nodes} -n{nodes * each}",
                         f"--nodes={nodes} --ntasks-per-node={each}")
        if not self.plain:
            size = self.some(0.4, f"-n{number(5, 40)}", f"-N{nodes} -n{nodes + number(1, 9)}",
                             f"-w {self.name}n[2-3]", "-N2-3 -n8", f"--mincpus={number(2, 5)}",
                             f"-n{2 * number(2, 4)} --ntasks-per-node=2") or size
        gpus = self.some(0.8 * self.has_gpus, f"--gres=gpu:{each}", f"--gres=gpu:a100:{each}",
                         f"--gpus-per-node={each}")
        if self.has_gpus and not self.plain:
            gpus = self.some(0.5, f"--gpus={number(3, 7)}", "--gpus-per-task=a100:1") or gpus
        yield from size + gpus
        yield from (self.some(0.4 * (bool(gpus) and not self.plain), "--cpus-per-gpu=2")
                    or self.some(0.6, f"-c{number(1, 4)}"))
        yield from (self.some(0.3 * bool(gpus), "--mem-per-gpu=2G")
                    or self.some(0.6, f"--mem={number(1, 9)}G", "--mem-per-cpu=700",
                                 "--mem-per-cpu=2G", "--mem=0"))
        yield from self.some(0.1, "--exclusive")
        yield from self.some(0.2 * (not self.plain), "--hint=nomultithread", "-O")
        yield from self.some(0.5, "-t 1:30:20", "--time=90")
        yield from self.some(0.2, "-L matlab:2")
        yield from self.some(0.3, "-A dept")
        yield from self.some(0.3, "--qos=half", "-q normal", "-q small")

    def script_and_words(self):
        """Some of the options go into the script."""
        starts = [at for at, word in enumerate(self.words) if word.startswith("-")]
        cut = self.chance.choice([*starts, len(self.words)])
        lines = f"#SBATCH -J 'a name' {' '.join(self.words[:cut])} # --exclusive"
        return f"#!/bin/sh\n\n{lines}\nsleep 3600\n#SBATCH -N4\n", self.words[cut:]


def amounts(tres):
    return {name: float(count) * UNITS[unit]
            for name, count, unit in re.findall(r"([^=,]+)=([\d.]+)([MGT]?)", tres)}


def compare(make_cluster, select, seed, count, plain):
    chance = random.Random(seed)
    cases = [Case(chance, number, plain) for number in range(count)]
    # Older releases hide cloud nodes that are off, unless told otherwise.
    settings = SETTINGS | {"SelectTypeParameters": select,
                           "PrivateData": "cloud" if slurm_release() < (23, 2) else None}
    cluster = make_cluster(
        plugin=STOCK, tree=TREE, settings=settings,
        files={"gres.conf": "".join(
            f"NodeName={case.name}n[1-4] Name=gpu Type=a100 File=/dev/absent[0-3]\n"
            for case in cases if case.has_gpus)},
        nodes=[case.nodes for case in cases], partitions=[case.partition for case in cases])
    snapshot = cluster.site.write("idle.json", cluster.fairway("snapshot", user="ana").stdout)
    submitted, wrong = {}, []
    for case in cases:
        script, words = case.script_and_words()
        path = cluster.site.write(f"{case.name}.sh", script)
        told = cluster.fairway("forecast", "--json", "--from", snapshot, *words, path, check=False)
        done = cluster.run("sbatch", "--parsable", *words, path, user="ana", check=False)
        said = json.loads(told.stdout)["job"] if told.stdout else {"never": True}
        if done.returncode == 0:
            submitted[int(done.stdout)] = case, said
        elif not said["never"] and (plain or not said["estimate"]):
            wrong.append((case.partition, case.words, done.stderr))

    def settled():
        jobs = cluster.jobs()
        return all(jobs[job].state != "PENDING" or jobs[job].reason not in ("None", "Priority")
                   for job in submitted)

    wait_until(settled, "the scheduler to look at every job")
    started = 0
    for line in cluster.scontrol("--oneliner show job").splitlines():
        job = dict(re.findall(r"(?:^| )(\w+)=(\S*)", line))
        if int(job["JobId"]) not in submitted:
            continue
        case, said = submitted[int(job["JobId"])]
        if said.get("estimate") and not plain:
            continue
        if said["never"] or job["JobState"] == "PENDING":
            if not said["never"] or job["JobState"] != "PENDING":
                wrong.append((case.partition, case.nodes.options, case.words, job["Reason"], said))
            continue
        started += 1
        hours, minutes, _ = map(int, job["TimeLimit"].split(":"))
        given = (amounts(job.get("AllocTRES") or job["TRES"]), job["Account"], job["QOS"],
                 3600 * hours + 60 * minutes)
        billing = math.floor(said["billing_rate"] / FACTORS[job["QOS"]] + 1e-9)
        named = (amounts(f"{said['tres']},billing={billing}"), said["account"], said["qos"],
                 said["seconds"])
        if named != given:
            wrong.append((case.partition, case.nodes.options, case.words, named, given))
    assert not wrong, "\n".join(map(str, wrong))
    assert started > count / 2


def test_plain_requests_get_what_was_forecast(make_cluster):
    compare(make_cluster, "CR_Core_Memory", seed=1, count=40, plain=True)


@pytest.mark.slurm(before="23.2")
@pytest.mark.parametrize("select, seed", [("CR_Core_Memory", 2), ("CR_CPU_Memory", 3)])
def test_any_request_gets_what_was_forecast_unless_that_is_an_estimate(make_cluster, select, seed):
    compare(make_cluster, select, seed, count=60, plain=False)
