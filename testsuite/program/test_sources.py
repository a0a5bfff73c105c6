# SPDX-License-Identifier: GPL-2.0-or-later
"""Every subcommand makes the same site of the same files."""

import json

import pytest

from simulation import HOUR, ONE_NODE, Simulator, job
from snapshots import Asker, snapshot

TRES = ["cpu", "mem", "energy", "node", "billing"]
LAB = [{"account": "root"}, {"account": "lab", "parent": 0},
       {"account": "lab", "user": "ana", "is_user": True, "parent": 1}]


@pytest.fixture
def simulate(program, tmp_path):
    return Simulator(program, tmp_path)


def test_stocks_plugin_has_no_policy_except_in_a_replay(program, simulate):
    conf = ONE_NODE + "PriorityType=priority/multifactor\nPriorityParameters=policy=htcondor\n"
    assert simulate.run([job()], conf=conf)["policy"] == "htcondor"

    # Stock never opens this file, so no report may stumble over it.
    simulate.write("fairway.conf", "Version=99\n")
    path = simulate.folder / "slurm.conf"
    assert json.loads(program("policy", "--json", path).stdout)["policy"] == "multifactor"
    assert program("snapshot", "--from", path).stderr == ""
    assert Asker(program, conf).json("snapshot")["settings"]["parameters"] == {}

    simulate.write("slurm.conf", conf + "PluginDir=/opt/fairway:/usr/lib/slurm\n")
    for command in (["policy"], ["snapshot", "--from"]):
        assert "fairway.conf:1" in program(*command, path, check=False).stderr


@pytest.mark.parametrize("lines, has_fair_share", [
    ("ClusterName=orion\n", False),
    ("AccountingStorageType=accounting_storage/none\n", False),
    ("ClusterName=orion\nAccountingStorageType=accounting_storage/slurmdbd\n", True),
    ("", True),
])
def test_fair_share_needs_slurmdbd_on_the_page_and_in_a_replay(
    program, simulate, lines, has_fair_share
):
    conf = ONE_NODE + "PriorityType=priority/fairway\nPriorityWeightFairshare=1000\n" + lines
    page = json.loads(program("policy", "--json", "-", stdin=conf).stdout)
    assert any(factor["weight"] for factor in page["factors"]) == has_fair_share

    # Only fair share lets bob pass ana's second job.
    trace = [job(), job(submit=1), job(submit=2, user="bob")]
    assert simulate.starts(trace, conf=conf)[2] == (HOUR if has_fair_share else 2 * HOUR)
    assert ("slurmdbd" in str(simulate.run(trace, conf=conf)["notes"])) != has_fair_share


def test_the_nodes_of_a_slurm_conf(program):
    site = Asker(program, (
        "NodeName=DEFAULT Sockets=2 CoresPerSocket=8 RealMemory=1000\n"
        "NodeName=n[1-3]\n"
        'NodeName=g1 CPUs=4 Gres=gpu:a100:2 Feature=fast Weight=5 State=DRAIN Reason="new fan"\n'
        "NodeName=later State=FUTURE\n"
        "NodeSet=quick Feature=fast\n"
        "PartitionName=DEFAULT MaxTime=1-0 Priority=7 OverSubscribe=EXCLUSIVE\n"
        "PartitionName=mixed Nodes=quick,n1\n"
    )).json("snapshot")
    assert site["capacity"] == {"nodes": 5, "cpus": 68, "usable_cpus": 48, "memory_mb": 4000}
    assert site["nodes"][3] == {
        "name": "g1", "state": "drained", "reason": "new fan", "weight": 5, "features": ["fast"],
        "tres": [4, 1000, 0, 1, *[0] * (len(site["tres"]) - 5), 2], "partitions": [0],
        "gres": [{"name": "gpu", "type": "a100", "count": 2}],
        "sockets": 2, "cores_per_socket": 8, "threads_per_core": 1,
    }
    (mixed,) = site["partitions"]
    assert (mixed["tres"][0], mixed["tres"][-1]) == (20, 2)
    assert (mixed["tier"], mixed["max_time"], mixed["exclusive"]) == (7, 86400, True)
    assert "reservations" not in site and "licences" not in site


def test_settings_alone_leave_the_nodes_unknown_and_the_last_one_counts(program):
    site = Asker(program, "PriorityWeightAge=1\npriorityweightage=2\n").json("snapshot")
    assert "nodes" not in site and site["settings"]["weights"] == {"age": 2}
    assert [setting["value"] for setting in site["config"]] == ["2"]


def test_long_features_on_very_many_nodes_are_refused(program):
    conf = f"PriorityWeightAge=1\nNodeName=n[1-400000] Feature={'x' * 1000}\n"
    assert ":2: NodeName: the nodes' features" in Asker(program, conf).failure("snapshot")


def spent(owner):
    """Its TRES are in another order than in the slurm.conf below, and only FPGAs are spent."""
    limits = {"grp_tres_mins": {"gres/fpga": 1000, "gres/gpu": 1000}}
    used = {"tres_mins": [0, 0, 0, 0, 0, 5000, 0], "jobs": 1, "tres": [4, 0, 0, 1, 0, 1, 0]}
    parts = {"associations": [LAB[0], LAB[1] | {"limits": limits, "used": used}, LAB[2]]}
    if owner == "qos":
        parts = {"associations": LAB, "qos": [{"name": "normal", "limits": limits}],
                 "qos_use": {"0": used}}
    return snapshot(tres=[*TRES, "gres/fpga", "gres/gpu"], **parts)


@pytest.mark.parametrize("owner", ["association", "qos"])
def test_a_spent_budget_stays_spent_whatever_the_order_of_tres(simulate, owner):
    conf = ("NodeName=n1 CPUs=4 Gres=gpu:1,fpga:1\nAccountingStorageTRES=gres/gpu,gres/fpga\n"
            "AccountingStorageEnforce=limits\nPriorityDecayHalfLife=0\n"
            "PriorityUsageResetPeriod=NONE\n")
    trace = [job(tres="gres/gpu=1", qos="normal"), job(tres="gres/fpga=1", qos="normal")]

    def started(*options):
        return [row["job"] for row in simulate.rows(trace, *options, conf=conf,
                                                    accounts=spent(owner))]

    assert (started(), started("--keep-usage")) == (["1", "2"], ["1"])


def test_a_snapshot_of_an_unknown_policy_is_refused(program, simulate):
    text = snapshot(settings={"parameters": {"policy": "lottery"}}, associations=LAB)
    refusals = [Asker(program, text).failure(command) for command in ("queue", "lint", "metrics")]
    for refusal in (*refusals, simulate.failure([job()], accounts=text)):
        assert "its policy is 'lottery', which this release does not have" in refusal


def test_private_nodes_and_reservations_are_not_published(program):
    site = Asker(program, snapshot(
        associations=LAB, config=[{"key": "PrivateData", "value": "nodes,reservations"}],
        nodes=[{"name": "secret1", "reason": "secret", "features": ["secret"]}],
        reservations=[{"name": "secret", "users": ["secret"], "nodes": "secret1"}],
    ))
    assert "secret" in site.text("snapshot")
    assert "secret" not in site.text("policy") + site.text("metrics")
