# SPDX-License-Identifier: GPL-2.0-or-later
"""Everybody sees what stock would show them: under PrivateData, and through slurmrestd."""

import json

import pytest

from harness import FAIRWAY, STOCK, small_tree
from plugin.view import View

OWNERS = ("kirk", "spock", "hermione", "potter")
#: A user, the coordinator of startrek, an operator, and somebody with no association.
VIEWERS = ("kirk", "picard", "malfoy", "stranger")


@pytest.fixture(scope="module")
def site(make_module_cluster):
    tree = small_tree()
    cluster = make_module_cluster(
        plugin=STOCK, tree=tree, slurmd=False,
        logins=[*(user.name for user in tree.users), "stranger"],
    )
    cluster.sacctmgr("add coordinator account=startrek names=picard")
    cluster.sacctmgr("modify user malfoy set adminlevel=operator")
    for name in OWNERS:
        cluster.submit(user=name)
    return cluster, cluster.copy_state()


def under_both(site, settings, read):
    cluster, saved = site
    for plugin in (STOCK, FAIRWAY):
        cluster.configure({"PrivateData": None, "PriorityFlags": None} | settings, plugin=plugin)
        cluster.rewind(saved)
        yield read(cluster)


@pytest.mark.parametrize("private", [
    "jobs", "usage", "accounts,events,nodes,partitions,reservations,users",
    "accounts,events,jobs,nodes,partitions,reservations,usage,users",
])
def test_private_data(site, private):
    stock, ours = under_both(
        site, {"PrivateData": private},
        lambda cluster: {name: View.of(cluster, name) for name in VIEWERS},
    )
    for name in VIEWERS:
        ours[name].assert_like(stock[name])

    owners_seen = [len({label[2] for label in ours[name].terms}) for name in VIEWERS]
    assert owners_seen == ([1, 2, 4, 0] if "jobs" in private else [4, 4, 4, 4])
    sees_hermione = ["hermione" in "".join(ours[name].sshare) for name in VIEWERS]
    assert sees_hermione == ([False, False, True, False] if "usage" in private else [True] * 4)


def rest_shares(cluster):
    """slurmrestd answers one request on its standard input. It refuses to run as root."""
    request = r"GET /slurm/v0.0.42/shares HTTP/1.1\r\nConnection: close\r\n\r\n"
    server = "slurmrestd -a rest_auth/local -s slurmctld -d v0.0.42"
    reply = cluster.run(
        "sh", "-c", f"printf '{request}' | {server} | cat", user="malfoy",
        env={"SLURMRESTD_SECURITY": "disable_unshare_sysv,disable_unshare_files"},
    )
    head, _, body = reply.stdout.partition("\r\n\r\n")
    assert head.startswith("HTTP/1.1 200"), reply
    # A complaint about the end of its input may follow.
    return json.JSONDecoder().raw_decode(body)[0]["shares"]


@pytest.mark.slurm(since="24.11")
@pytest.mark.parametrize("flags", [None, "NO_FAIR_TREE"])
def test_rest_shares(site, flags):
    stock, ours = under_both(site, {"PriorityFlags": flags}, rest_shares)
    assert len(stock["shares"]) == 11

    def to_12_digits(shares):
        return json.loads(json.dumps(shares), parse_float=lambda text: f"{float(text):.12g}")

    assert to_12_digits(ours) == to_12_digits(stock)
