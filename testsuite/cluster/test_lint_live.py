# SPDX-License-Identifier: GPL-2.0-or-later
"""`fairway lint` and `fairway policy` as an ordinary user, and on what Slurm's own tools write."""

import json
import re

import pytest

from harness import CLUSTER_NAME, FAIRWAY, PARENT, STOCK, Account, Nodes, Tree, User, wait_until

TREE = Tree(
    [Account("physics", shares=60), Account("biology", shares=40, options="GrpTRESMins=cpu=6000")],
    [User("ana", "physics"), User("ben", "physics", PARENT), User("cat", "biology")],
    qos={"q10": "Priority=10", "q20": "Priority=20", "q30": "Priority=30"},
)
SETTINGS = {
    "PriorityParameters": None,
    "PriorityDecayHalfLife": "14-0",
    "PriorityMaxAge": 7,
    "PriorityWeightAge": 1000,
    "PriorityWeightQOS": 1_000_000,
    "PriorityFlags": "ACCRUE_ALLWAYS",
    "FairShareDampeningFactor": 5,
}
OF_SETTINGS = {"minutes-not-days", "dampening-unused"}
OF_PARTITIONS = {"partition-priority", "partition-weight-zero"}
OF_ACCOUNTS = {"root-shares", "parent-shares", "budget-refills"}


@pytest.fixture(scope="module")
def cluster(make_module_cluster):
    return make_module_cluster(
        plugin=STOCK, tree=TREE, settings=SETTINGS, slurmd=False, nodes=[Nodes(count=4)],
        partitions=["batch Nodes=ALL Default=YES", "debug Nodes=ALL Priority=700"],
    )


def lint(cluster, *files, **options):
    done = cluster.fairway("lint", "--json", *files, user="ana", check=False, **options)
    assert done.stdout, done.stderr
    report = json.loads(done.stdout)
    assert done.returncode == (1 if report["findings"] else 0)
    return {finding["rule"]: finding for finding in report["findings"]}, report["unseen"]


def test_lint_under_stock_points_into_slurm_conf(cluster):
    found, unseen = lint(cluster)
    assert set(found) == OF_SETTINGS | OF_PARTITIONS | OF_ACCOUNTS | {"unknown-flag"}
    assert unseen == []
    lines = cluster.slurm_conf.read_text().splitlines()
    assert found["minutes-not-days"]["file"] == str(cluster.slurm_conf)
    assert lines[found["minutes-not-days"]["line"] - 1] == "PriorityMaxAge=7"
    assert "59.4%" in found["root-shares"]["message"]


def test_a_cluster_chosen_by_name_has_no_lines(cluster):
    found, unseen = lint(cluster, "-M", CLUSTER_NAME)
    assert set(found) == OF_SETTINGS | OF_PARTITIONS | OF_ACCOUNTS
    assert {(one["file"], one["line"]) for one in found.values()} == {("cluster test", None)}
    assert "spelling" in unseen[0]


def test_slurm_does_what_lint_says(cluster):
    report = cluster.scontrol("show config")
    assert re.search(r"^PriorityMaxAge += 00:07:00$", report, re.MULTILINE)
    assert "ACCRUE" not in report
    assert "PriorityTier=700" in cluster.scontrol("show partition debug")
    assert cluster.shares()["physics", ""]["NormShares"] == "0.594059"


def test_what_scontrol_and_sacctmgr_write(cluster):
    dump = cluster.folder / "accounts.cfg"
    cluster.sacctmgr(f"dump {CLUSTER_NAME} file={dump}")
    dump.chmod(0o644)
    found, _ = lint(cluster, "-", dump, stdin=cluster.scontrol("show config"))
    assert set(found) == OF_SETTINGS | OF_ACCOUNTS
    assert "'ben'" in dump.read_text().splitlines()[found["parent-shares"]["line"] - 1]


def test_a_snapshot(cluster):
    snapshot = cluster.fairway("snapshot", user="ana").stdout
    found, _ = lint(cluster, "--from", "-", stdin=snapshot)
    assert set(found) == OF_SETTINGS | OF_PARTITIONS | OF_ACCOUNTS
    saved = cluster.fairway("policy", "--from", "-", stdin=snapshot).stdout
    assert saved == cluster.fairway("policy", user="ana").stdout


def test_the_page_gives_the_points_that_stock_gives(cluster):
    page = cluster.fairway("policy", user="ana").stdout
    assert "The QOS is a strict tier" in page and "number of ranks (4)" in page
    job = cluster.submit("--qos=q10", user="ana")
    points = cluster.run("sprio", "--noheader", "--format=%Q", f"--jobs={job}").stdout
    assert f"| `q10` | {int(points):,} |" in page


def test_private_data_holds_and_is_named(make_cluster):
    cluster = make_cluster(
        plugin=FAIRWAY, tree=TREE, slurmd=False,
        settings={"PrivateData": "usage,users,accounts", "PriorityDecayHalfLife": "14-0",
                  "PriorityWeightAge": 1000, "PriorityWeightQOS": 1000,
                  "PriorityParameters": "calc_period=5,interleave"},
    )
    found, unseen = lint(cluster)
    assert set(found) == {"backfill-starved"}
    assert "PrivateData" in " ".join(unseen)
    page = cluster.fairway("policy", user="ana").stdout
    assert "Jobs are interleaved" in page and "PrivateData" in page and "biology" not in page

    cluster.sacctmgr("modify user ana set MinPrioThresh=5")
    cluster.sacctmgr("modify qos q10 set PreemptMode=cancel,within")
    wait_until(lambda: {"min-prio-threshold", "preempt-within"} <= set(lint(cluster)[0]), "both")

    cluster.reconfigure({"PriorityParameters": "policy=htcondor"},
                        files={"fairway.conf": "Group=physics Quota=8\nGroup=biology Quota=lots\n"})
    found, _ = lint(cluster)
    assert (found["policy-file"]["line"], found["policy-file"]["severity"]) == (2, "error")
