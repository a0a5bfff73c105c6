# SPDX-License-Identifier: GPL-2.0-or-later
"""When a reconfigure fails, the old slurmctld goes on, with its accounts freed and loaded again."""

import os
import signal
import socket

import pytest

from harness import Account, Tree, User, slurm_release
from plugin.view import plugin_errors

pytestmark = pytest.mark.slurm(since="23.11")

TREE = Tree(
    [Account("lab"), Account("idle")], [User("ana", "lab"), User("bo", "lab"), User("cy", "idle")],
    qos={"fast": "Priority=20", "slow": "Priority=10", "room": "Priority=0"},
)
#: Freed memory is overwritten at once.
POISON = {"GLIBC_TUNABLES": "glibc.malloc.perturb=165:glibc.malloc.tcache_count=0"}


@pytest.fixture
def cluster(make_cluster):
    """Its slurmctld runs as under systemd. With -D alone, a failed reconfigure ends it."""
    cluster = make_cluster(
        tree=TREE, settings={"PriorityWeightQOS": 1000, "PriorityWeightFairshare": 0},
        partitions=["batch Nodes=ALL Default=YES QOS=room", "shut Nodes=ALL State=DOWN"],
    )
    cluster.stop_controller()
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(address := str(cluster.folder / "notify"))
        cluster.configure(
            {"SlurmctldLogFile": cluster.controller.log_file},
            controller_env={**POISON, "NOTIFY_SOCKET": address},
        )
        cluster.start_controller("--systemd")
        cluster.hail_nodes()
        yield cluster


def fail_to_reconfigure(cluster):
    starts = cluster.log().count("Running as primary controller")
    cluster.site.write("slurm.conf", cluster.slurm_conf.read_text() + "NoSuchSetting=1\n")
    os.kill(cluster.controller.pid, signal.SIGHUP)
    cluster.controller.wait_for(
        lambda: cluster.log().count("Running as primary controller") > starts, "the new start"
    )
    assert "reconfigure failed" in cluster.log()
    cluster.configure()
    cluster.wait_cycle()


def charged(cluster):
    associations, qos = cluster.association_usage(), cluster.qos_usage()
    return {user or account: usage.raw for (account, user), usage in associations.items()} | {
        name: usage.raw for name, usage in qos.items()
    }


def assert_charged_once(cluster, job):
    """`job` is ana's, with 10 CPUs and QOS fast."""
    cluster.clock.wait_past(cluster.job(job).start + 2)
    cluster.run("scancel", job)
    # 23.11.5 sends nothing to its nodes any more, so there the job never finishes completing.
    cluster.wait_state(job, "COMPLETING", "CANCELLED")
    cluster.wait_cycle()
    owed = 10 * (cluster.job(job).end - cluster.job(job).start)
    usage = charged(cluster)
    assert {name: raw for name, raw in usage.items() if raw and name != "root"} == {
        "lab": owed, "ana": owed, "fast": owed, "room": owed,
    }
    assert cluster.association_usage()["lab", "ana"].tres_run_minutes["cpu"] == 0
    assert plugin_errors(cluster) == []


@pytest.mark.parametrize("slurmdbd", [
    "up",
    # Later releases have forgotten their ClusterID by then, and wait for slurmdbd before `init`.
    pytest.param("down", marks=pytest.mark.slurm(before="24.11")),
])
def test_jobs_are_charged_and_ranked_as_before(cluster, slurmdbd):
    """Without slurmdbd, Slurm's own repair of the jobs never comes first."""
    running = cluster.allocate("--qos=fast -c10 --time=60", user="ana")
    several = "slow,fast" if slurm_release() >= (24, 11) else "fast"
    for qos in ("slow", several):
        cluster.submit(f"--partition=shut --qos={qos}", user="bo")
    cluster.wait_cycle()
    rows = cluster.sprio()
    assert {row["priority"] for row in rows} == {"500", "1000"}

    if slurmdbd == "down":
        cluster.slurmdbd.stop()
    fail_to_reconfigure(cluster)
    assert cluster.sprio() == rows
    assert_charged_once(cluster, running)


def test_without_jobs_a_partition_keeps_its_qos(cluster):
    fail_to_reconfigure(cluster)
    assert_charged_once(cluster, cluster.allocate("--qos=fast -c10 --time=60", user="ana"))
