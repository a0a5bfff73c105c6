# SPDX-License-Identifier: GPL-2.0-or-later
"""What stock's commands show of a cluster, for comparing the two plugins."""

import re
from dataclasses import dataclass
from typing import Optional

import pytest

from harness import Cluster, Job

_LABELS = ("job", "partition", "user", "qos")

Terms = dict[tuple[str, ...], float]


@dataclass(frozen=True)
class View:
    #: The lines of `sshare -a -l`, with partitions.
    sshare: list[str]
    #: (job, partition, user, QOS, term) to sprio's figure.
    terms: Terms
    jobs: dict[int, Job]

    @staticmethod
    def of(cluster: Cluster, user: Optional[str] = None) -> "View":
        terms: Terms = {}
        for row in cluster.sprio(user=user):
            label = tuple(row.pop(name, "") for name in _LABELS)
            row |= dict(re.findall(r"([^,=]+)=([^,]+)", row.pop("tres")))
            terms |= {(*label, name): float(cell) for name, cell in row.items() if cell}
        sshare = cluster.run("sshare", "-alm", "-P", user=user, check=cluster.config.slurmdbd)
        return View(sshare.stdout.splitlines(), terms, cluster.jobs())

    def priorities(self) -> dict[int, int]:
        """A job with several partitions is left out: its figure is that of whichever partition
        the scheduler tried last. `terms` has each of them."""
        return {
            number: job.priority for number, job in self.jobs.items()
            if "," not in job.partition and "," not in job.qos
        }

    def assert_like(self, stock: "View") -> None:
        assert self.sshare == stock.sshare
        assert self.priorities() == pytest.approx(stock.priorities(), abs=1, rel=0)
        assert self.terms == pytest.approx(stock.terms, abs=1, rel=0)


def plugin_errors(cluster: Cluster) -> list[str]:
    return re.findall(r"error: .*priority/fairway: (.*)", cluster.log())
