# SPDX-License-Identifier: GPL-2.0-or-later
"""Everything at once, on the plugin built with sanitizers and checks of the lock order.

FAIRWAY_SOAK_SECONDS sets how long each policy is soaked.
"""

import os
import random
import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import Account, Nodes, Tree, User, wait_until
from plugin.view import plugin_errors

pytestmark = pytest.mark.soak

SECONDS = float(os.environ.get("FAIRWAY_SOAK_SECONDS", 5))
#: The plugin lets go of the locks after every 128 jobs.
BACKLOG = 2500
ACCOUNTS = [f"lab{index}" for index in range(4)]
USERS = [f"user{index}" for index in range(12)]
POLICIES = {
    "policy=multifactor": "",
    "interleave": "",
    "policy=htcondor": "Group=lab0 DynamicQuota=0.3 AcceptSurplus=yes\nGroup=lab1 Quota=20\n",
    "policy=maui": "FSPolicy=DedicatedPS\nFSWeight=1\nFSUserWeight=10\nUser=user1 FSTarget=10\n",
}


@pytest.fixture(scope="module")
def cluster(make_module_cluster):
    cluster = make_module_cluster(
        sanitized=True,
        tree=Tree(
            [Account(name) for name in ACCOUNTS],
            [User(name, ACCOUNTS[index % 4], usage=index * 99) for index, name in enumerate(USERS)],
            qos={"high": "Priority=10 UsageFactor=2", "ofpartition": "Flags=NoDecay"},
        ),
        nodes=[Nodes(count=2, cpus=16)],
        partitions=[
            "batch Nodes=ALL Default=YES", "side Nodes=ALL QOS=ofpartition",
            "closed Nodes=ALL State=DOWN", "shut Nodes=ALL State=DOWN PriorityJobFactor=3",
        ],
        settings={
            "PriorityDecayHalfLife": 1, "PriorityWeightAge": 100000, "PriorityWeightQOS": 100,
            "PriorityWeightTRES": "CPU=100", "DebugFlags": "Priority", "MinJobAge": 2,
            "MaxArraySize": BACKLOG + 1,
        },
    )
    array = cluster.submit(f"--partition=closed,shut --array=0-{BACKLOG}", user=USERS[0])
    # Changing some tasks of an array gives each a record of its own.
    cluster.scontrol(f"update JobId={array}_[1-{BACKLOG}] Nice=1")
    return cluster


class Crowd:
    """Each method is one kind of activity. A command may fail, since the others get in its way."""

    def __init__(self, cluster):
        self.cluster = cluster

    def attempt(self, words, user=None):
        return self.cluster.run(*words.split(), user=user, check=False).returncode == 0

    def pick(self, rng, options):
        listed = self.cluster.run("squeue", "-h", "-o%A", *options.split(), check=False)
        return rng.choice(listed.stdout.split() or ["0"])

    def submit(self, rng):
        options = rng.choice([
            "", "-N2", "-N2 --qos=high", "-p batch,side", "-p side", "--array=1-3", "-p fleeting",
            "-p batch,fleeting", "-n1 : -n1", "-A guests",
        ])
        return self.cluster.run(
            "sbatch", "-o/dev/null", "-t10", *options.split(), check=False,
            user=rng.choice(USERS), stdin=f"#!/bin/sh\nsleep {rng.randrange(6)}\n",
        ).returncode == 0

    def meddle(self, rng):
        job = self.pick(rng, "-t R -p batch,side")
        commands = rng.choice([
            [f"scancel {job}"], [f"scontrol requeue {job}"],
            [f"scontrol suspend {job}", f"scontrol resume {job}"],
            [f"scontrol update JobId={job} NumNodes=1"],
            [f"scontrol update JobId={job} TimeLimit={rng.randrange(1, 99)}"],
        ])
        return all([self.attempt(command) for command in commands])

    def reorder(self, rng):
        job = self.pick(rng, f"-t PD -u {','.join(USERS[1:])}")
        return self.attempt(rng.choice([
            f"scancel {job}", f"scontrol hold {job}", f"scontrol release {job}",
            f"scontrol update JobId={job} Priority=5",
            f"scontrol update JobId={job} Partition=side",
            "scontrol create PartitionName=fleeting Nodes=ALL",
            "scontrol delete PartitionName=fleeting",
        ]))

    def edit_accounts(self, rng):
        user = rng.choice(USERS)
        return self.attempt("sacctmgr -i " + rng.choice([
            "add account guests", f"add user {user} account=guests", "delete account guests",
            f"delete user {user} account=guests",
            f"modify account {rng.choice(ACCOUNTS)} set RawUsage=0",
            f"modify user {user} set fairshare={rng.choice([0, 1, 50, 'parent'])}",
            f"modify account lab3 set parent={rng.choice(['root', 'lab0', 'lab1'])}",
            f"modify qos high set priority={rng.randrange(20)}",
        ]))

    def look(self, rng):
        return self.attempt(rng.choice(["sshare -a -l", "sprio -p batch"]), USERS[1])

    def list_priorities(self, rng):
        return self.attempt("sprio", rng.choice(USERS))

    def reconfigure(self, rng):
        time.sleep(rng.uniform(1, 3))
        flags = [None, "NO_FAIR_TREE", "DEPTH_OBLIVIOUS,CALCULATE_RUNNING", "INCR_ONLY,MAX_TRES"]
        self.cluster.configure({"PriorityFlags": rng.choice(flags)})
        return self.attempt("scontrol reconfigure")

    def soak(self, seed):
        """Goes on until the time is up and each activity has succeeded."""
        activities = [
            self.submit, self.meddle, self.reorder, self.edit_accounts, self.look,
            self.list_priorities, self.reconfigure,
        ]
        succeeded = set()
        end = time.monotonic() + SECONDS

        def repeat(activity):
            rng = random.Random(f"{seed} {activity.__name__}")
            while self.cluster.controller.running and time.monotonic() < end + 120:
                if activity(rng):
                    succeeded.add(activity)
                if time.monotonic() > end and len(succeeded) == len(activities):
                    return
                time.sleep(rng.uniform(0, 0.3))

        with ThreadPoolExecutor(len(activities)) as pool:
            list(pool.map(repeat, activities))
        if not self.cluster.controller.running:
            status = self.cluster.controller.stop()
            pytest.fail(f"slurmctld ended with status {status}:\n{self.cluster.log()[-9000:]}")
        assert succeeded == set(activities)


@pytest.mark.parametrize("policy", POLICIES)
def test_soak(cluster, policy):
    logged, errors = len(cluster.log()), plugin_errors(cluster)
    files = {"fairway.conf": POLICIES[policy]}
    cluster.restart({"PriorityParameters": f"calc_period=1,{policy}"}, files=files)
    cluster.hail_nodes()
    Crowd(cluster).soak(policy)

    def drained():
        # Slurm 22.05 does not cancel an array's task by the id of its own record.
        left = [job.label for job in cluster.jobs("--states=PD,R,S,CG").values()
                if "closed" not in job.partition]
        if left:
            cluster.run("scancel", *left, check=False)
        return not left

    wait_until(drained, "the jobs to end")
    cluster.wait_cycle()
    counters = [*cluster.association_usage().values(), *cluster.qos_usage().values()]
    assert {minutes for each in counters for minutes in each.tres_run_minutes.values()} == {0}
    cluster.stop_controller()

    log = cluster.log()[logged:]
    assert max(map(int, re.findall(r"cycle took .*: (\d+) jobs", log))) > BACKLOG
    assert not re.findall(r"Sanitizer|runtime error", log)
    assert plugin_errors(cluster) == errors
