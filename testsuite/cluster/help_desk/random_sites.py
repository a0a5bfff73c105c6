# SPDX-License-Identifier: GPL-2.0-or-later
"""Messy sites, their jobs and their mishaps, from a seed.

One slurmctld serves many sites, which share no node, partition, account, QOS or licence. So one
pass of its schedulers takes a step at each.

Time limits and spent budgets are multiples of STEP minutes, and reservations and limits on minutes
lie well between the multiples. So the minutes that a test takes change no verdict.
"""

import dataclasses
import os
import random
from typing import Callable, Optional, Sequence

from harness import (
    STOCK, Account, Cluster, Config, Nodes, Schedulers, Tree, User, slurm_release, state,
)
from help_desk.desk import MARK, SETTINGS, Desk, Row, gpu_line
from random_limits import KINDS, NOT_ON_NODES, SHORT

STEP = 600


def seeds(*usual: int) -> Sequence[int]:
    """FAIRWAY_SITE_SEEDS, such as "7" or "10-20", replaces the usual ones."""
    first, _, last = os.environ.get("FAIRWAY_SITE_SEEDS", "").partition("-")
    return range(int(first), int(last or first) + 1) if first else usual


@dataclasses.dataclass
class Request:
    """A job before it is submitted."""

    user: str
    account: str
    qos: str
    partitions: list[str]
    minutes: int
    #: More options for sbatch.
    words: list[str]
    #: salloc gets nothing at once while a job of higher priority waits, so batch jobs are nicer.
    nice: int = 10000
    #: The options of a heterogeneous job's second part.
    second_part: str = ""
    #: What follows the id in the label of the job, or of its task that starts last.
    suffix: str = ""

    def __str__(self) -> str:
        return " ".join([
            f"-A {self.account} -q {self.qos} -p {','.join(self.partitions)} -t {self.minutes}",
            f"--nice={self.nice}", *self.words, f": {self.second_part}" if self.second_part else "",
        ])


