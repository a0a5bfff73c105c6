# SPDX-License-Identifier: GPL-2.0-or-later
"""Runs that begin with a snapshot, and runs that differ in their files."""

import json

import pytest

import harness
from condo import ACCOUNTS, DATABASE, Site, events, reservation, trace
from simulation import HOUR, ONE_NODE, ORIGIN, Simulator, job

CONF = DATABASE + ONE_NODE + "PartitionName=batch Nodes=ALL Default=YES\n"
FAIR = CONF + "PriorityWeightFairshare=10000\n"
TWO_NODES = CONF + "NodeName=n2 CPUs=4 RealMemory=8192\n"


@pytest.fixture
def simulate(program, tmp_path):
    return Simulator(program, tmp_path)


def busy(simulate, conf=FAIR):
    """ana has used much. Her job runs for another hour, and then she and cy each have one."""
    site = Site(simulate, conf)
    site.use(10**6, ["root", "lab", "ana"])
    site.add_running("ana", left=HOUR)
    site.add_job("ana")
    site.add_job("cy")
    return site


def test_a_snapshot_alone_runs_its_queue(simulate):
    assert busy(simulate).starts("--keep-jobs") == {"9001": -HOUR, "9002": 2 * HOUR, "9003": HOUR}


def test_its_queue_meets_the_arrivals_of_a_trace_under_other_settings(simulate):
    simulate.write("later.txt", trace({"Submit": ORIGIN + 60, "User": "cy", "Account": "shop"}))
    simulate.write("fifo.conf", "NodeName=n1 CPUs=4\nPriorityType=priority/basic\n"
                   "PartitionName=other Nodes=n1 Default=YES\nPartitionName=batch Nodes=n1\n")
    site = busy(simulate)
    assert site.starts("later.txt", "--keep-jobs")["1"] == 2 * HOUR
    assert site.starts("later.txt", "--keep-jobs", "--config=fifo.conf") == {
        "9001": -HOUR, "9002": HOUR, "9003": 2 * HOUR, "1": 3 * HOUR}


def test_without_the_option_only_its_settings_and_nodes_count(simulate):
    simulate.write("jobs.txt", trace({}, {"Submit": ORIGIN + 1},
                                     {"Submit": ORIGIN + 2, "User": "cy", "Account": "shop"}))
    assert busy(simulate).starts("jobs.txt") == {"1": 0, "2": 2 * HOUR, "3": HOUR}


def test_a_spent_budget_holds_until_the_reset(simulate):
    conf = CONF + ("AccountingStorageEnforce=safe\nPriorityDecayHalfLife=0\n"
                   "PriorityUsageResetPeriod=WEEKLY\n")
    site = Site(simulate, conf, ACCOUNTS.replace("'shop'\n", "'shop':GrpTRESMins=cpu=1000\n", 1))
    site.add_job("cy")
    assert site.starts("--keep-jobs") == {"9001": 0}
    site.association("shop")["used"] = {"tres_mins": [900] + [0] * (len(site.data["tres"]) - 1)}
    # ORIGIN is a Monday, and Slurm's week begins on Sunday.
    assert site.starts("--keep-jobs") == {"9001": 6 * 24 * HOUR}
    assert site.starts("--keep-jobs", "--vary=account:shop:GrpTRESMins=cpu=2000") == {"9001": 0}


def test_its_reservations_count_unless_only_its_accounts_do(simulate):
    site = Site(simulate, CONF)
    site.data["reservations"] = [
        {"name": "upgrade", "start": ORIGIN, "end": ORIGIN + HOUR, "nodes": "n1"}]
    simulate.write("jobs.txt", trace({}))
    beside = ["jobs.txt", "--config=site.conf"]
    for options in (["jobs.txt"], [*beside, "--keep-jobs"], [*beside, "--reservations=site.json"]):
        assert site.starts(*options) == {"1": HOUR}
    assert site.starts(*beside) == {"1": 0}
    assert "--reservations site.json" in " ".join(site.runs(*beside)[0]["notes"])


def test_a_node_that_is_down_stays_so_until_its_event_ends(simulate):
    site = Site(simulate, TWO_NODES)
    site.data["nodes"][1]["state"] = "down"
    site.add_job("ana")
    site.add_job("ana")
    for options in ([], ["--config=site.conf"]):
        assert site.starts("--keep-jobs", *options) == {"9001": 0, "9002": HOUR}
    assert "Nodes that are down or drained stay so: n2." in site.runs("--keep-jobs")[0]["notes"]
    simulate.write("events.txt", events(("n2", -HOUR, 600, "DOWN")))
    assert site.starts("--keep-jobs", "--events=events.txt") == {"9001": 0, "9002": 600}


def test_its_licences_and_those_of_slurmdbd_count(simulate):
    site = Site(simulate, CONF)
    site.data["licences"] = [{"name": "cfd@db", "total": 1, "used": 1}]
    one = {"AllocTRES": "cpu=1,license/cfd@db=1"}
    simulate.write("jobs.txt", trace(one, one))
    for options in ([], ["--config=site.conf"]):
        assert site.starts("jobs.txt", *options) == {"1": 0, "2": HOUR}


