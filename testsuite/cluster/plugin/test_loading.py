# SPDX-License-Identifier: GPL-2.0-or-later
"""Loading the plugin, and its settings."""

import re
from pathlib import Path

import pytest

from harness import ALIAS, FAIRWAY, STOCK, Nodes, small_tree, wait_until
from plugin.view import View, plugin_errors

USERS = ("kirk", "spock", "hermione", "potter")


@pytest.fixture(scope="module")
def site(make_module_cluster):
    cluster = make_module_cluster(plugin=STOCK, tree=small_tree(), slurmd=False)
    for name in USERS:
        cluster.submit(user=name)
    saved = cluster.copy_state()
    cluster.rewind(saved)
    return cluster, saved, cluster.config, View.of(cluster)


@pytest.fixture
def start(site):
    cluster, saved, config, _ = site

    def start(plugin=FAIRWAY, **settings):
        cluster.config = config
        cluster.configure(settings, plugin=plugin)
        cluster.rewind(saved)
        return cluster

    return start


def loaded_plugins(maps):
    return set(re.findall(r"/\S*/priority_\w+\.so", maps))


@pytest.mark.parametrize("plugin", [FAIRWAY, ALIAS])
def test_it_loads_in_slurmctld_and_in_stock_sshare(site, start, plugin):
    cluster = start(plugin)
    process = Path(f"/proc/{cluster.controller.pid}")
    (library,) = loaded_plugins((process / "maps").read_text())
    assert b"priority/fairway" in Path(library).read_bytes()
    assert Path(library).stem == f"priority_{'fairway' if plugin == FAIRWAY else 'multifactor'}"
    View.of(cluster).assert_like(site[-1])

    cluster.configure({"PriorityFlags": "NO_FAIR_TREE"})
    shown = cluster.run("sshare", "-a", user="kirk")
    assert "picard" in shown.stdout and shown.stderr == ""


def test_calc_period_sets_the_time_between_cycles(start):
    cluster = start(PriorityParameters="calc_period=2", PriorityCalcPeriod=60)
    first = cluster.last_cycle()
    assert 2 <= cluster.wait_cycle() - first < 60


def test_bad_parameters_are_named_and_ignored(site, start):
    bad = ["calc_period=0", "calc_period=soon", "calc_period=99999999999", "policy=pbs", "fast%n%s"]
    cluster = start(PriorityParameters=",".join(["calc_period=1", *bad]))
    for entry in bad:
        assert any(f"'{entry}'" in line for line in plugin_errors(cluster))
    cluster.wait_cycle()
    View.of(cluster).assert_like(site[-1])


def test_reconfigure_takes_effect_at_once(start):
    settings = {"PriorityWeightFairshare": 7000, "PriorityWeightJobSize": 300}
    expected = View.of(start(STOCK, **settings))
    cluster = start(PriorityParameters=None, PriorityCalcPeriod=60)
    cluster.reconfigure(settings)
    wait_until(lambda: max(job.priority for job in cluster.jobs().values()) <= 7300, "a cycle")
    View.of(cluster).assert_like(expected)


def test_a_job_has_a_priority_in_each_of_its_partitions(make_cluster):
    """sprio works its rows out afresh, so only the order of starting shows the stored figures."""
    cluster = make_cluster(
        tree=small_tree(), nodes=[Nodes(count=2, cpus=1)],
        partitions=[
            "DEFAULT State=DOWN", "gold Nodes=node1 PriorityJobFactor=10",
            "tin Nodes=node2 PriorityJobFactor=1",
        ],
        settings={"PriorityWeightFairshare": 0, "PriorityWeightPartition": 10000},
    )
    both = cluster.submit("--partition=gold,tin --nice=200")
    gold = cluster.submit("--partition=gold --nice=300")
    tin = cluster.submit("--partition=tin --nice=100")
    cluster.wait_cycle()
    cluster.scontrol("update PartitionName=tin State=UP")
    cluster.wait_state(tin, "RUNNING")
    cluster.scontrol("update PartitionName=gold State=UP")
    assert cluster.wait_state(both, "RUNNING").partition == "gold"
    assert cluster.job(gold).state == "PENDING"


def test_without_slurmdbd(make_cluster):
    """Age and fair share are ignored, and the other factors work."""
    cluster = make_cluster(
        plugin=STOCK, slurmdbd=False, logins=["ana"], clock_speed=1,
        partitions=[
            "DEFAULT State=DOWN Nodes=ALL", "gold PriorityJobFactor=10", "tin PriorityJobFactor=1",
        ],
        settings={
            "PriorityWeightAge": 5000, "PriorityWeightJobSize": 3000,
            "PriorityWeightPartition": 1000, "PriorityWeightTRES": "CPU=700",
        },
    )
    for options in ("-p gold -c7", "-p tin -c30 --nice=5", "-p gold,tin"):
        cluster.submit(options, user="ana")
    saved = cluster.copy_state()
    later = cluster.clock.now() + 86400
    views = []
    for plugin in (STOCK, FAIRWAY):
        cluster.configure(plugin=plugin)
        cluster.rewind(saved, at=later)
        cluster.submit("-p tin -c64", user="ana")
        cluster.reconfigure()
        # From 23.11 that is a new process, which answers before its first cycle is over.
        wait_until(lambda: all(float(row["size"]) for row in cluster.sprio()), "the factors")
        views.append(View.of(cluster))
    stock, ours = views
    assert len(set(stock.priorities().values())) == 3
    ours.assert_like(stock)
