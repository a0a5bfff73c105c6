# SPDX-License-Identifier: GPL-2.0-or-later
"""Each form of command that `why` suggests starts the job when its owner runs it."""

import json

import pytest

from harness import STOCK, Account, Nodes, Tree, User, slurm_release, wait_until

QOS = {
    "cpus": "MaxTRESPerJob=cpu=4", "memory": "MaxTRESPerJob=mem=600",
    "nodes": "MaxTRESPerJob=node=1", "short": "MaxWall=20", "minutes": "MaxTRESMinsPerJob=cpu=30",
}


@pytest.fixture(scope="module")
def cluster(make_module_cluster):
    """It is large enough for all the jobs to stay."""
    return make_module_cluster(
        plugin=STOCK, nodes=[Nodes("c", 3, 200, 200000),
                             Nodes("g", 2, options="State=CLOUD Gres=gpu:A100:16", slurmd=False)],
        files={"gres.conf": "NodeName=g[1-2] Name=gpu Type=A100 File=/dev/absent[0-15]\n"},
        tree=Tree([Account("lab"), Account("full", options="MaxTRESPerJob=cpu=1")],
                  [User("ana", "lab"), User("ana", "full")], QOS),
        partitions=["batch Nodes=c[1-3] Default=YES DefMemPerCPU=100",
                    "gpu Nodes=g[1-2] DefMemPerCPU=100",
                    "brief Nodes=c[1-3] MaxTime=30 MaxNodes=1 DefMemPerCPU=100",
                    "closed Nodes=ALL State=DOWN DefMemPerCPU=100"],
        settings={"AccountingStorageEnforce": "safe,qos", "SchedulerType": "sched/backfill",
                  "SchedulerParameters": "bf_interval=1,sched_interval=1",
                  "GresTypes": "gpu", "AccountingStorageTRES": "gres/gpu",
                  "ResumeProgram": "/bin/true", "SuspendProgram": "/bin/true",
                  "PrivateData": "cloud" if slurm_release() < (23, 2) else None,
                  "SuspendTime": 30000, "ResumeTimeout": 30000},
    )


def take_advice(cluster, label, key):
    answer = json.loads(cluster.fairway("why", "--json", label, user="ana").stdout)
    commands = [each["command"] for each in answer["job"]["suggestions"]]
    fitting = [words for words in commands if any(word.startswith(key) for word in words)]
    assert fitting, answer
    cluster.run(*fitting[0], user="ana")


def wait_for_start(cluster, job):
    wait_until(lambda: not cluster.run("squeue", "-h", "-tPD", "-j", job).stdout,
               f"all of job {job} to start")


#: Options of sbatch, and a word of the command that cures them.
CURES = [
    ("-q cpus -c8", "CPUsPerTask"), ("-q cpus -n8", "NumTasks"), ("-q cpus -N1 -n8", "NumTasks"),
    ("-q cpus -n2 -c4", "CPUsPerTask"), ("-q cpus -N2 --ntasks-per-node=1 -c4", "CPUsPerTask"),
    ("-q cpus --mincpus=8", "MinCPUsNode"), ("-q cpus -c8 -a 1-40:3", "CPUsPerTask"),
    ("-q memory --mem=1000", "MinMemoryNode"), ("-q memory --mem-per-cpu=1000", "MinMemoryNode"),
    ("-q nodes -N2", "NumNodes"), ("-q nodes -N3 --ntasks-per-node=2", "NumNodes"),
    ("-q cpus -N2 --ntasks-per-node=4", "NumNodes"),
    ("-p brief -t9 -N2", "NumNodes"), ("-p brief", "TimeLimit"), ("-q short", "TimeLimit"),
    ("-q short -a 1,3-4", "TimeLimit"), ("-q minutes --time-min=40", "TimeMin"),
    ("-c1 : -t60 -p brief", "TimeLimit"),
    ("-q short", "QOS"), ("-p closed", "Partition"), ("-A full -c2", "Account"),
    ("--hold -a 1-2", "release"), ("--hold : -t60 -c1", "release"),
    ("--begin=now+1day", "StartTime"), ("--begin=now+1day : -t60 -c1", "StartTime"),
]


def test_changes_to_one_job(cluster):
    jobs = {cluster.submit("-t60 -A lab", options, user="ana"): key for options, key in CURES}
    for job, key in jobs.items():
        take_advice(cluster, job, key)
    for job in jobs:
        wait_for_start(cluster, job)


def test_fewer_gpus(cluster):
    cluster.sacctmgr("modify qos cpus set MaxTRESPerJob=gres/gpu=2")
    wait_until(lambda: "gres/gpu=2" in cluster.scontrol("show assoc_mgr flags=qos"), "the limit")
    cures = {"--gres=gpu:3": "Gres", "--gres=gpu:3 --mem-per-gpu=100": "Gres",
             "-N2 --gpus-per-node=2": "Gres", "--gpus=4": "TresPerJob"}
    jobs = {cluster.submit("-t60 -A lab -p gpu -q cpus", options, user="ana"): key
            for options, key in cures.items()}
    for job, key in jobs.items():
        take_advice(cluster, job, key)
    for job in jobs:
        wait_for_start(cluster, job)


def test_a_wider_throttle(cluster):
    job = cluster.submit("-t60 -a 1-2%1", user="ana")
    wait_until(lambda: cluster.run("squeue", "-h", "-tR", "-j", job).stdout, "the first task")
    take_advice(cluster, job, "ArrayTaskThrottle")
    wait_for_start(cluster, job)


def test_dropping_a_dependency_that_has_failed_keeps_the_others(cluster):
    failing, other = (cluster.submit("--hold -t60", user="ana") for _ in range(2))
    job = cluster.submit(f"-t60 -d afterok:{failing},after:{other}", user="ana")
    cluster.cancel(failing)
    wait_until(lambda: cluster.job(job).reason == "DependencyNeverSatisfied", "the failure")
    take_advice(cluster, job, f"Dependency=after:{other}")
    take_advice(cluster, job, "release")
    wait_for_start(cluster, job)