class Site:
    """Three kinds of node in four overlapping partitions, two people with two accounts each."""

    def __init__(self, seed: int, number: int) -> None:
        self.random = rng = random.Random(f"{seed} {number}")
        self.name = name = f"s{number}"
        self._key = seed, number
        self.licence = f"{name}tool"
        self.gpu = rng.choice(["a100", "v100"])
        self.gpus = rng.choice([2, 4])
        threads = rng.choice([1, 1, 2])
        self.kinds = [
            Nodes(f"{name}c", 2, 8, 16000,
                  f"Sockets=1 CoresPerSocket={8 // threads} ThreadsPerCore={threads} Feature=old"),
            Nodes(f"{name}m", 1, 16, 64000, "Sockets=2 CoresPerSocket=8 Feature=new,big Weight=5"),
            Nodes(f"{name}g", rng.choice([1, 1, 2]), 8, 32000,
                  f"Sockets=1 CoresPerSocket=8 Feature=new Gres=gpu:{self.gpu}:{self.gpus}"),
        ]
        thin, fat, gpu = (kind.names for kind in self.kinds)
        self.nodes = thin + fat + gpu
        #: For a heterogeneous job's first part. Slurm may never start parts that want one node.
        self.nodes_without_gpus = thin + fat
        self.members = {
            f"{name}cpu": thin + fat, f"{name}gpu": gpu, f"{name}all": self.nodes,
            f"{name}condo": thin[1:] + fat,
        }
        self.accounts = [f"{name}lab", f"{name}class"]
        self.users = [f"{name}ana", f"{name}ben"]
        self.qos = [f"{name}std", f"{name}high"]
        self.partition_qos = f"{name}part"
        #: The reservations that exist, and whom each is for.
        self.reservations: dict[str, str] = {}
        #: What has been done to the site, for the message of a failure.
        self.history: list[str] = []
        self._serial = 0
        self._moved: set[str] = set()
        self.desk: Desk

    # What it is made of

    def partition_lines(self) -> list[str]:
        rng = self.random
        extras = [
            "", "TRESBillingWeights=CPU=1,GRES/gpu=4",
            f"QOS={self.partition_qos} MaxTime={5 * STEP}",
            f"PriorityTier={rng.choice([1, 5])} {rng.choice(['', '', 'OverSubscribe=EXCLUSIVE'])}",
        ]
        return [
            f"{partition} Nodes={','.join(nodes)} AllowAccounts={','.join(self.accounts)} {extra}"
            for (partition, nodes), extra in zip(self.members.items(), extras)
        ]

    def tree(self) -> Tree:
        rng = self.random
        flags = rng.choice(["", "Flags=NoDecay", "Flags=OverPartQOS", "Flags=UsageFactorSafe"])
        return Tree(
            [Account(self.name, options=f"QOS={','.join(self.qos)} DefaultQOS={self.qos[0]}"),
             *(Account(account, self.name) for account in self.accounts)],
            [User(user, account) for account in self.accounts for user in self.users],
            {self.qos[0]: "Priority=1", self.partition_qos: "Priority=0",
             self.qos[1]: f"Priority=2 UsageFactor={rng.choice([1, 2])} {flags}"},
        )

    def spent(self) -> tuple[dict[int, int], int]:
        """For one user or QOS, as write_budgets takes it: CPU, billing and wall minutes."""
        steps = self.random.choice([0, 0, 2, 6])
        return {1: steps * STEP, 5: steps * STEP}, steps * STEP // 2

    # What is going on

    def jobs(self, *states: str) -> list[Row]:
        return [
            row for row in self.desk.jobs.values()
            if row.user in self.users and (not states or row.state in states)
        ]

    def scontrol(self, words: str, check: bool = True, user: Optional[str] = None) -> bool:
        result = self.desk.scontrol(words, False, user)
        # Slurm makes the change, and then complains if the job does not suit its partition.
        is_done = result.returncode == 0 or (
            "partition configuration not available now for job" in result.stderr
        )
        assert is_done or not check, f"scontrol {words}: {result.stderr}"
        return self._note(f"scontrol {words}", is_done)

    def sacctmgr(self, words: str, check: bool = True) -> bool:
        return self._note(f"sacctmgr {words}", self.desk.sacctmgr(words, check).returncode == 0)

    def end(self, labels: Sequence[str], status: int = 0) -> None:
        if labels:
            self._note(f"end {' '.join(labels)} with status {status}", True)
            self.desk.end(labels, status)

    def cancel(self, job: str) -> None:
        self._note(f"scancel {job}", self.desk.run("scancel", job).returncode == 0)

    def submit(self, request: Request) -> Optional[str]:
        job = self.desk.submit(str(request), request.user)
        self._note(f"{job}: sbatch {request} as {request.user}", bool(job))
        return job and job + request.suffix

    def _note(self, action: str, succeeded: bool) -> bool:
        if succeeded:
            self.history.append(action)
        return succeeded

    # Jobs

    def begin_case(self, number: int) -> None:
        """Draws that follow depend on `number`, and not on how many were made before."""
        self.random = random.Random(f"{self._key} {number}")
        for partition in sorted(self._moved):
            self.move_nodes(partition, self.members[partition])
        self._moved.clear()

    def plain_request(self) -> Request:
        rng = self.random
        partition = rng.choices(list(self.members), [4, 3, 2, 2])[0]
        nodes = self.members[partition]
        shapes = [
            f"-c{rng.choice([1, 2, 3, 6, 8])}", f"-n{rng.choice([2, 5, 12])}", "-N2 -n2 -c4",
            f"-c2 --mem={rng.choice([9000, 15000, 30000])}", "-n4 --mem-per-cpu=3000",
            "-N1 --exclusive", f"-c4 -w {rng.choice(nodes)}", f"-c4 -x {rng.choice(nodes)}",
            f"-c4 -C {rng.choice(['old', 'new', 'new&big', 'old|big'])}",
            "-N2 --ntasks-per-node=3",
        ]
        has_gpus = partition.endswith("gpu") or (partition.endswith("all") and rng.random() < 0.3)
        if has_gpus and self.kinds[2].count == 1:
            shapes = [shape for shape in shapes if not shape.startswith(("-N2", "-n12"))]
        words = [rng.choice(shapes)]
        if has_gpus:
            words.append(rng.choice([
                "--gres=gpu:1", "--gres=gpu:2", f"--gres=gpu:{self.gpu}:{self.gpus}", "--gpus=2",
            ]))
        if rng.random() < 0.15:
            words.append(f"-L {self.licence}:{rng.choice([1, 2])}")
        return Request(rng.choice(self.users), rng.choice(self.accounts), rng.choice(self.qos),
                       [partition], rng.choice([1, 1, 3, 3, 8]) * STEP, words,
                       rng.choice([10000, 11000, 12000]))

    def new_job(self) -> str:
        """Submits a job, with a mishap or two that are likely to concern it. Gives its label."""
        rng = self.random
        for _ in range(200):
            request = self.plain_request()
            mishaps = rng.choices(list(MISHAPS), list(MISHAPS.values()), k=rng.choice([1, 1, 2]))
            rng.choices([_alone, _in_two_partitions, _in_two_parts], [7, 2, 1])[0](self, request)
            # What an administrator does comes afterwards, since sbatch would refuse many a job.
            later = [mishap(self, request) for mishap in dict.fromkeys(mishaps)]
            if label := self.submit(request):
                for action in filter(None, later):
                    action(label)
                return label
        raise AssertionError(f"{self.name} takes no job:\n" + "\n".join(self.history))

    def occupy(self, request: Request) -> Optional[str]:
        request.nice = 0
        job = self.desk.occupy(str(request), request.user)
        self._note(f"{job}: salloc {request} as {request.user}", bool(job))
        return job

    def reserve(self, words: str, user: str) -> Optional[str]:
        self._serial += 1
        name = f"{self.name}r{self._serial}"
        if not self.scontrol(f"create reservation ReservationName={name} Users={user} {words}",
                             check=False):
            return None
        self.reservations[name] = user
        return name

    def move_nodes(self, partition: str, nodes: Sequence[str]) -> None:
        """Until the next case."""
        self.scontrol(f"update PartitionName={partition} Nodes={','.join(nodes)}")
        self._moved.add(partition)

    def some_nodes(self, request: Request) -> list[str]:
        """Often all of the job's partition."""
        nodes = self.members[request.partitions[0]]
        return self.random.sample(nodes, max(1, len(nodes) - self.random.choice([0, 0, 1])))


