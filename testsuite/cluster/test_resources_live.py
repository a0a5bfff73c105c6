# SPDX-License-Identifier: GPL-2.0-or-later
"""A saved snapshot has the nodes, reservations, licences and jobs that scontrol and squeue show."""

import json
import re

import pytest

from harness import STOCK, Account, Nodes, Tree, User, wait_until

TREE = Tree([Account("physics"), Account("biology")],
            [User("carla", "physics"), User("oscar", "biology")])
UNITS = {"M": 1, "G": 1024}


@pytest.fixture(scope="module")
def cluster(make_module_cluster):
    cluster = make_module_cluster(
        plugin=STOCK, tree=TREE,
        nodes=[Nodes("thin", 3, cpus=4, memory=4096, options="Feature=old,blue Weight=7"),
               Nodes("fat", cpus=8, memory=8192, options="Gres=fpga:big:4"),
               Nodes("spare", cpus=16, options="State=FUTURE", slurmd=False)],
        partitions=["batch Nodes=ALL Default=YES",
                    "whole Nodes=thin[2-3] OverSubscribe=EXCLUSIVE"],
        settings={"Licenses": "matlab:3,ansys:5", "GresTypes": "fpga",
                  "AccountingStorageTRES": "gres/fpga,license/matlab",
                  "PriorityWeightJobSize": 10 ** 6, "PrivateData": "reservations"},
        files={"gres.conf": "NodeName=fat1 Name=fpga Type=big Count=4 Flags=CountOnly\n"},
    )
    running = cluster.allocate("-w fat1 -n3 --mem=1536 --gres=fpga:3 -L matlab:2", user="carla")
    cluster.scontrol("update NodeName=thin1 State=DRAIN Reason=fan")
    cluster.scontrol("create reservation ReservationName=class StartTime=now+1day Duration=90 "
                     "Nodes=thin[2-3] Users=carla Licenses=ansys:2 Flags=WEEKLY,MAGNETIC")
    cluster.scontrol("create reservation ReservationName=repair StartTime=now Duration=60 "
                     "Nodes=thin3 Accounts=biology Flags=MAINT")
    for options in ("-L matlab:2", f"-d afterok:{running} -x thin[2-3]", "--reservation=class",
                    "-a 1-9%2 -H -C old&blue"):
        cluster.submit(options, "-t5", user="carla")
    stuck = cluster.submit("-w thin1 -t5", user="oscar")
    wait_until(lambda: "ReqNodeNotAvail" in cluster.job(stuck).reason, "a reason with text")
    wait_until(lambda: "MAINTENANCE" in cluster.scontrol("show node thin3"), "the repair to begin")
    return cluster


def saved(cluster, *options, user=None):
    """Written, read back and written again."""
    text = cluster.fairway("snapshot", *options, user=user).stdout
    return json.loads(cluster.fairway("snapshot", "--from", "-", stdin=text).stdout)


def shown(cluster, what):
    lines = cluster.scontrol(f"--oneliner --details --future show {what}").splitlines()
    return [{key: value.replace("(null)", "") for key, value in re.findall(r"(\w+)=(\S*)", line)}
            for line in lines]


def by_name(site, counts):
    return {name: count for name, count in zip(site["tres"], counts) if count and name != "node"}


def amounts(text):
    found = re.findall(r"([\w/]+)=([\d.]+)([MG]?)", text)
    return {name: float(number) * UNITS.get(unit, 1) for name, number, unit in found}


def test_the_nodes_are_scontrols(cluster):
    site = saved(cluster, "--no-jobs")
    nodes = {node["name"]: node for node in site["nodes"]}
    rows = shown(cluster, "nodes")
    assert list(nodes) == [row["NodeName"] for row in rows] and len(rows) == 5
    for row in rows:
        node, flags = nodes[row["NodeName"]], row["State"].split("+")
        state = "future" if "FUTURE" in flags else "drained" if "DRAIN" in flags else "up"
        assert (node.get("state", "up"), node.get("reason")) == (state, row.get("Reason"))
        assert node.get("in_maintenance", False) == ("MAINTENANCE" in flags)
        assert node.get("reserved", False) == ("RESERVED" in flags)
        assert node.get("weight", 1) == int(row["Weight"])
        assert ",".join(node.get("features", [])) == row["AvailableFeatures"]
        assert by_name(site, node["tres"]) == amounts(row["CfgTRES"])
        assert by_name(site, node.get("allocated", [])) == amounts(row["AllocTRES"])
        partitions = [site["partitions"][at]["name"] for at in node["partitions"]]
        assert sorted(partitions) == sorted(row["Partitions"].split(","))
    assert nodes["thin1"]["reason"] == "fan" and nodes["thin3"]["in_maintenance"]
    assert nodes["fat1"]["gres"] == [{"name": "fpga", "type": "big", "count": 4, "allocated": 3}]
    assert [each["name"] for each in site["partitions"] if each.get("exclusive")] == ["whole"]


