# SPDX-License-Identifier: GPL-2.0-or-later
"""The dashboard and the alert rules of etc/, on a real Prometheus that scrapes a private cluster.

The rules are loaded without their `for`, so that an alert fires as soon as its query holds.
"""

import contextlib
import functools
import http.client
import http.server
import json
import re
import threading
import time
from pathlib import Path
from urllib.parse import urlencode

import pytest
import yaml

from harness import STOCK, Account, Nodes, Tree, User, run, wait_until
from harness.ports import Ports
from harness.process import Daemon

# The metrics are the same under every Slurm, and this spares the chroot a Prometheus.
pytestmark = pytest.mark.slurm(before="23.02")

ETC = Path(__file__).resolve().parents[2] / "etc"
RULES = ETC / "prometheus-alerts.yml"
ALERTS = {
    rule["alert"]: rule
    for group in yaml.safe_load(RULES.read_text())["groups"] for rule in group["rules"]
}
DASHBOARD = json.loads((ETC / "grafana-dashboard.json").read_text())
DAY = 86400
TREE = Tree(
    [Account("physics"), Account("biology")],
    [User("ana", "physics", usage=9e6, options=f"GrpTRESMins=cpu={10**9}"),
     User("ben", "biology", usage=1e6)],
    qos={"grant": "GrpWall=1000"},
)