def _alone(site: Site, request: Request) -> None:
    pass


def _in_two_partitions(site: Site, request: Request) -> None:
    others = [name for name in site.members if name not in request.partitions]
    request.partitions.append(site.random.choice(others))


def _in_two_parts(site: Site, request: Request) -> None:
    if request.partitions[0].endswith(("cpu", "condo")):
        request.second_part = (
            f"-A {request.account} -q {request.qos} -p {site.name}gpu -t {request.minutes} "
            f"--nice={request.nice} -c2 --gres=gpu:{site.random.choice([1, 2])}"
        )
        request.suffix = "+0"


#: What happens once the job, whose label it is given, is in the queue.
Later = Optional[Callable[[str], object]]


def _hold(site: Site, request: Request) -> Later:
    if site.random.random() < 0.5:
        return lambda label: site.scontrol(f"hold {label}")
    request.words.append("--hold")
    return None


def _begin_later(site: Site, request: Request) -> Later:
    request.words.append("--begin=now+5hours")
    return None


def _array(site: Site, request: Request) -> Later:
    if not request.second_part:
        throttle = site.random.choice([1, 2])
        request.words.append(f"--array=0-{throttle}%{throttle}")
        request.suffix = f"_{throttle}"
    return None


def _dependency(site: Site, request: Request) -> Later:
    rng = site.random
    parent = site.plain_request()
    fate = rng.choice(["waits", "waits", "is too long", "is held", "is cancelled"])
    if fate == "is too long":
        parent.partitions, parent.minutes = [f"{site.name}all"], 8 * STEP
    if fate in ("is held", "is cancelled"):
        parent.words.append("--hold")
    if not (job := site.submit(parent)):
        return None
    if rng.random() < 0.3:
        between = site.plain_request()
        between.words.append(f"-d afterok:{job}")
        request.words.append(f"-d afterany:{site.submit(between) or job}")
    else:
        request.words.append(f"-d {rng.choice(['afterok', 'afterok', 'afterany'])}:{job}")
    return (lambda _: site.cancel(str(job))) if fate == "is cancelled" else None


