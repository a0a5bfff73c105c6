# SPDX-License-Identifier: GPL-2.0-or-later
"""What `fairway import maui` writes, given to real sacctmgr and slurmctld."""

from pathlib import Path

import pytest

from harness import Account, Nodes, Tree, User, wait_until

CAMPUS = Path(__file__).parents[1] / "program" / "maui" / "campus.cfg"


@pytest.fixture(scope="module")
def campus(make_module_cluster):
    cluster = make_module_cluster(
        tree=Tree([Account("art")], [User("cy", "art")]), logins=["ana", "ben", "cy"],
        groups={"Staff": ["ben"]}, nodes=[Nodes(cpus=16)],
    )
    cluster.fairway("import", "maui", CAMPUS, "--out", cluster.folder)
    for _ in range(2):
        assert cluster.run(cluster.folder / "accounts.sh").stderr == ""
    include = cluster.folder / "slurm.conf.inc"
    cluster.restart(partitions=[f"spare Nodes=ALL\nInclude {include}"])
    return cluster


def rows(cluster, words):
    return set(cluster.sacctmgr(f"-nP show {words}").splitlines())


def test_the_database_holds_the_limits(campus):
    assert rows(campus, "assoc format=account,user,grpjobs,grptres,grptresrunmins") == {
        "root||||", "root|root|20|cpu=64|", "art||100||", "staff||100||", "users||100||",
        "physics||100|cpu=40|", "physics|ana|1|cpu=64|", "art|cy|20|cpu=64|",
        "users|ben|20|cpu=64,mem=8000M,node=4|cpu=6000",
    }
    assert rows(campus, "assoc user=ana format=qos,defaultqos,maxwall,maxtres") == {
        "normal,quick,scavenger,urgent|urgent|7-00:00:00|cpu=48"
    }
    assert rows(campus, "qos urgent format=preempt,maxjobspu,grptres") == {
        "scavenger|2|cpu=1000000000,node=1000000000"
    }


def test_classes_are_partitions(campus):
    def words(partition):
        return set(campus.scontrol(f"show partition {partition}").split())

    assert {"QoS=class_debug", "MaxNodes=1", "MaxTime=2-00:00:00"} <= words("debug")
    assert {"DefaultTime=01:00:00", "DenyQos=quick"} <= words("default_class")


def test_each_credential_counts(campus):
    def priority(user, *options):
        return campus.job(campus.submit("--begin=now+1day", *options, user=user)).priority

    assert priority("ana", "-p debug") == 79402
    assert priority("cy", "-p default_class --qos=scavenger") == 61001
    assert priority("cy", "-p debug --qos=quick") == 75001
    refused = campus.run("sbatch", "-p", "debug", "--qos=urgent", "--wrap=true", user="cy",
                         check=False)
    assert "Invalid qos" in refused.stderr

    by_group = campus.submit("--begin=now+1day -p debug --uid=ben --gid=Staff")
    wait_until(lambda: campus.job(by_group).priority == 70031, "the group's priority")


def test_a_preemptor_preempts_and_lifts_its_users_limit(campus):
    scavenger = campus.submit("-p default_class --qos=scavenger --ntasks=16", user="cy")
    campus.wait_state(scavenger, "RUNNING")
    urgent = [campus.submit("-p default_class", user="ana") for _ in range(3)]
    for job in urgent[:2]:
        campus.wait_state(job, "RUNNING")
    campus.wait_state(scavenger, "PENDING")
    wait_until(lambda: campus.job(urgent[2]).reason == "QOSMaxJobsPerUserLimit", "the QOS's limit")
