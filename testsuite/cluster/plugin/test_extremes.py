# SPDX-License-Identifier: GPL-2.0-or-later
"""Deep chains, 32-bit shares and weights and huge usage give finite, ordered priorities."""

import math

import pytest

from harness import Account, Tree, User
from plugin.view import plugin_errors

DEPTH = 60
#: Slurm keeps the last two 32-bit numbers as marks.
MOST = 2**32 - 3
#: The database holds shares as signed numbers, and the largest means "parent".
MOST_SHARES = 2**31 - 2
#: Equal shares, and more usage each.
DEEP_USERS = {"idle": 0, "light": 1e15, "heavy": 1e17, "glutton": 1e18}


@pytest.fixture(scope="module")
def site(make_module_cluster):
    chain = [f"level{depth}" for depth in range(DEPTH)]
    # In each level that has three of these, slurmctld's own 32-bit sum of shares wraps around.
    accounts = [Account(name, above, MOST_SHARES) for name, above in zip(chain, ["root", *chain])]
    accounts += [Account(name, "root", MOST_SHARES) for name in ("wide", "empty")]
    users = [User(name, chain[-1], MOST_SHARES, usage) for name, usage in DEEP_USERS.items()]
    users += [User("rich", "wide", MOST_SHARES, 3e17), User("richer", "wide", MOST_SHARES, 1e17)]
    users += [User("richest", "wide", MOST_SHARES, 1), User("poor", "wide", 3, 1e17)]
    cluster = make_module_cluster(tree=Tree(accounts, users), slurmd=False)
    jobs = {user.name: cluster.submit(user=user.name) for user in users}
    return cluster, jobs


def priorities(site, settings):
    cluster, jobs = site
    logged = plugin_errors(cluster)
    cluster.reconfigure(settings)
    cluster.wait_cycle()
    assert plugin_errors(cluster) == logged
    queue = cluster.jobs()
    return {name: queue[job].priority for name, job in jobs.items()}


@pytest.mark.parametrize("flags", [None, "NO_FAIR_TREE", "DEPTH_OBLIVIOUS"])
def test_priorities_are_finite_and_ordered(site, flags):
    found = priorities(site, {"PriorityFlags": flags, "PriorityWeightFairshare": MOST})
    assert MOST >= found["idle"] > found["light"] > found["heavy"] > found["glutton"] >= 1
    assert MOST >= found["richest"] > found["richer"] > found["rich"] > found["poor"] >= 1

    shares = site[0].shares()
    assert float(shares["level0", ""]["RawUsage"]) == pytest.approx(sum(DEEP_USERS.values()))
    assert shares["wide", ""]["NormShares"] == "0.333333"
    for row in shares.values():
        for column in ("NormShares", "NormUsage", "EffectvUsage", "FairShare"):
            assert math.isfinite(float(row[column] or 0))
        assert 0 <= float(row["FairShare"] or 0) <= 1


def test_weights_that_add_up_past_32_bits_saturate(site):
    weights = {f"PriorityWeight{name}": MOST for name in ("Fairshare", "JobSize", "Partition")}
    found = priorities(site, weights | {"PriorityFlags": None})
    assert set(found.values()) == {2**32 - 1}
