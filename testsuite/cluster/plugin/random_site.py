# SPDX-License-Identifier: GPL-2.0-or-later
"""Seeded trees and queues that hold every kind of association and job."""

import dataclasses
import random
from typing import Union

from harness import PARENT, STOCK, Account, Cluster, Config, Nodes, Tree, User, slurm_release

DAY = 86400
_PARTITIONS = ("short", "long", "fat")
#: A listed QOS of priority 0 has the term of whichever was tried last, so `normal` stands alone.
_QOS = ("normal", "low", "high", "high,low", "low,free,high")
_USER_SHARES: list[Union[int, str]] = [0, PARENT, 1, 1, 1, 7, 1000]


def random_tree(rng: random.Random) -> Tree:
    """No two accounts tie, since stock ranks those wrongly: one is idle, one has no shares."""
    accounts: list[Account] = []
    for index in range(14):
        parent = rng.choice(["root", *(each.name for each in accounts[-3:])])
        priority = f"Priority={rng.randrange(1, 50)}" if index % 2 else ""
        accounts.append(Account(f"lab{index}", parent, rng.randrange(1, 100), priority))
    for index, shares in zip(rng.sample(range(14), 3), (0, PARENT, PARENT)):
        accounts[index] = dataclasses.replace(accounts[index], shares=shares)

    def usage() -> float:
        return round(10 ** rng.uniform(2, 9), 3)

    users = []
    names = [f"user{index}" for index in range(30)]
    for account in ["root", *(each.name for each in accounts)]:
        first, *others = rng.sample(names, rng.randrange(2, 6))
        users.append(User(first, account, rng.randrange(1, 20), usage()))
        for name in others:
            share = rng.choice(_USER_SHARES)
            priority = rng.choice(["", f"Priority={rng.randrange(100)}"])
            used = rng.choice([0, usage(), usage()])
            users.append(User(name, account, share, used, options=priority))
    home = rng.choice(accounts).name
    users += [User("roamer", home, rng.randrange(1, 9), usage(), name) for name in _PARTITIONS]

    accounts.append(Account("idle", rng.choice(accounts).name, 5))
    users += [User("sleeper", "idle"), User("dozer", "idle", 3)]
    qos = {"low": "Priority=3", "high": f"Priority={rng.randrange(10, 90)}"}
    return Tree(accounts, users, qos | {"free": "Priority=7 UsageFactor=0"})


def random_config(rng: random.Random) -> Config:
    """Jobs start only in the partition `open`."""
    def weight() -> int:
        return rng.randrange(1000, 10000)

    weights = ("Age", "Assoc", "JobSize", "Partition", "QOS")
    return Config(
        plugin=STOCK, tree=random_tree(rng), clock_speed=1,
        nodes=[Nodes("thin", 2, 16, 32000), Nodes("fat", cpus=96, options="Gres=fpga:8")],
        partitions=[
            "DEFAULT State=DOWN TRESBillingWeights=CPU=1,Mem=0.25G,GRES/fpga=4",
            f"short Nodes=ALL MaxTime=600 PriorityJobFactor={rng.randrange(1, 99)} PriorityTier=2",
            f"long Nodes=ALL PriorityJobFactor={rng.randrange(1, 99)} Default=YES",
            "fat Nodes=fat1 MaxTime=2-0 PriorityJobFactor=0 PriorityTier=3",
            "open Nodes=ALL State=UP PriorityJobFactor=5",
        ],
        files={"gres.conf": "NodeName=fat1 Name=fpga Count=8 Flags=CountOnly\n"},
        settings={
            **{f"PriorityWeight{name}": weight() for name in weights},
            "PriorityWeightFairshare": 100 * weight(),
            "PriorityWeightTRES": f"CPU={weight()},Mem={weight()},GRES/fpga={weight()}",
            "PriorityMaxAge": "7-0",
            "PriorityParameters": None,
            "GresTypes": "fpga",
            "AccountingStorageTRES": "gres/fpga",
        },
    )


def submit_random_job(cluster: Cluster, rng: random.Random, *options: str) -> int:
    user = rng.choice([user for user in cluster.config.tree.users if not user.partition])
    partitions = rng.sample(_PARTITIONS, rng.choice([1, 1, 1, 2, 3]))
    qos = rng.choice(_QOS)
    words = [
        f"--account={user.account}", f"--partition={','.join(partitions)}",
        f"--qos={qos if slurm_release() >= (24, 11) else qos.split(',')[0]}",
        f"--cpus-per-task={rng.randrange(1, 17)}", f"--mem={rng.randrange(100, 8000)}",
        rng.choice(["", f"--time={rng.randrange(1, 600)}"]),
        rng.choice(["", "", f"--nice={rng.randrange(5000)}"]),
        rng.choice(["", "--gres=fpga:2", "" if "fat" in partitions else "--nodes=2"]),
    ]
    return cluster.submit(*words, *options, user=user.name)


def fill_queue(cluster: Cluster, rng: random.Random) -> None:
    """The jobs are up to nine days old, which is past PriorityMaxAge."""
    def submit(*options: str) -> int:
        return submit_random_job(cluster, rng, *options)

    free = "--partition=open --qos=free"
    running = [cluster.submit(free, f"--cpus-per-task={cpus}", user="dozer") for cpus in (2, 9)]
    for job in running:
        cluster.wait_state(job, "RUNNING")
    for _ in range(6):
        for _ in range(5):
            submit()
        cluster.clock.step(rng.randrange(DAY, 2 * DAY))

    for partition in _PARTITIONS:
        cluster.submit(f"--partition={partition}", user="roamer")
    submit("--hold")
    submit("--nice=2000000000")
    submit("--begin=now+1000days")
    submit(f"--dependency=afterok:{running[0]}")
    submit("--partition=long --qos=low", ": --partition=short --cpus-per-task=3")
    array = submit("--array=1-20")
    for options in ("--partition=long --qos=low", "--partition=short,long"):
        for change in ("Priority=4321", "Nice=-700", "SiteFactor=900", "SiteFactor=-50"):
            last = submit(options)
            cluster.scontrol(f"update JobId={last} {change}")
    cluster.scontrol(f"update JobId={array}_3 Nice=40")
    cluster.scontrol(f"hold {submit()}")
    # A scheduler that first met a job after the step would give it half a day of age at once.
    cluster.wait_accruing(last)
    cluster.clock.step(DAY // 2)
