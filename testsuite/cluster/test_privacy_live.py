# SPDX-License-Identifier: GPL-2.0-or-later
"""What reports of a running cluster give away: credentials, and what PrivateData hides."""

import json

import pytest

from harness import Account, Tree, User

TREE = Tree(
    [Account("physics", shares=30), Account("biology")],
    [User("carla", "physics", usage=31337), User("oscar", "biology")],
)


@pytest.fixture(scope="module")
def cluster(make_module_cluster):
    cluster = make_module_cluster(
        tree=TREE, logins=["carla", "oscar", "prometheus"], slurmd=False,
        partitions=["bigmem Nodes=ALL Default=YES"],
        settings={"JobCompPass": "hunter1", "JobCompLoc": "https://u:hunter2@h/?token=hunter3",
                  "JobCompParams": "password=hunter4",
                  "PriorityParameters": "calc_period=1,secret=hunter5"},
    )
    cluster.sacctmgr("modify user oscar set AdminLevel=Operator")
    cluster.submit(user="carla")
    return cluster


def published(cluster, user, *options):
    return "".join(cluster.fairway(command, *options, user=user).stdout
                   for command in ("metrics", "policy"))


def test_no_credential_is_saved_or_logged(cluster):
    assert "hunter" in cluster.scontrol("show config")
    text = "".join(result.stdout + result.stderr for command in ("snapshot", "lint", "policy")
                   for result in [cluster.fairway(command, "--json", check=False)])
    assert "hunter" not in text + cluster.log()
    assert str(cluster.services.munge_socket()) not in text and "calc_period=1" in text


@pytest.mark.parametrize("private, hidden, shown", [
    ("jobs", ["_jobs"], ["31337"]),
    ("usage", ["31337", "`physics`", "fairway_shares"], ["eligible_jobs"]),
    ("accounts,jobs,nodes,partitions,usage,users",
     ["31337", "carla", "oscar", "physics", "biology", "bigmem", "_jobs"], ["fairway_info"]),
])
def test_nobody_publishes_what_is_private(cluster, private, hidden, shown):
    cluster.restart({"PrivateData": private})
    saved = cluster.site.write("root.json", cluster.fairway("snapshot").stdout)
    texts = [published(cluster, user) for user in (None, "oscar", "carla", "prometheus")]
    for text in (*texts, published(cluster, None, "--from", saved)):
        assert [word for word in hidden if word in text] == []
        assert [word for word in shown if word not in text] == []
        assert "Left out under PrivateData" in text
    for user in (None, "oscar"):
        text = published(cluster, user, "--include-private")
        assert [word for word in hidden if word not in text] == []


def test_an_anonymised_cluster_has_the_same_queue(cluster):
    cluster.restart({"PrivateData": None})
    named = cluster.fairway("snapshot").stdout
    anonymous = cluster.fairway("snapshot", "--anonymise", "--from", "-", stdin=named).stdout
    for name in ("carla", "physics", "bigmem", str(cluster.folder), "hunter"):
        assert name not in anonymous
    before, after = (json.loads(text) for text in (named, anonymous))
    settings = {each["key"]: each["value"] for each in before["config"]}
    changed = {each["key"] for each in after["config"] if each["value"] != settings[each["key"]]}
    assert changed == {"PriorityParameters"}
    assert [(job["reason"], job["placements"]) for job in after["jobs"]] == [
        (job["reason"], job["placements"]) for job in before["jobs"]
    ]
