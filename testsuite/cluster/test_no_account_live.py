# SPDX-License-Identifier: GPL-2.0-or-later
"""Every report, as a user without an account, under each value of PrivateData."""

import json

import pytest

from harness import STOCK, Account, Nodes, Tree, User

TREE = Tree([Account("physics", options="GrpJobs=7")], [User("carla", "physics", usage=31337)])


@pytest.fixture(scope="module")
def cluster(make_module_cluster):
    cluster = make_module_cluster(
        plugin=STOCK, tree=TREE, logins=["carla", "guest"], slurmd=False,
        nodes=[Nodes(options="Gres=gpu:4")],
        partitions=["batch Nodes=ALL Default=YES TRESBillingWeights=CPU=1,GRES/gpu=20"],
        settings={"GresTypes": "gpu", "AccountingStorageTRES": "gres/gpu"},
    )
    cluster.waiting = cluster.submit("--gres=gpu:1", user="carla")
    return cluster


def findings(cluster, user=None):
    report = json.loads(cluster.fairway("lint", "--json", user=user, check=False).stdout)
    return {finding["rule"] for finding in report["findings"]}


@pytest.mark.parametrize("private, hides", [
    ("usage", "accounts"), ("users", "accounts"), ("jobs", "jobs"), ("nodes", "nodes"),
    ("partitions", "partitions"), ("accounts,events,reservations", None),
    ("accounts,events,jobs,nodes,partitions,reservations,usage,users", "accounts"),
])
def test_every_report_says_what_it_could_not_see(cluster, private, hides):
    cluster.restart({"PrivateData": private})
    for words in ("queue", "why", f"why {cluster.waiting}", "why --user carla", "why -A physics",
                  "forecast", "forecast -u carla", "forecast --gres=gpu:1 -t5", "lint", "policy",
                  "metrics", "snapshot", "share -a", "groups"):
        done = cluster.fairway(*words.split(), user="guest", check=False)
        text = done.stdout + done.stderr
        assert done.returncode in (0, 1) and "RPC" not in text and "error:" not in text, words
        if hides == "accounts" and words != "share -a":
            assert "31337" not in text and "GrpJobs" not in text, words
        # share keeps sshare's output, and groups has nothing to show under this policy.
        is_concerned = words not in ("share -a", "groups") and (
            hides == "accounts"
            or hides and words not in ("forecast", "why", "why -A physics", "lint"))
        assert "PrivateData" in text or not is_concerned, (words, text)
    assert findings(cluster, "guest") <= findings(cluster)


def test_gpus_keep_their_price_and_a_job_needs_an_account(cluster):
    cluster.restart({"PrivateData": "usage,users"})
    assert "20 per `gres/gpu`" in cluster.fairway("policy", user="guest").stdout
    told = cluster.fairway("forecast", "--gres=gpu:1", user="guest").stdout
    assert "can never run" in told and "guest has no account" in told
    refused = cluster.run("sbatch", "--wrap=true", user="guest", check=False)
    assert "Invalid account" in refused.stderr