class Prometheus:
    """It scrapes one file, which keeps what was last written, as under the textfile collector."""

    def __init__(self, cluster, folder, stack):
        self.cluster, self.folder = cluster, folder
        self.moment = None
        self.write("")
        handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
        server = stack.enter_context(http.server.HTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        stack.callback(server.shutdown)

        rules = [{key: rule[key] for key in rule if key != "for"} for rule in ALERTS.values()]
        (folder / "rules.yml").write_text(yaml.dump({"groups": [{"name": "all", "rules": rules}]}))
        (folder / "prometheus.yml").write_text(yaml.dump({
            "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
            "rule_files": ["rules.yml"],
            "scrape_configs": [{
                "job_name": "node", "metrics_path": "/fairway.txt",
                "static_configs": [{"targets": [f"127.0.0.1:{server.server_port}"]}],
            }],
        }))
        self.port = stack.enter_context(contextlib.closing(Ports())).take()
        self.daemon = Daemon("prometheus", folder)
        stack.callback(self.daemon.kill)
        self.daemon.start([
            "prometheus", "--config.file=prometheus.yml", "--storage.tsdb.path=data",
            f"--web.listen-address=127.0.0.1:{self.port}", "--scrape.discovery-reload-interval=1s",
        ], {})
        self.daemon.wait_for(lambda: "Server is ready" in self.daemon.log(), "the start")

    def write(self, text):
        (self.folder / "fairway.new").write_text(text)
        (self.folder / "fairway.new").replace(self.folder / "fairway.txt")

    def publish(self):
        """Runs `fairway metrics` as an ordinary user, and waits until that has been scraped."""
        self.scrape(self.cluster.fairway("metrics", user="ben").stdout)

    def scrape(self, text):
        """Queries are then made at that scrape's time, since a later one may time out."""
        mark = time.monotonic_ns() // 1000
        self.write(f"{text}mark {mark}\n")
        when = f"timestamp(mark) and mark == {mark}"
        found = self.daemon.wait_for(lambda: self.get("query", query=when)["result"], "a scrape")
        self.moment = found[0]["value"][1]

    def get(self, path, **parameters):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request("GET", f"/api/v1/{path}?{urlencode(parameters)}")
            reply = json.load(connection.getresponse())
        assert reply["status"] == "success", (parameters, reply)
        return reply["data"]

    def query(self, expression):
        return self.get("query", query=expression, time=self.moment)["result"]

    def holding(self):
        return {name for name, rule in ALERTS.items() if self.query(rule["expr"])}

    def summaries(self, name):
        """Waits until the alert fires."""
        def firing():
            return [each["annotations"] for each in self.get("alerts")["alerts"]
                    if (each["labels"]["alertname"], each["state"]) == (name, "firing")]

        alerts = self.daemon.wait_for(firing, name)
        assert "error expanding template" not in json.dumps(alerts)
        return sorted(each["summary"] for each in alerts)


@pytest.fixture
def watch(make_cluster, tmp_path):
    """Starts a full cluster on which both accounts wait, and its Prometheus."""
    with contextlib.ExitStack() as stack:
        def start(**settings):
            cluster = make_cluster(
                tree=TREE, nodes=[Nodes(cpus=4)], settings=settings, clock_speed=1
            )
            prometheus = Prometheus(cluster, tmp_path, stack)
            cluster.allocate("-c4", user="ana")
            for user in ("ana", "ben"):
                cluster.submit("-c4", user=user)
            cluster.submit("--hold", user="ana")
            prometheus.publish()
            return prometheus

        yield start


@pytest.fixture
def healthy(watch):
    prometheus = watch()

    def is_charged():
        prometheus.publish()
        return prometheus.query('changes(fairway_usage_billing_seconds{account="root"}[1h]) > 0')

    wait_until(is_charged, "the running job to be charged")
    assert prometheus.holding() == set()
    return prometheus


def filled(expression, account):
    return expression.replace("$cluster", "test").replace("$account", account)


def test_every_query_of_the_dashboard_has_data(healthy):
    choices = {}
    for variable in DASHBOARD["templating"]["list"]:
        if variable["type"] == "query":
            series, label = re.fullmatch(r"label_values\((.*), (\w+)\)", variable["query"]).groups()
            match = {"match[]": filled(series, ".*")}
            choices[variable["name"]] = healthy.get(f"label/{label}/values", **match)
    assert choices == {"cluster": ["test"], "account": ["biology", "physics", "root"]}

    shown = {}
    for panel in DASHBOARD["panels"]:
        for target in panel["targets"]:
            for account in ("physics", ".*"):
                rows = healthy.query(filled(target["expr"], account))
                assert rows, (panel["title"], account)
                named = set(re.findall(r"{{(\w+)}}", target["legendFormat"]))
                assert all(named <= row["metric"].keys() for row in rows), panel["title"]
            shown[panel["title"]] = [float(row["value"][1]) for row in rows]
    assert [shown["Running"], shown["Waiting their turn"], shown["Held back"]] == [[1], [2], [1]]
    # 90% and 10% of the usage, on a third of the shares each: the user root has the rest.
    assert shown["Accounts: usage against share"] == pytest.approx([2.7, 0.3], abs=0.01)


def test_metrics_that_grow_old_or_vanish(healthy):
    # The timestamp is the controller's, so this makes a file like one that was left an hour ago.
    healthy.cluster.clock.step(-3600)
    healthy.publish()
    assert healthy.holding() == {"FairwayMetricsStale"}
    assert healthy.summaries("FairwayMetricsStale")[0].startswith("test was last read")

    healthy.scrape("")
    assert healthy.holding() == {"FairwayMetricsMissing"}
    assert healthy.summaries("FairwayMetricsMissing")[0].startswith("No metrics from Fairway")
    missing = healthy.query(ALERTS["FairwayMetricsMissing"]["expr"])
    assert [row["metric"] for row in missing] == [{"cluster": "test"}]


def test_jobs_that_do_not_start(healthy):
    cluster = healthy.cluster
    failed = cluster.submit("--hold", user="ben")
    stuck = cluster.submit(f"--dependency=afterok:{failed}", user="ben")
    cluster.cancel(failed)
    wait_until(lambda: cluster.job(stuck).reason == "DependencyNeverSatisfied", "the reason")
    healthy.publish()
    assert healthy.holding() == {"FairwayJobsCannotStart"}
    assert "DependencyNeverSatisfied" in healthy.summaries("FairwayJobsCannotStart")[0]

    cluster.cancel(stuck)
    cluster.clock.step(2 * DAY)
    healthy.publish()
    assert healthy.holding() == {"FairwayAccountStarved"}
    assert [text.split()[0] for text in healthy.summaries("FairwayAccountStarved")] == ["biology"]

    cluster.clock.step(6 * DAY)
    healthy.publish()
    waits = {"FairwayAccountStarved", "FairwayLongWait"}
    assert healthy.holding() == waits
    assert "has waited its turn for 8d" in healthy.summaries("FairwayLongWait")[0]

    cluster.scontrol("update NodeName=node1 State=DRAIN Reason=repair")
    cluster.cancel(*(job.id for job in cluster.jobs().values() if job.state == "RUNNING"))
    healthy.publish()
    assert healthy.holding() == {*waits, "FairwayNothingRuns"}
    assert healthy.summaries("FairwayNothingRuns")[0].startswith("2 jobs wait")


def test_a_budget_that_runs_out(healthy):
    cluster = healthy.cluster
    # The job that runs takes 4 CPU-minutes a minute.
    spent = cluster.association_usage()["physics", "ana"].tres_minutes["cpu"]
    cluster.sacctmgr(f"modify account physics set GrpTRESMins=cpu={spent + 4 * 60 * 60}")

    def holds():
        healthy.publish()
        return healthy.holding() == {"FairwayBudgetRunsOut"}

    wait_until(holds, "the new limit")
    assert healthy.summaries("FairwayBudgetRunsOut")[0].startswith(
        "The cpu budget of physics on test lasts 2d 1"
    )


def test_a_restart_with_another_plugin_and_without_the_usage(healthy):
    healthy.cluster.swap_plugin(STOCK)
    healthy.publish()
    assert healthy.holding() == {"FairwayPolicyChanged"}
    assert healthy.summaries("FairwayPolicyChanged")[0].startswith("test has changed")

    healthy.cluster.seed_usage([])
    healthy.publish()
    assert healthy.holding() == {"FairwayPolicyChanged", "FairwayUsageLost"}
    assert healthy.summaries("FairwayUsageLost")[0].startswith("test has lost")


def test_a_priority_cycle_that_does_not_come(watch):
    prometheus = watch(PriorityParameters=None, PriorityCalcPeriod=600)
    prometheus.publish()
    assert prometheus.holding() == {"FairwayUsageFrozen"}
    assert prometheus.summaries("FairwayUsageFrozen")[0].startswith("Jobs run on test")

    prometheus.cluster.clock.step(-3600)
    prometheus.publish()
    assert prometheus.holding() == {"FairwayMetricsStale"}


def test_each_alert_is_valid_documented_and_fired_above():
    run("promtool", "check", "rules", RULES)
    assert set(re.findall(r'summaries\("(\w+)"', Path(__file__).read_text())) == ALERTS.keys()
    manual = (ETC.parent / "doc/metrics.md").read_text()
    assert set(re.findall(r"^\| `(Fairway\w+)`", manual, re.M)) == ALERTS.keys()
