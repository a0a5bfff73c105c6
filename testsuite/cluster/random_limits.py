# SPDX-License-Identifier: GPL-2.0-or-later
"""Random limits, spent budgets and jobs, from a seed.

All times are multiples of STEP minutes, so a job often fits a limit exactly, and the seconds that
a test takes change no verdict.
"""

import random
from typing import Sequence

from harness import Account, User

STEP = 300
USERS = ("ana", "ben")
#: What a job has of each TRES for one CPU, and Slurm's id for it.
UNITS = {"cpu": 1, "mem": 100, "node": 1, "billing": 1, "license/tool": 1}
TRES_IDS = {"cpu": 1, "mem": 2, "node": 4, "billing": 5}

#: sacctmgr's name on a QOS: its name on an association, and the values to draw from.
KINDS: dict[str, tuple[str, Sequence[int]]] = {
    "GrpJobs": ("GrpJobs", range(1, 5)),
    "MaxJobsPerUser": ("MaxJobs", range(1, 3)),
    "MaxJobsPerAccount": ("", range(1, 4)),
    "GrpWall": ("GrpWall", range(2 * STEP, 9 * STEP, STEP)),
    "MaxWall": ("MaxWallDurationPerJob", range(STEP, 6 * STEP, STEP)),
    "GrpTRES": ("GrpTRES", range(2, 8)),
    "MaxTRESPerUser": ("", range(2, 6)),
    "MaxTRESPerAccount": ("", range(2, 7)),
    "MaxTRESPerJob": ("MaxTRESPerJob", range(1, 4)),
    "MaxTRESPerNode": ("MaxTRESPerNode", (1, 1, 2)),
    "MinTRESPerJob": ("", (2, 3, 1)),
    "GrpTRESMins": ("GrpTRESMins", range(4 * STEP, 25 * STEP, 2 * STEP)),
    "GrpTRESRunMins": ("GrpTRESRunMins", range(4 * STEP, 21 * STEP, 2 * STEP)),
    "MaxTRESMinsPerJob": ("MaxTRESMinsPerJob", range(2 * STEP, 9 * STEP, 2 * STEP)),
    "MaxTRESRunMinsPerUser": ("", range(4 * STEP, 15 * STEP, 2 * STEP)),
    "MaxTRESRunMinsPerAccount": ("", range(4 * STEP, 17 * STEP, 2 * STEP)),
}
#: Slurm counts a node that jobs share once, and which they will share is not known beforehand.
NOT_ON_NODES = {"GrpTRES", "MaxTRESPerUser", "MaxTRESPerAccount", "MaxTRESPerNode"}
#: The only spellings that every release takes.
SHORT = {
    "MaxTRESRunMinsPerUser": "MaxTRESRunMinsPU", "MaxTRESRunMinsPerAccount": "MaxTRESRunMinsPA",
}


class Department:
    """A partition, three QOS and a small tree, which share no limit with any other department.

    Its owners draw from the same few kinds of limit, so that they often override each other.
    """

    def __init__(self, seed: int, number: int) -> None:
        self.random = rng = random.Random(f"{seed} {number}")
        self.name = name = f"d{number}"
        # Taking the first kind in turn covers them all with few departments.
        kinds = [list(KINDS)[number % len(KINDS)], *rng.sample(list(KINDS), 2)]
        self.pool = {kind: self._tres_for(kind) for kind in kinds}
        on_account = bool(KINDS[kinds[0]][0]) and rng.random() < 0.5
        self.qos = {f"{name}{part}": self._qos(part == "x" and not on_account) for part in "xyp"}
        self.partition = f"{name} Nodes=ALL" + (f" QOS={name}p" if rng.random() < 0.6 else "")
        self.accounts = [Account(name, options=self._limits(on_qos=False, surely=on_account))] + [
            Account(f"{name}{part}", name, options=self._limits(on_qos=False)) for part in "ab"
        ]
        self.users = [
            User(user, account.name, options=self._limits(on_qos=False))
            for account in self.accounts[1:] for user in USERS
        ]

    def _tres_for(self, kind: str) -> str:
        names = [name for name in UNITS if name != "node" or kind not in NOT_ON_NODES]
        return self.random.choice(names) if "TRES" in kind else ""

    def _limits(self, on_qos: bool, surely: bool = False) -> str:
        """With `surely`, they include a tight limit of the first kind."""
        words = []
        for rank, (kind, tres) in enumerate(self.pool.items()):
            on_association, values = KINDS[kind]
            name = SHORT.get(kind, kind) if on_qos else on_association
            tight = surely and rank == 0
            if tight or (name and self.random.random() < (0.25 if rank == 0 else 0.12)):
                value = self.random.choice(values[:2] if tight else values)
                words.append(f"{name}={tres}={value * UNITS[tres]}" if tres else f"{name}={value}")
        return " ".join(words)

    def _qos(self, surely: bool) -> str:
        rng = self.random
        words = [self._limits(True, surely), f"UsageFactor={rng.choice([1, 1, 0, 0.5, 2])}"]
        if rng.random() < 0.4:
            words.append(f"LimitFactor={rng.choice([0.5, 1.5, 2])}")
        if flags := [flag for flag in ("OverPartQOS", "UsageFactorSafe") if rng.random() < 0.4]:
            words.append(f"Flags={','.join(flags)}")
        return " ".join(words)

    def spent(self) -> tuple[dict[int, int], int]:
        """For one user or QOS, as write_budgets takes it."""
        steps = self.random.choice([0, 0, 2, 4, 8])
        return {at: steps * STEP * UNITS[name] for name, at in TRES_IDS.items()}, steps * STEP // 2

    def job(self) -> tuple[str, str]:
        """Its user, and its options for sbatch."""
        rng = self.random
        user = rng.choices(self.users, [5, 2, 1, 1])[0]
        qos = rng.choices(list(self.qos), [6, 2, 1])[0]
        nodes, licences = rng.choice([1, 1, 2]), rng.choice([0, 1, 2])
        return user.name, (
            f"-p {self.name} -A {user.account} --qos={qos} -N{nodes} "
            f"-n{nodes} -c{rng.choice([1, 1, 2])} -t{rng.choice([2, 4]) * STEP}"
            + (f" -L tool:{licences}" if licences else "")
        )