def _own_reservation(site: Site, request: Request) -> Later:
    start = site.random.choice(["now", f"now+{STEP * 3 // 2}minutes"])
    nodes = ",".join(site.some_nodes(request))
    words = f"StartTime={start} Duration={20 * STEP} Nodes={nodes} Flags=IGNORE_JOBS"
    if not request.second_part and (name := site.reserve(words, request.user)):
        request.words.append(f"--reservation={name}")
    return None


def _window(site: Site, request: Request) -> Later:
    rng = site.random
    start = rng.choice(["now", *(f"now+{STEP * halves // 2}minutes" for halves in (1, 1, 5))])
    flags = rng.choice(["MAINT,IGNORE_JOBS", "IGNORE_JOBS"])
    words = f"StartTime={start} Duration={STEP * 9 // 4} Nodes={','.join(site.some_nodes(request))}"
    return lambda _: site.reserve(f"{words} Flags={flags}", "root")


def _licences_taken(site: Site, request: Request) -> Later:
    if not any(word.startswith("-L") for word in request.words):
        request.words.append(f"-L {site.licence}:2")
    if site.random.random() < 0.25:
        words = f"StartTime=now Duration={STEP * 9 // 4} Licenses={site.licence}:2"
        return lambda _: site.reserve(f"{words} Flags=LICENSE_ONLY", "root")
    holder = site.plain_request()
    holder.words = ["-c1", f"-L {site.licence}:2"]
    site.occupy(holder)
    return None


def _nodes_out(site: Site, request: Request) -> Later:
    # A node that goes down takes its jobs with it.
    kind = "DOWN" if not site.jobs("RUNNING") and site.random.random() < 0.5 else "DRAIN"
    nodes = ",".join(site.some_nodes(request))
    return lambda _: site.scontrol(f"update NodeName={nodes} State={kind} Reason=repair", False)


def _nodes_busy(site: Site, request: Request) -> Later:
    for node in site.some_nodes(request):
        holder = site.plain_request()
        shapes = ["-c7", "-c8", "-c1 --mem=0", "-c1 --exclusive"]
        shapes += [f"-c1 --gres=gpu:{site.gpus}"] * 3 * (node in site.kinds[2].names)
        holder.partitions = request.partitions[:1]
        holder.words = [site.random.choice(shapes), f"-w {node}"]
        site.occupy(holder)
    return None


def _wide_job_ahead(site: Site, request: Request) -> Later:
    holder, wide = site.plain_request(), site.plain_request()
    holder.partitions = wide.partitions = request.partitions[:1]
    holder.minutes, holder.words = STEP, ["-c1"]
    wide.qos, wide.words = site.qos[1], [f"-N{len(site.members[wide.partitions[0]])} --exclusive"]
    wide.nice = 9000
    site.occupy(holder)
    site.submit(wide)
    return None


def _limit(site: Site, request: Request) -> Later:
    rng = site.random
    kind = rng.choice([*KINDS, "GrpTRESMins", "GrpTRESMins", "GrpTRES"])
    qos = [request.qos] + [site.partition_qos] * request.partitions[0].endswith("all")
    owners = [(f"qos {rng.choice(qos)}", SHORT.get(kind, kind))]
    if name := KINDS[kind][0]:
        # A running slurmctld 24.11 is not told that the users of subaccounts inherit a new limit.
        reaches_users = kind.startswith("Grp") or slurm_release() < (23, 11)
        top = site.name if reaches_users else request.account
        owners += [
            (f"account {rng.choice([request.account, top])}", name),
            (f"user {request.user} where account={request.account}", name),
        ]
    owner, name = rng.choice(owners)
    if "Jobs" in kind:
        value = str(rng.choice([0, 1, 1]))
    elif "Wall" in kind:
        value = str(rng.choice([1, 3, 7]) * STEP - 50)
    elif "Mins" in kind:
        value = f"{rng.choice(['cpu', 'billing'])}={rng.choice([2, 5, 10]) * STEP - 50}"
    elif kind == "MinTRESPerJob":
        value = rng.choice(["cpu=10", "gres/gpu=1", "node=2"])
    else:
        values = ["cpu=1", "cpu=2", "cpu=4", "billing=3", "mem=1000"]
        values += ["gres/gpu=1"] * 3 * any("gpu" in word for word in request.words[1:])
        value = rng.choice(values + ["node=1"] * (kind not in NOT_ON_NODES))
    return lambda _: site.sacctmgr(f"modify {owner} set {name}={value}", check=False)


