# SPDX-License-Identifier: GPL-2.0-or-later
"""`fairway verify` on a cluster where stock's faults show. test_parity.py has the random sites."""

import json

import pytest

from harness import ALIAS, FAIRWAY, STOCK, Account, Nodes, Tree, User, wait_until
from plugin.verifying import causes, verified

#: Fault 1 of doc/faults.md.
TREE = Tree([Account("a"), Account("b")],
            [User("a1", "a", usage=10), User("a2", "a", usage=90),
             User("b1", "b", usage=30), User("b2", "b", usage=70)])


@pytest.fixture(scope="module")
def site(make_module_cluster):
    """Stock's cycles are an hour apart, so only a restart brings one."""
    cluster = make_module_cluster(
        plugin=STOCK, tree=TREE, nodes=[Nodes(cpus=8)],
        partitions=["batch Nodes=ALL Default=YES State=DOWN", "open Nodes=ALL"],
        settings={"PriorityWeightAge": 1000, "PriorityMaxAge": "2:00:00", "PriorityCalcPeriod": 60,
                  "PriorityWeightJobSize": 500})
    for user in TREE.users:
        cluster.submit(user=user.name)
    return cluster, cluster.copy_state()


def started(site, plugin=STOCK, **settings):
    cluster, state = site
    cluster.configure({"PriorityFlags": None, "PrivateData": None,
                       "PriorityParameters": "calc_period=1", **settings}, plugin=plugin)
    cluster.clock.wait_past(cluster.last_cycle() + 1)
    cluster.rewind(state)
    return cluster


def test_tied_accounts_are_explained_and_a_switch_does_what_the_verdict_said(site):
    cluster = started(site)
    report = verified(cluster)
    assert (report["plugin"]["running"], report["jobs"]["compared"]) == ("stock", 4)
    lasting = [each for each in report["differences"] if each["lasting"]]
    assert {each["cause"] for each in lasting} == {"tied_accounts"}
    foretold = {each["user"]: each["fairway"] for each in lasting if each["figure"] == "FairShare"}
    assert {each["user"] for each in lasting if each["kind"] == "job"} == set(foretold)
    verdict = " ".join(report["verdict"])
    assert all(f"{user} in {user[0]} (FairShare" in verdict for user in foretold)

    def fair_shares():
        rows = cluster.shares().items()
        return {user: float(row["FairShare"]) for (_, user), row in rows if user}

    before = fair_shares()
    for plugin in (FAIRWAY, ALIAS):
        cluster.swap_plugin(plugin)
        assert fair_shares() == pytest.approx(before | foretold)
        report = verified(cluster)
        assert report["plugin"]["running"] == "fairway"
        assert causes(report) <= {"age_since_cycle", "cycle_while_reading"}


@pytest.mark.parametrize("flags", [None, "NO_FAIR_TREE"])
def test_a_job_that_ended_since_the_cycle_explains_the_usage(site, flags):
    cluster = started(site, PriorityFlags=flags)
    cluster.hail_nodes()
    job = cluster.allocate("--partition=open --cpus-per-task=8", user="a1")
    began = cluster.clock.now()
    cluster.clock.wait_past(began + 2)
    cluster.cancel(job)
    assert "usage_since_cycle" in causes(verified(cluster))


def test_private_usage_is_named_and_not_counted(site):
    cluster = started(site, PrivateData="usage,users,jobs")
    report = verified(cluster, user="a1")
    assert (report["associations"]["compared"], report["jobs"]["compared"]) == (0, 1)
    assert "PrivateData" in " ".join(report["unseen"])


def test_another_policy_is_previewed(site):
    cluster = started(site, PriorityParameters="policy=htcondor")
    cluster.configure(files={"fairway.conf": "Version=1\nGroup=b DynamicQuota=1\nGroup=a\n"})
    report = verified(cluster)
    assert "policy=htcondor" in " ".join(report["verdict"])
    cluster.swap_plugin(FAIRWAY)
    assert verified(cluster)["jobs"]["compared"] == 4
    order = [job.user for job in sorted(cluster.jobs("--states=PENDING").values(),
                                        key=lambda job: -job.priority)]
    assert report["moves"]
    assert all(order[move["to"] - 1] == move["user"] for move in report["moves"])


@pytest.mark.slurm(before="23.11")
def test_a_reconfigure_changes_neither_the_plugin_nor_norm_shares(site):
    cluster = started(site)
    cluster.reconfigure({"PriorityFlags": "NO_FAIR_TREE"}, plugin=FAIRWAY)
    result = cluster.run(cluster.site.build.program, "verify", "--json", check=False)
    report = json.loads(result.stdout)
    assert report["plugin"]["priority_type"] == "priority/fairway"
    assert report["plugin"]["running"] == "stock"
    assert "stale_norm_shares" in causes(report)


def test_a_new_user_awaits_a_cycle(site):
    cluster = started(site)
    cluster.add_logins("late")
    cluster.sacctmgr("add user late account=a")
    wait_until(lambda: ("a", "late") in cluster.shares(), "the new user")
    cluster.submit(user="late")
    report = verified(cluster)
    assert {(each["figure"], each["cause"]) for each in report["differences"]
            if each["user"] == "late"} == {("FairShare", "added_since_cycle"),
                                           ("PRIORITY", "added_since_cycle")}
