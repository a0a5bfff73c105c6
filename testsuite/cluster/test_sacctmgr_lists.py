# SPDX-License-Identifier: GPL-2.0-or-later
"""What real sacctmgr and scontrol print of outages and reservations, read by `simulate`."""

import csv
import json

import pytest

from both_sources import snapshots
from harness import Nodes, wait_until

HOUR = 3600
EPOCHS = {"SLURM_TIME_FORMAT": "%s"}
#: Far enough ahead that the reservation has not begun: 2037-01-05, at midnight UTC.
BOOKED = 2114726400


@pytest.fixture(scope="module")
def cluster(make_module_cluster):
    """node1 is drained for good. node2 was down, and has a reservation."""
    cluster = make_module_cluster(
        nodes=[Nodes(count=2, cpus=4)],
        settings={"PreemptType": "preempt/qos", "PreemptMode": "REQUEUE"},
        partitions=["batch Nodes=ALL Default=YES PreemptMode=CANCEL GraceTime=30"])
    cluster.sacctmgr("add qos low PreemptMode=cancel GraceTime=90 PreemptExemptTime=1:00:00")
    cluster.run("scontrol", "update", "NodeName=node1", "State=DRAIN", "Reason=fan | disk\nagain")
    cluster.run("scontrol", "update", "NodeName=node2", "State=DOWN", "Reason=" + "long " * 20)
    wait_until(lambda: int(cluster.run("date", "+%s").stdout) > outage(cluster)[0] + 1, "a second")
    cluster.run("scontrol", "update", "NodeName=node2", "State=RESUME")
    wait_until(lambda: outage(cluster)[1], "the end of the event")
    cluster.run("scontrol", "create", "reservation", "ReservationName=upgrade", "Users=root",
                "StartTime=2037-01-05T00:00:00", "Duration=120", "Nodes=node2", "Flags=MAINT")
    wait_until(lambda: "upgrade" in show(cluster, "-P", "reservations", "end=2037-12-01"), "it")
    return cluster


def show(cluster, layout, *words, **more):
    return cluster.run("sacctmgr", *layout.split(), "show", *words, "start=2020-01-01",
                       **more).stdout


def outage(cluster):
    """The start and end of the event in which node2 was set down; 0 for an end to come."""
    def times():
        rows = show(cluster, "-nP", "events", "nodes=node2", "format=Start,End,Reason", env=EPOCHS)
        return [row.split("|")[:2] for row in rows.splitlines() if "long" in row]

    start, end = wait_until(times, "the event")[0]
    return int(start), int(end) if end.isdigit() else 0


def start_of(cluster, submit, *options, stdin=""):
    """Of an hour on one node."""
    (cluster.folder / "job.txt").write_text(
        f"JobID|User|Submit|Elapsed|Timelimit|NCPUS\n1|root|{submit}|01:00:00|01:00:00|4\n")
    cluster.fairway("simulate", "job.txt", "--config", cluster.slurm_conf, "--jobs-out=jobs.csv",
                    *options, stdin=stdin)
    with (cluster.folder / "jobs.csv").open(newline="") as table:
        return int(next(csv.DictReader(table))["start"])


@pytest.mark.parametrize("layout", ["", "-P", "-p"])
def test_a_job_waits_for_the_node_to_come_back(cluster, layout):
    start, end = outage(cluster)
    assert start_of(cluster, start, "--events=-", stdin=show(cluster, layout, "events")) == end


@pytest.mark.parametrize("command", [
    "scontrol show reservation", "scontrol --oneliner show reservation",
    *(f"sacctmgr {layout} show reservations start=2020-01-01 end=2037-12-01 "
      "format=Cluster,Name,Start,End,NodeName,Flags,TRES" for layout in ("", "-P")),
], ids=lambda command: command[:16])
def test_a_job_waits_for_maintenance(cluster, command):
    listing = cluster.run(*command.split()).stdout
    assert start_of(cluster, BOOKED - 60, "--reservations=-", "--vary=node:node1:State=DOWN",
                    stdin=listing) == BOOKED + 2 * HOUR


def test_both_sources_save_how_jobs_are_preempted(cluster):
    wait_until(lambda: '"low"' in cluster.fairway("snapshot").stdout, "the new QOS")
    for snapshot in snapshots(cluster):
        low = next(qos for qos in snapshot["qos"] if qos["name"] == "low")
        (batch,) = snapshot["partitions"]
        assert (low["preempt_mode"], low["grace_time"], low["preempt_exempt_time"]) == (
            "cancel", 90, HOUR)
        assert (batch["preempt_mode"], batch["grace_time"]) == ("cancel", 30)


def test_a_snapshot_names_no_default_of_slurm_as_left_out(cluster):
    start_of(cluster, BOOKED)
    job = ["simulate", "job.txt", "--json", "--from=-"]
    saved = cluster.fairway("snapshot").stdout
    own, configured = (
        {each.split("=")[0] for each in json.loads(done.stdout)["runs"][0]["not_modelled"]}
        for done in (cluster.fairway(*job, *more, stdin=saved)
                     for more in ([], ["--config", cluster.slurm_conf])))
    assert "MaxJobCount" in own and own <= configured
