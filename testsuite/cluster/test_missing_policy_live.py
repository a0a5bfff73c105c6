# SPDX-License-Identifier: GPL-2.0-or-later
"""slurmctld keeps its last good policy when fairway.conf is emptied or is no file."""

import json

import pytest

from harness import Account, Tree, User, wait_until
from unusable_files import UNUSABLE

GOOD = "QueueTimeWeight=0 UserWeight=1\nUser=ana Priority=4321\n"
KEPT = "keeping the last good policy=maui"


@pytest.fixture
def cluster(make_cluster):
    cluster = make_cluster(
        tree=Tree([Account("lab")], [User("ana", "lab")]), slurmd=False,
        settings={"PriorityParameters": "policy=maui,calc_period=1"}, files={"fairway.conf": GOOD},
    )
    cluster.configure(files={})
    return cluster


def new_priority(cluster):
    job = cluster.submit(user="ana")
    cluster.wait_cycle()
    return cluster.job(job).priority


def test_the_last_good_policy_stays(cluster):
    path = cluster.folder / "fairway.conf"
    for kind, make in UNUSABLE.items():
        logged = cluster.log().count(KEPT)
        path.unlink()
        make(path)
        cluster.reconfigure()
        wait_until(lambda: cluster.log().count(KEPT) > logged, f"the error about: {kind}")
        assert new_priority(cluster) == 4321, kind
        assert json.loads(cluster.fairway("snapshot").stdout)["has_tables"] is False, kind


@pytest.mark.parametrize("kind", ["empty", "pipe"])
def test_it_stays_across_a_crash(cluster, kind):
    cluster.kill_controller()
    (cluster.folder / "fairway.conf").unlink()
    UNUSABLE[kind](cluster.folder / "fairway.conf")
    cluster.start_controller()
    assert KEPT in cluster.log() and new_priority(cluster) == 4321


def test_a_version_line_alone_asks_for_the_defaults(cluster):
    cluster.restart(files={"fairway.conf": "Version=1\n"})
    assert KEPT not in cluster.log() and new_priority(cluster) < 4321
