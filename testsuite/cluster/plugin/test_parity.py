# SPDX-License-Identifier: GPL-2.0-or-later
"""Both plugins start from one saved state, at one time, and must show the same.
`fairway verify` must find nothing unexplained under either.

FAIRWAY_PARITY_SEEDS=N tries every setting in every algorithm on N sites.
"""

import os
import random

import pytest

from harness import FAIRWAY, STOCK, Cluster
from plugin.random_site import fill_queue, random_config, submit_random_job
from plugin.verifying import assert_alterations_are_caught, verified
from plugin.view import View, plugin_errors

ALGORITHMS = ["", "NO_FAIR_TREE", "DEPTH_OBLIVIOUS"]
FLAGS = [
    "ACCRUE_ALWAYS", "INCR_ONLY", "CALCULATE_RUNNING", "MAX_TRES", "NO_NORMAL_ALL",
    "NO_NORMAL_ASSOC", "NO_NORMAL_PART", "NO_NORMAL_QOS", "NO_NORMAL_TRES",
    "SMALL_RELATIVE_TO_TIME", "MAX_TRES_GRES",
]
SETTINGS = {"PriorityFavorSmall": "YES", "FairShareDampeningFactor": 5}


def cases():
    def case(seed, algorithm, *choices):
        marks = [pytest.mark.slurm(since="25.5")] if "MAX_TRES_GRES" in choices else []
        name = "-".join([f"seed{seed}", algorithm or "FAIR_TREE", *choices])
        return pytest.param(seed, [algorithm, *choices], id=name, marks=marks)

    if seeds := int(os.environ.get("FAIRWAY_PARITY_SEEDS", 0)):
        return [
            case(seed, algorithm, choice) for seed in range(1, seeds + 1)
            for algorithm in ALGORITHMS for choice in [*FLAGS, *SETTINGS]
            # Stock would keep the priorities of its first cycle, which are not yet right.
            if (algorithm, choice) != ("DEPTH_OBLIVIOUS", "INCR_ONLY")
        ]
    return [
        *(case(1, ALGORITHMS[index % 3], flag) for index, flag in enumerate(FLAGS)),
        *(case(2, algorithm) for algorithm in ALGORITHMS),
        case(2, "", "PriorityFavorSmall"),
        case(2, "NO_FAIR_TREE", "FairShareDampeningFactor", "CALCULATE_RUNNING", "NO_NORMAL_ALL"),
        case(2, "DEPTH_OBLIVIOUS", *SETTINGS, "SMALL_RELATIVE_TO_TIME"),
    ]


class Sites:
    """Keeps the cluster of the seed that was last asked for."""

    def __init__(self, services):
        self.services = services
        self.seed = self.cluster = self.state = self.moment = None

    def open(self, seed):
        if seed != self.seed:
            self.close()
            rng = random.Random(seed)
            self.cluster = Cluster(random_config(rng), self.services).start()
            fill_queue(self.cluster, rng)
            self.state = self.cluster.copy_state()
            self.moment = self.cluster.clock.now() + 60
            self.seed = seed

    def view(self, plugin, choices):
        flags = ",".join(each for each in choices if each and each not in SETTINGS)
        settings = {name: value if name in choices else None for name, value in SETTINGS.items()}
        is_late = plugin == STOCK and "DEPTH_OBLIVIOUS" in choices
        settings["PriorityFlags"] = flags or None
        self.cluster.configure(settings, plugin=plugin, hurry_stock=is_late)
        self.cluster.rewind(self.state, at=self.moment)
        if is_late:
            # Stock uses a user's usage only once it has been asked for it, from the next cycle on.
            self.cluster.shares()
            self.cluster.wait_cycle()
        # These get their priority on submission, not from a cycle.
        rng = random.Random(self.seed)
        for _ in range(4):
            submit_random_job(self.cluster, rng)
        view = View.of(self.cluster)
        report = verified(self.cluster)
        assert report["plugin"]["running"] == plugin
        assert report["associations"]["compared"] == len(view.sshare) - 1
        assert report["jobs"]["compared"] > (0 if "INCR_ONLY" in choices else 40)
        if plugin == STOCK and len(choices) == 1:
            assert_alterations_are_caught(self.cluster)
            by_commands = verified(self.cluster, env={"FAIRWAY_SOURCE": "commands"})
            assert by_commands["jobs"]["compared"] > 40
        return view

    def close(self):
        if self.cluster:
            self.cluster.close()
        self.seed = self.cluster = None


@pytest.fixture(scope="module")
def sites(services):
    sites = Sites(services)
    yield sites
    sites.close()


@pytest.mark.parametrize("seed, choices", cases())
def test_shares_and_priorities_are_stocks(sites, seed, choices):
    sites.open(seed)
    stock, ours = (sites.view(plugin, choices) for plugin in (STOCK, FAIRWAY))
    assert len(stock.sshare) > 50
    assert len(set(stock.priorities().values())) > 15
    assert {0, 4321} < set(stock.priorities().values())
    ours.assert_like(stock)
    assert plugin_errors(sites.cluster) == []