def test_a_snapshot_names_what_its_slurm_conf_does(simulate):
    conf = CONF.replace("YES", "YES ReqResv=YES AllowGroups=lab") + (
        "TopologyPlugin=topology/tree\nMaxArraySize=1001\nJobRequeue=0\nLicenses=cfd\n"
        "SchedulerParameters=defer,bf_licenses\n")
    site = Site(simulate, conf, "QOS - 'normal':UsageThreshold=0.5\n" + ACCOUNTS)
    site.data["unseen"] = ["PrivateData hides the reservations."]
    simulate.write("jobs.txt", trace({}))
    for options in ([], ["--config=site.conf"]):
        (run,) = site.runs("jobs.txt", *options)
        assert run["not_modelled"] == [
            "SchedulerParameters=defer", "TopologyPlugin=topology/tree",
            "AllowGroups=lab (PartitionName batch)", "ReqResv=YES (PartitionName batch)",
            "QOS normal UsageThreshold"]
        assert "PrivateData hides the reservations." in run["notes"]


def test_a_dump_beside_a_snapshot_changes_only_what_it_has(simulate):
    """Under the classic formula, enough shares make up for ana's usage."""
    site = busy(simulate, FAIR + "PriorityFlags=NO_FAIR_TREE\n")
    site.use(10**6, ["shop", "cy"])
    site.use(3 * 10**6, ["root"])
    site.use(2 * 10**6, ["lab", "ana"])
    simulate.write("more.cfg", ACCOUNTS.replace("'lab'\n", "'lab':Fairshare=99\n", 1))
    simulate.write("same.cfg", ACCOUNTS)
    runs = site.runs("--keep-jobs", "--from=more.cfg", "--from=same.cfg")
    assert [run["name"] for run in runs] == ["site.json", "more.cfg", "same.cfg"]
    assert [run["settings"] for run in runs] == [
        {"account:lab:Fairshare": shares} for shares in ("1", "99", "1")]
    waits = [next(row for row in run["users"] if row["name"] == "cy")["wait"]["mean"]
             for run in runs]
    assert waits == [HOUR + 60, 2 * HOUR + 60, HOUR + 60]


def test_each_run_has_the_settings_in_which_the_files_differ(simulate):
    simulate.write("new.conf", TWO_NODES.replace("YES", "YES MaxTime=2-0") + (
        "priorityweightage=5\nPriorityMaxAge=7-0\nSlurmctldPort=1\nSchedulerParameters=defer\n"
        "PriorityWeightQOS=9\nJobSubmitPlugins=password=hunter2\n"))
    report = simulate([job()], "--config=new.conf", "--vary=PriorityWeightQOS=3", "--json",
                      conf=CONF).stdout
    old, new = (run["settings"] for run in json.loads(report)["runs"])
    assert "hunter2" not in report
    assert old.keys() == new.keys()
    assert {key: (old[key], new[key]) for key in old if key != "JobSubmitPlugins"} == {
        "PriorityWeightAge": ("0", "5"), "defer": ("", "on"),
        "partition:batch:MaxTime": ("UNLIMITED", "2-00:00:00"),
        "partition:batch:Nodes": ("n1", "n1 to n2"),
        "node:CPUs": ("4 (n1)", "4 (n1 to n2)"), "node:Weight": ("1 (n1)", "1 (n1 to n2)"),
        "node:RealMemory": ("8192 (n1)", "8192 (n1 to n2)")}


def test_a_job_array_gets_every_input(simulate, program):
    site = busy(simulate, FAIR + "TopologyPlugin=topology/tree\n")
    simulate.write("more.cfg", ACCOUNTS + "User - 'di'\n")
    simulate.write("events.txt", events(("n1", 0, 2 * HOUR, "DRAIN")))
    simulate.write("booked.txt", reservation("a", 3 * HOUR, 5 * HOUR, Flags="REPLACE"))
    options = ["--keep-jobs", "--from=more.cfg", "--events=events.txt", "--reservations=booked.txt",
               "--vary=user:cy:MaxJobs=1,2"]
    direct = site.runs(*options)
    assert direct[0]["end"] == ORIGIN + 6 * HOUR
    program("simulate", "--from=site.json", *options, "--array=sweep", "--tasks=2",
            cwd=simulate.folder)
    for task in "01":
        harness.run("/bin/sh", simulate.folder / "sweep/sweep.sbatch",
                    env={"SLURM_ARRAY_TASK_ID": task})
    merge = ["simulate", "--merge", simulate.folder / "sweep"]
    assert json.loads(program(*merge, "--json").stdout)["runs"] == direct
    page = simulate.folder / "page.html"
    for text in (program(*merge, "--report", page).stdout, page.read_text()):
        assert "topology/tree" in text.replace("\\/", "/") and "Flags=REPLACE" in text


@pytest.mark.parametrize("options, status, message", [
    (["--keep-jobs"], 2, "goes with --from"),
    (["--from=site.json"], 2, "--keep-jobs"),
    (["jobs.txt", "--from=site.cfg"], 2, "site.cfg has no settings; name the slurm.conf"),
    (["--from=site.cfg", "--keep-jobs"], 1, "a dump has no jobs"),
    (["--from=site.json", "--keep-jobs"], 1, "no job that runs or waits"),
    (["jobs.txt", "--from=site.json", "--events=site.cfg", "--report=site.cfg"], 2, "is an input"),
])
def test_what_is_missing_is_named(simulate, program, options, status, message):
    Site(simulate, CONF).save()
    simulate.write("jobs.txt", trace({}))
    done = program("simulate", *options, cwd=simulate.folder, check=False)
    assert (done.returncode, message in done.stderr) == (status, True), done.stderr
