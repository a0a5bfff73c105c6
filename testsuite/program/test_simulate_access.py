# SPDX-License-Identifier: GPL-2.0-or-later
"""A replay lets a job only into the partitions that admit it."""

import pytest

from simulation import HOUR, Simulator, job

NODES = "NodeName=n[1-3] CPUs=4 RealMemory=8192\n"
TWO_NODES = {"cpus": 8, "tres": "node=2"}
RULES = {
    "AllowAccounts=lab": ({"account": "lab"}, {"account": "shop"}),
    "DenyAccounts=shop": ({"account": "lab"}, {"account": "shop"}),
    "AllowQos=high": ({"qos": "high"}, {"qos": "low"}),
    "DenyQos=low": ({"qos": "high"}, {"qos": "low"}),
    "MaxNodes=1": ({}, TWO_NODES),
    "MinNodes=2": (TWO_NODES, {}),
}


@pytest.fixture
def simulate(program, tmp_path):
    return Simulator(program, tmp_path)


@pytest.mark.parametrize("rule", RULES)
def test_a_job_that_its_partition_refuses_is_counted_and_not_run(simulate, rule):
    conf = f"{NODES}PartitionName=p Nodes=ALL {rule}\n"
    run = simulate.run([job(**options) for options in RULES[rule]], conf=conf)
    assert run["overall"]["jobs"] == 1 and not run["not_modelled"]
    assert run["skipped"] == {"shut out of its partition": 1}


def test_a_job_waits_for_the_partition_that_admits_it(simulate):
    conf = (f"{NODES}PartitionName=all Nodes=n1\n"
            "PartitionName=condo Nodes=n[2-3] AllowAccounts=owner\n")
    jobs = [job(partition="all"), *(job(partition="condo,all", account=account)
                                    for account in ("lab", "owner"))]
    assert simulate.starts(jobs, conf=conf) == [0, HOUR, 0]


def test_what_a_trace_does_not_tell_keeps_no_job_out(simulate):
    conf = f"{NODES}PartitionName=p Nodes=ALL AllowAccounts=lab AllowQos=high\n"
    assert simulate.starts([job(account="")], conf=conf) == [0]