def test_the_reservations_and_licences_are_scontrols(cluster):
    site = saved(cluster)
    rows = shown(cluster, "reservations")
    assert [
        (each["name"], each["start"], each["end"], each["nodes"], each.get("licences", ""),
         ",".join(each.get("users", [])), ",".join(each.get("accounts", [])),
         each.get("maintenance", False), each.get("magnetic", False), each.get("repeats"),
         by_name(site, each["tres"]))
        for each in site["reservations"]
    ] == [
        (row["ReservationName"], int(row["StartTime"]), int(row["EndTime"]), row["Nodes"],
         row["Licenses"], row["Users"], row["Accounts"], "MAINT" in row["Flags"],
         "MAGNETIC" in row["Flags"], "weekly" if "WEEKLY" in row["Flags"] else None,
         amounts(row["TRES"]))
        for row in rows
    ] and len(rows) == 2
    licences = [(each["name"], each["total"], each.get("used", 0)) for each in site["licences"]]
    assert ("matlab", 3, 2) in licences and licences == [
        (row["LicenseName"], int(row["Total"]), int(row["Used"]))
        for row in shown(cluster, "licenses")
    ]


def test_the_jobs_are_squeues(cluster):
    columns = {"node_list": "%N", "required_nodes": "%n", "excluded_nodes": "%x", "features": "%f",
               "licences": "%W", "dependency": "%E", "reservation": "%v"}
    text = cluster.run("squeue", "-h", "-o", "|".join(["%A", *columns.values()])).stdout
    jobs = saved(cluster)["jobs"]
    assert sorted(text.replace("(null)", "").splitlines()) == sorted(
        "|".join(str(job.get(key, "")) for key in ["id", *columns]) for job in jobs
    )
    assert all(any(key in job for job in jobs) for key in columns)
    assert [job["array_throttle"] for job in jobs if "array_id" in job] == [2]

    # Slurm words it differently from release to release, and from pass to pass.
    def stuck_with_squeues_text():
        (job,) = (job for job in saved(cluster)["jobs"] if job["user"] == "oscar")
        return job.get("reason_text") == cluster.job(job["id"]).reason and job

    stuck = wait_until(stuck_with_squeues_text, "the reason's text to be squeue's")
    assert stuck["reason_text"].startswith("ReqNodeNotAvail, ")
    assert stuck["reason"] == "ReqNodeNotAvail"


def test_the_controller_and_its_file_give_the_size_that_stock_uses(cluster):
    live, configured = saved(cluster), saved(cluster, "--from", cluster.environment()["SLURM_CONF"])
    # Stock's factor is the mean of the job's part of the nodes and its part of the CPUs.
    stuck = next(job for job in live["jobs"] if job["user"] == "oscar")
    for site in (live, configured):
        size = (1 / site["capacity"]["nodes"] + 1 / site["capacity"]["cpus"]) / 2
        assert stuck["placements"][0]["terms"]["size"] == pytest.approx(size * 10 ** 6)
    assert live["capacity"] == configured["capacity"] | {"usable_cpus": 16}
    assert [each["tres"][:2] for each in live["partitions"]] == [
        each["tres"][:2] for each in configured["partitions"]
    ]


def test_reports_that_need_no_reservations_or_licences_ask_for_none(cluster):
    def requests():
        found = re.findall(r"REQUEST_(?:RESERVATION|LICENSE)_INFO.*? count:(\d+)",
                           cluster.run("sdiag").stdout)
        return sum(map(int, found))

    before = requests()
    for command in ("share", "metrics", "policy"):
        cluster.fairway(command)
    assert requests() == before
    cluster.fairway("snapshot")
    assert requests() == before + 2


def test_what_is_private_is_unknown_and_not_empty(cluster):
    cluster.restart({"PrivateData": "jobs,nodes,reservations"})
    site = saved(cluster, user="oscar")
    assert "nodes" not in site and [job["user"] for job in site["jobs"]] == ["oscar"]
    assert [each["name"] for each in site["reservations"]] == ["repair"]
    assert (site["whole_reservations"], site["whole_queue"]) == (False, False)
    assert "fat1" not in str(site) and "class" not in str(site["reservations"])
    whole = saved(cluster)
    assert len(whole["reservations"]) == 2 and "whole_reservations" not in whole