def _partition_changed(site: Site, request: Request) -> Later:
    other_account, = set(site.accounts) - {request.account}
    other_qos, = set(site.qos) - {request.qos}
    change = site.random.choice([
        "State=DOWN", "State=INACTIVE", f"MaxTime={request.minutes - 50}", "MaxNodes=1",
        f"AllowAccounts={other_account}", f"AllowQos={other_qos}",
    ])
    return lambda _: site.scontrol(f"update PartitionName={request.partitions[0]} {change}")


def _partition_shrunk(site: Site, request: Request) -> Later:
    partition = request.partitions[0]
    node = site.random.choice(site.nodes_without_gpus if request.second_part else site.nodes)
    return lambda _: site.move_nodes(partition, [node])


def _job_changed(site: Site, request: Request) -> Later:
    """sbatch refuses a job that no node fits, but scontrol makes one."""
    change = site.random.choice(["MinMemoryNode=70000", "Features=old&big"])
    return lambda label: site.scontrol(f"update JobId={label} {change}", False, request.user)


#: With how often each happens.
MISHAPS = {
    _hold: 2, _begin_later: 2, _array: 3, _dependency: 4, _own_reservation: 3, _window: 4,
    _licences_taken: 3, _nodes_out: 4, _nodes_busy: 4, _wide_job_ahead: 3, _limit: 7,
    _partition_changed: 3, _partition_shrunk: 2, _job_changed: 1,
}


def start(
    make_cluster: Callable[[Config], Cluster], schedulers: Schedulers, sites: Sequence[Site]
) -> Desk:
    """Starts the sites' cluster, and gives each site its desk."""
    trees = [site.tree() for site in sites]
    tree = Tree(
        [account for each in trees for account in each.accounts],
        [user for each in trees for user in each.users],
        MARK | {name: words for each in trees for name, words in each.qos.items()},
    )
    cluster = make_cluster(schedulers.fitted(Config(
        plugin=STOCK, tree=tree, nodes=[kind for site in sites for kind in site.kinds],
        partitions=[line for site in sites for line in site.partition_lines()],
        settings=SETTINGS | {
            "AccountingStorageEnforce": "safe,qos", "AccountingStorageTRES": "gres/gpu",
            "SelectTypeParameters": "CR_Core_Memory", "PriorityWeightFairshare": 0,
            "PriorityWeightQOS": 5000, "PriorityWeightPartition": 100000,
            "Licenses": ",".join(f"{site.licence}:3" for site in sites),
        },
        files={"gres.conf": "".join(
            gpu_line(",".join(site.kinds[2].names), site.gpu, site.gpus) for site in sites
        )},
    )))
    _spend_budgets(cluster, sites, trees)
    desk = Desk(cluster, schedulers)
    for site in sites:
        site.desk = desk
    return desk


def _spend_budgets(cluster: Cluster, sites: Sequence[Site], trees: Sequence[Tree]) -> None:
    def ids(query: str) -> dict[tuple[str, ...], int]:
        rows = (line.split("|") for line in cluster.sacctmgr(f"-nP show {query}").splitlines())
        return {tuple(row[:-1]): int(row[-1]) for row in rows}

    users, qos = ids("assoc format=account,user,id"), ids("qos format=name,id")
    cluster.stop_controller()
    state.write_budgets(cluster.state_dir / "assoc_usage", {
        users[user.account, user.name]: site.spent()
        for site, tree in zip(sites, trees) for user in tree.users
    }, cluster.clock.now())
    state.write_budgets(cluster.state_dir / "qos_usage", {
        qos[name, ]: site.spent() for site, tree in zip(sites, trees) for name in tree.qos
    }, cluster.clock.now())
    cluster.start_controller()
    cluster.hail_nodes()
