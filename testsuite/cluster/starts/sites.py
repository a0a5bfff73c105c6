# SPDX-License-Identifier: GPL-2.0-or-later
"""Busy sites with all that makes a start hard to tell, from a seed.

One slurmctld serves several, which share no node, partition, account, QOS or licence. They preempt
by QOS if the seed is odd, and by partition if it is even.
"""

import random
import re
from typing import Callable, Sequence

from harness import Account, Config, Nodes, Tree, User
from help_desk.desk import gpu_line

#: Seconds between passes of either scheduler.
INTERVAL = 60
#: Time limits are far longer than that, and few are alike.
SHORTEST, LONGEST = 12, 70

#: Takes sbatch's options and a user, and gives the job's id.
Submit = Callable[[str, str], int]


class Site:
    """Four kinds of node in four partitions, and six people in three accounts."""

    #: The kinds of job that are submitted together. The first wave fills the nodes.
    waves: Sequence[Sequence[str]] = (
        ["filler"] * 4 + ["plain", "gpu", "gpu", "licence"],
        ["plain", "plain", "wide", "gpu", "feature", "licence", "either", "throttled",
         "dependent"],
        ["plain", "filler", "urgent", "urgent", "urgent", "gpu", "gpu", "feature", "feature",
         "licence", "licence", "either", "either", "course", "course", "array", "dependent",
         "dependent"],
    )

    def __init__(self, seed: int, number: int) -> None:
        self.random = rng = random.Random(f"{seed} {number}")
        self.name = name = f"s{number}"
        self.preempts_by_qos = seed % 2 == 1
        threads = rng.choice([1, 1, 2])
        plain = "Sockets=1 CoresPerSocket=8"
        self.kinds = [
            Nodes(f"{name}c", 3, 8, 16000,
                  f"Sockets=1 CoresPerSocket={8 // threads} ThreadsPerCore={threads} Feature=old"),
            Nodes(f"{name}m", 1, 16, 64000, "Sockets=2 CoresPerSocket=8 Feature=new,big Weight=5"),
            Nodes(f"{name}a", 1, 8, 32000, f"{plain} Feature=new Gres=gpu:a100:2 Weight=9"),
            Nodes(f"{name}v", 1, 8, 32000, f"{plain} Feature=old Gres=gpu:v100:4 Weight=9"),
        ]
        self.thin, self.fat, self.a100, self.v100 = (kind.names for kind in self.kinds)
        self.accounts = [f"{name}{account}" for account in ("lab", "class", "owner")]
        self.users = [(f"{account}{each}", account) for account in self.accounts for each in (1, 2)]
        self._jobs: list[int] = []
        self._grace = 60 * self._minutes(5)

    def partition_lines(self) -> list[str]:
        rng, name = self.random, self.name
        members = {
            "cpu": self.thin + self.fat, "gpu": self.a100 + self.v100,
            "condo": self.thin[1:] + self.fat, "spare": self.thin[:2] + self.v100,
        }
        options = {
            "cpu": "PriorityTier=2 PriorityJobFactor=2",
            "gpu": "PriorityTier=2 TRESBillingWeights=CPU=1,GRES/gpu=4",
            "condo": f"PriorityTier=5 AllowAccounts={name}owner",
            "spare": f"PriorityTier={rng.choice([1, 2])} QOS={name}part",
        }
        if not self.preempts_by_qos:
            options["cpu"] += " PreemptMode=REQUEUE"
            options["gpu"] += " PreemptMode=OFF"
            options["spare"] += f" PreemptMode=CANCEL GraceTime={rng.choice([0, self._grace])}"
        return [f"{name}{key} Nodes={','.join(members[key])} {options[key]}" for key in members]

    def gres_lines(self) -> str:
        return gpu_line(self.a100[0], "a100", 2) + gpu_line(self.v100[0], "v100", 4)

    def _minutes(self, minutes: int) -> int:
        """Every span of time goes through this."""
        return minutes

    def tree(self) -> Tree:
        rng, name = self.random, self.name
        limits = [
            f"GrpTRES=cpu={rng.choice([24, 32])}", f"MaxJobs={rng.choice([2, 3])}",
            f"GrpTRESRunMins=cpu={rng.choice([1500, 2000]) * self._minutes(70) // 70}",
        ]
        low, high = "Priority=1 UsageFactor=0.5", f"Priority=10 MaxJobsPU={rng.choice([1, 2])}"
        if self.preempts_by_qos:
            low += " PreemptMode=" + rng.choice(
                ["requeue", "requeue", f"cancel GraceTime={self._grace}"]
            )
            high += f" Preempt={name}low"
        return Tree(
            [Account(account, shares=rng.randint(1, 4), options=limit)
             for account, limit in zip(self.accounts, limits)],
            [User(*user, usage=rng.randrange(60000)) for user in self.users],
            {f"{name}low": low, f"{name}std": "Priority=4", f"{name}high": high,
             f"{name}part": "GrpJobs=3"},
        )

    def reservations(self, now: int) -> list[str]:
        """scontrol's words for maintenance, a course, and a licence that is set aside."""
        rng, name = self.random, self.name

        def span(earliest: int, latest: int, minutes: int) -> str:
            start = now + 60 * self._minutes(rng.randint(earliest, latest))
            length = self._minutes(rng.randint(minutes, 2 * minutes))
            return f"StartTime=uts{start} Duration={length}"

        serviced = rng.choice([self.thin + self.fat, self.fat + self.a100 + self.v100])
        return [f"ReservationName={name}{words}" for words in (
            f"maint {span(150, 180, 20)} Users=root Flags=MAINT Nodes={','.join(serviced)}",
            f"course {span(40, 60, 44)} Accounts={name}class Nodes={self.thin[0]}",
            f"demo {span(80, 120, 20)} Users=root Flags=LICENSE_ONLY Licenses={name}tool:2",
        )]

    def submit_wave(self, submit: Submit, now: int, kinds: Sequence[str]) -> None:
        """One job of each of `kinds`, in any order."""
        for kind in self.random.sample(kinds, len(kinds)):
            self._jobs.append(submit(*self._request(kind, now)))

    def _request(self, kind: str, now: int) -> tuple[str, str]:
        rng, name = self.random, self.name
        user, account = rng.choice({"urgent": self.users[4:], "course": self.users[2:4]}.get(
            kind, self.users
        ))
        partitions, qos = ["cpu"], rng.choice(["std", "std", "low"])
        minutes = rng.randint(SHORTEST, LONGEST)
        small = f"-c{rng.choice([1, 2, 3, 4])}"
        words = rng.choice([
            small, small, f"-c{rng.choice([6, 8])}", f"-n{rng.choice([5, 12])}", "-N2 -n2 -c4",
            f"-c2 --mem={rng.choice([9000, 15000, 30000])}", "-N1 --exclusive",
        ])
        if kind == "filler":
            qos, words = "low", f"-c{rng.choice([4, 6, 8])}"
            partitions = [rng.choice(["cpu", "cpu", "spare"])]
        elif kind == "urgent":
            qos, words = "high", rng.choice(["-c8", "-N2 -n2 -c6", "-c12"])
            partitions = [rng.choice(["cpu", "condo"]) if self.preempts_by_qos else "condo"]
            begin = now + 60 * self._minutes(rng.randint(10, 90))
            words += rng.choice(["", f" --begin=uts{begin}"])
        elif kind == "wide":
            words = rng.choice(["-N3 -n3 -c8", "-n20", "-N3 --ntasks-per-node=4"])
            minutes = rng.randint(SHORTEST, 30)
        elif kind == "gpu":
            partitions = ["gpu"]
            words = f"{small} --gres=gpu:{rng.choice(['a100:1', 'a100:2', 'v100:3', '1', '2'])}"
        elif kind == "feature":
            words = f"-c{rng.choice([4, 8])} -C {rng.choice(['old', 'new', 'new&big', 'old|big'])}"
        elif kind == "licence":
            words = f"{small} -L {name}tool:{rng.choice([1, 2, 2])}"
        elif kind == "either":
            partitions, words = ["cpu", "spare"], f"-c{rng.choice([2, 4, 8])}"
        elif kind == "course":
            words, minutes = f"-c6 --reservation={name}course", rng.randint(SHORTEST, 20)
        elif kind in ("array", "throttled"):
            words = f"{small} --array=0-{rng.randint(2, 4)}"
            words += f"%{rng.choice([1, 2])}" if kind == "throttled" else ""
            minutes = rng.randint(SHORTEST, 30)
        elif kind == "dependent":
            condition = rng.choice(["afterany:{}"] * 2 + [f"after:{{}}+{self._minutes(15)}"])
            words += f" -d {condition.format(rng.choice(self._jobs))}"
        places = ",".join(name + partition for partition in partitions)
        limit = self._minutes(minutes)
        return f"-A {account} -q {name}{qos} -p {places} -t {limit} {words}", user


