# SPDX-License-Identifier: GPL-2.0-or-later
"""What an administrator changes under a running slurmctld has the effect that it has on stock."""

import re

import pytest

from harness import FAIRWAY, STOCK, Account, Tree, User, wait_until
from plugin.view import View, plugin_errors

TREE = Tree(
    [
        Account("science", shares=60), Account("physics", "science", 7),
        Account("biology", "science", 3), Account("arts", shares=40), Account("music", "arts", 2),
    ],
    [
        User("ana", "physics", 3, 51000), User("ben", "physics", 1, 7300),
        User("cem", "biology", 1, 9100), User("dai", "biology", 2, 170),
        User("eva", "music", 1, 26000), User("fay", "music", 5, 3700),
        User("gus", "arts", 1, 1300), User("ana", "arts", 4, 590),
    ],
    qos={"high": "Priority=10"},
)
EDITS = {
    "added": [
        "add account chemistry parent=science fairshare=5",
        "add user hal account=chemistry",
        "add user ben account=biology partition=batch fairshare=9",
    ],
    "changed": [
        "modify account arts set fairshare=400",
        "modify user cem set priority=8",
        "modify qos normal set priority=4",
        "modify user fay set fairshare=parent",
    ],
    "moved": [
        "modify account biology set parent=arts",
        "modify account music set fairshare=parent",
    ],
    "deleted": [
        "delete user gus",
        "delete account chemistry",
        "modify user ana where account=physics set RawUsage=0",
        "modify account biology set RawUsage=0",
    ],
}


def views_after_edits(make_cluster, plugin, flags):
    """The view after each kind of edit."""
    cluster = make_cluster(
        plugin=plugin, tree=TREE, slurmd=False, hurry_stock=True,
        logins=[*(user.name for user in TREE.users), "hal"],
        settings={"PriorityFlags": flags, "PriorityWeightAssoc": 900, "PriorityWeightQOS": 500},
    )
    for name in ("ana", "ben", "cem", "dai", "eva", "fay"):
        cluster.submit(user=name)
    cluster.submit("--qos=high", user="eva")

    def cache():
        text = cluster.scontrol("show assoc_mgr flags=assoc,qos")
        # The figures that a cycle works out say nothing of whether an edit has arrived.
        return re.sub(r"(Norm/Efctv|Norm/Level/Factor)=([^/]*)/\S*", r"\2", text)

    views = []
    logged = plugin_errors(cluster)
    for edits in EDITS.values():
        for edit in edits:
            before = cache()
            cluster.sacctmgr(edit)
            wait_until(lambda: cache() != before, f"slurmctld to hear of: {edit}")
        cluster.wait_cycle()
        views.append(View.of(cluster))
    assert plugin_errors(cluster) == logged
    cluster.close()
    return views


@pytest.mark.parametrize("flags", [None, "NO_FAIR_TREE"])
def test_associations_added_moved_changed_and_deleted(make_cluster, flags):
    stock, ours = (views_after_edits(make_cluster, plugin, flags) for plugin in (STOCK, FAIRWAY))
    for edit, view, expected in zip(EDITS, ours, stock):
        print("after:", edit)
        view.assert_like(expected)
