# SPDX-License-Identifier: GPL-2.0-or-later
"""GridUnesp's published table, and how its usage fades."""

import pytest

from harness import REFERENCE_TABLE, reference_tree

COLUMNS = ("RawShares", "NormShares", "RawUsage", "EffectvUsage", "FairShare")
DAY = 86400


@pytest.fixture(scope="module")
def site(make_module_cluster):
    cluster = make_module_cluster(
        tree=reference_tree(), logins=["spock", "hermione", "picard"], slurmd=False, clock_speed=1
    )
    jobs = {name: cluster.submit(user=name) for name in cluster.config.logins}
    shares, queue = cluster.shares(), cluster.jobs()
    priorities = {name: queue[job].priority for name, job in jobs.items()}
    state = cluster.copy_state()
    return cluster, state, cluster.last_cycle(), shares, priorities


def test_the_published_table(site):
    *_, shares, priorities = site
    table = {key: tuple(shares[key][name] for name in COLUMNS) for key in REFERENCE_TABLE}
    assert table == REFERENCE_TABLE
    assert priorities == {"hermione": 27583, "spock": 22102, "picard": 21922}


@pytest.mark.parametrize("half_life, days, part", [
    ("14-0", 14, 1 / 2), ("14-0", 28, 1 / 4), ("0", 28, 1),
])
def test_usage_fades_by_the_half_life(site, half_life, days, part):
    cluster, state, saved_at, before, _ = site
    cluster.configure({"PriorityDecayHalfLife": half_life})
    cluster.rewind(state, at=saved_at + days * DAY)
    after = cluster.shares()
    for key in REFERENCE_TABLE:
        # The tolerance is three minutes of decay.
        expected = int(before[key]["RawUsage"]) * part
        assert int(after[key]["RawUsage"]) == pytest.approx(expected, rel=1e-4)
        assert after[key]["FairShare"] == before[key]["FairShare"]