class BriefSite(Site):
    """The same with limits of one to five minutes, for the real clock."""

    def _minutes(self, minutes: int) -> int:
        return max(1, round(minutes / 14))


class PlainSite(Site):
    """Three like nodes in one partition, and limits of a minute or two."""

    waves = (
        ["filler"] * 3,
        ["plain"] * 5 + ["wide", "licence", "licence", "licence", "throttled", "urgent", "course"],
        ["plain", "array", "dependent", "dependent", "dependent"],
    )

    def __init__(self, seed: int, number: int) -> None:
        super().__init__(seed, number)
        self.preempts_by_qos = True
        self.kinds = [Nodes(f"{self.name}c", 3, 8, 16000)]

    def partition_lines(self) -> list[str]:
        return [f"{self.name}cpu Nodes={','.join(self.thin)}"]

    def gres_lines(self) -> str:
        return ""

    def reservations(self, now: int) -> list[str]:
        start = now + self.random.randint(100, 200)
        return [f"ReservationName={self.name}course StartTime=uts{start} Duration=3"
                f" Accounts={self.name}class Nodes={self.thin[0]}"]

    def _minutes(self, minutes: int) -> int:
        return 1 if minutes < 50 else 2

    def _request(self, kind: str, now: int) -> tuple[str, str]:
        words, user = super()._request(kind, now)
        words = re.sub(r" --mem=\d+", "", words.replace("-c12", "-c8"))
        return re.sub(r"-p \S+", f"-p {self.name}cpu", words), user


