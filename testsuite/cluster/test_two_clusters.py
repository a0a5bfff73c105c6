# SPDX-License-Identifier: GPL-2.0-or-later
"""Two controllers on one slurmdbd, with the same people and job ids: -M means the other alone."""

import json
import re

import pytest

from harness import Account, Nodes, Tree, User
from job_table import ended_runs, records
from plugin.refund_site import refund_report

BATCH = "batch Nodes=ALL Default=YES MaxTime=30"
BOTH_SOURCES = pytest.mark.parametrize("source", ["module", "commands"])


def site(budget):
    return {
        "tree": Tree([Account("lab", options=f"GrpTRESMins=cpu={budget}")], [User("ana", "lab")]),
        "nodes": [Nodes(cpus=1000)],
        "partitions": [BATCH],
    }


@pytest.fixture(scope="module")
def home(make_module_cluster):
    return make_module_cluster(**site(5000))


@pytest.fixture(scope="module")
def far(make_module_cluster, home):
    return make_module_cluster(name="far", slurmdbd_port=home.site.port("slurmdbd"), **site(7000))


@pytest.fixture(scope="module")
def costs(home, far):
    """Runs job 1 on each cluster, and leaves job 2 waiting with too long a time limit."""
    found = {}
    for cluster, cpus in ((home, 7), (far, 600)):
        assert cluster.allocate(f"-c{cpus} -t1", user="ana") == 1
        cluster.clock.wait_past(cluster.job(1).start + 1)
        cluster.cancel(1)
        (run,) = ended_runs(cluster, 1)
        found[cluster] = cpus * (run.end - run.start)
        assert cluster.submit(f"-t60 -J {cluster.config.name}", user="ana") == 2
        cluster.wait_cycle()
    return found


def usage_of(cluster):
    return cluster.association_usage()["lab", "ana"].raw


def ask(cluster, *words, **variables):
    return json.loads(cluster.fairway(*words, "--json", user="ana", env=variables).stdout)


def undo_as_told(cluster, report):
    (words,) = re.findall(r"'fairway (.*)' takes it back", report)
    cluster.fairway(*words.split())


@BOTH_SOURCES
def test_statements_and_budgets(home, far, costs, source):
    statement = ask(home, "usage", "-M", "far", FAIRWAY_SOURCE=source)
    assert [job["billed"] for job in statement["jobs"]] == [costs[far]]
    assert (statement["usage"], statement["unexplained"]) == (costs[far], 0)
    (budget,) = ask(home, "budget", "-M", "far", FAIRWAY_SOURCE=source)["budgets"]
    assert (budget["limit"], budget["spent"]) == (7000, costs[far] // 60)
    assert [job["billed"] for job in ask(home, "usage")["jobs"]] == [costs[home]]


def test_a_refund(home, far, costs):
    report = home.fairway("refund", "-M", "far", 1, "--reason=test").stdout
    assert (usage_of(home), usage_of(far)) == (costs[home], 0)
    assert [bool(records(cluster, 1)[0].comment) for cluster in (home, far)] == [False, True]
    assert refund_report(home, "--list")["changes"] == []
    undo_as_told(home, report)
    assert usage_of(far) == costs[far]


def test_a_recount_asks_nothing_of_the_local_controller(home, far, costs):
    far.reconfigure(partitions=[f"{BATCH} TRESBillingWeights=CPU=3"])
    far.wait_cycle()
    home.stop_controller()
    try:
        report = home.fairway("recount", "-M", "far", "--apply").stdout
    finally:
        home.start_controller()
    assert (usage_of(home), usage_of(far)) == (costs[home], 3 * costs[far])
    undo_as_told(home, report)
    assert usage_of(far) == costs[far]


@pytest.mark.parametrize("words", [("why", 2), ("when", 2), ("queue",), ("forecast", "-c1", "-t1")])
def test_reports_on_jobs_follow_slurm_clusters_as_squeue_does(home, far, costs, words):
    def cluster_of(variable, *options):
        report = ask(home, *words, *options, SLURM_CLUSTERS=variable)
        return report.get("cluster") or {5000: "test", 7000: "far"}[report["budgets"][0]["limit"]]

    seen = home.run("squeue", "-h", "-j2", "-o%j", env={"SLURM_CLUSTERS": "far"}).stdout.split()
    assert cluster_of("far") == seen[-1] == "far"
    assert cluster_of("far", "-M", "test") == cluster_of("far,test") == cluster_of("all") == "test"


@BOTH_SOURCES
def test_a_suggestion_changes_the_job_that_it_is_about(home, far, costs, source):
    for cluster in (home, far):
        cluster.hail_nodes()
    job, twin = (cluster.submit("-t60", user="ana") for cluster in (far, home))
    assert job == twin
    answer = ask(home, "why", "-M", "far", job, FAIRWAY_SOURCE=source)
    home.run(*answer["job"]["suggestions"][0]["command"], user="ana")
    assert "TimeLimit=01:00:00" in home.scontrol(f"show job {job}")
    far.wait_state(job, "RUNNING")
