# SPDX-License-Identifier: GPL-2.0-or-later
"""Prints etc/example/site.json: a snapshot of a private cluster under the stock plugin.

It has the settings of etc/example/slurm.conf, and the people of etc/simulate. Run it as root.
"""

import json
import re
import sys
from pathlib import Path

from harness import CLUSTER_NAME, STOCK, Account, Cluster, Config, Nodes, Tree, User, wait_until

SLURM_CONF = Path(__file__).resolve().parents[1] / "etc/example/slurm.conf"
HOUR = 3600
#: Tuesday 4 February 2025, 09:00 UTC.
TAKEN = 1738659600

SHARES = {"physics": 35, "biology": 30, "chemistry": 25, "teaching": 10}
#: Billing-hours of history.
USAGE = {
    "physics": {"ana": 9100, "chen": 3300, "gita": 420},
    "biology": {"ben": 3900, "eli": 1250, "ines": 160},
    "chemistry": {"dara": 2700, "femi": 2150},
    "teaching": {"hugo": 610, "jun": 45},
}
BUDGETS = {"chemistry": "GrpTRESMins=cpu=300000", "femi": "GrpWall=6000"}
TREE = Tree(
    [Account(name, shares=shares, options=BUDGETS.get(name, ""))
     for name, shares in SHARES.items()],
    [User(name, account, usage=hours * HOUR, options=BUDGETS.get(name, ""))
     for account, users in USAGE.items() for name, hours in users.items()],
    qos={"normal": "Priority=0", "short": "Priority=10 MaxWall=4:00:00"},
)

#: Hours before the snapshot, user, and sbatch's options. Ids count from 1230.
RUNNING = [
    (20, "ana", "-J lattice -N4 -n64 -t 2-0"),
    (20, "chen", "-J plasma -N1 -n16 -t 1-0"),
    (9, "ben", "-J assemble -N2 -n32 -t 1-12"),
    (9, "femi", "-J dft -N1 -n16 -t 12:00:00"),
]
PENDING = [
    (8, "dara", "-J relax -c8 -q short -t 10:00:00"),
    (8, "ana", "-J lattice -N2 -n32 -t 1-0"),
    (8, "ana", "-J scan -c4 -t 2:00:00 --array=1-50%5"),
    (5, "femi", "-J prepare -c2 --hold"),
    (5, "femi", "-J dft -N1 -n16 -t 12:00:00 -d afterok:1237"),
    (5, "femi", "-J plot -d afterok:1238"),
    (2, "eli", "-J align -N1 -n16 -t 8:00:00"),
    (2, "ana", "-J check -c2 -p debug -t 20"),
    (1, "hugo", "-J marking -c4 -q short -t 1:00:00"),
]


def site_config() -> Config:
    lines = [line.split("=", 1) for line in SLURM_CONF.read_text().splitlines() if "=" in line]
    own = ("ClusterName", "SlurmctldHost", "NodeName", "PartitionName")
    settings = {key: value for key, value in lines if key not in own}
    return Config(
        plugin=STOCK, hurry_stock=True, tree=TREE, clock_start=TAKEN - RUNNING[0][0] * HOUR,
        settings={**settings, "FirstJobId": 1230, "PriorityParameters": None},
        nodes=[Nodes(count=8, cpus=16, memory=65536)],
        partitions=[value for key, value in lines if key == "PartitionName"],
    )


def take_snapshot(cluster: Cluster) -> str:
    def go_to(hours_before: int) -> None:
        if cluster.clock.now() < TAKEN - hours_before * HOUR:
            cluster.clock.set(TAKEN - hours_before * HOUR)
            cluster.wait_cycle()

    for hours_before, user, options in RUNNING:
        go_to(hours_before)
        cluster.allocate(options, user=user)
    for hours_before, user, options in PENDING:
        go_to(hours_before)
        cluster.submit(options, user=user)
    go_to(0)
    cluster.wait_cycle()
    wait_until(lambda: "None" not in cluster.run("squeue", "-h", "-tPD", "-o%r").stdout, "reasons")
    return cluster.fairway("snapshot").stdout


def without_plumbing(snapshot: str) -> str:
    """Takes out the private cluster's name, folders, hosts and ports."""
    def tidied(line: re.Match[str]) -> str:
        kept = [each for each in json.loads(line[1])
                if not re.search("Host|Port|Communication|=/", "{key}={value}".format(**each))]
        return f'"config":{json.dumps(kept, separators=(",", ":"))},'

    text = re.sub(r'^"config":(.*),$', tidied, snapshot, flags=re.M)
    return text.replace(f'"{CLUSTER_NAME}"', '"example"')


if __name__ == "__main__":
    with Cluster(site_config()) as site:
        sys.stdout.write(without_plumbing(take_snapshot(site)))