def config_of(sites: Sequence[Site]) -> Config:
    trees = [site.tree() for site in sites]
    return Config(
        tree=Tree(
            [account for tree in trees for account in tree.accounts],
            [user for tree in trees for user in tree.users],
            {name: words for tree in trees for name, words in tree.qos.items()},
        ),
        nodes=[kind for site in sites for kind in site.kinds],
        partitions=[line for site in sites for line in site.partition_lines()],
        settings={
            "SchedulerParameters":
                f"batch_sched_delay=0,sched_interval={INTERVAL},bf_interval={INTERVAL}",
            "PreemptType": f"preempt/{'qos' if sites[0].preempts_by_qos else 'partition_prio'}",
            "PreemptMode": "REQUEUE",
            "PriorityParameters": None, "PriorityCalcPeriod": 5,
            "PriorityDecayHalfLife": "1-0", "PriorityMaxAge": "6:00:00",
            "PriorityWeightFairshare": 10000, "PriorityWeightAge": 10000,
            "PriorityWeightQOS": 5000, "PriorityWeightPartition": 1000,
            "PriorityWeightJobSize": 2000,
            "SelectTypeParameters": "CR_Core_Memory", "GresTypes": "gpu",
            "AccountingStorageTRES": "gres/gpu",
            "Licenses": ",".join(f"{site.name}tool:3" for site in sites),
        },
        files={"gres.conf": "".join(site.gres_lines() for site in sites)},
    )
