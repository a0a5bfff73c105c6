# SPDX-License-Identifier: GPL-2.0-or-later
"""`budget` and `usage` against slurmctld's own counters, sacct's records and the closed form."""

import calendar
import json
import math

import pytest

from both_sources import COMMANDS
from harness import FAIRWAY, STOCK, Account, Tree, User, wait_until
from job_table import restart_slurmdbd

HOUR, DAY = 3600, 86400
FEBRUARY = calendar.timegm((2025, 2, 1, 0, 0, 0))
TREE = Tree(
    [Account("science", options="GrpTRESMins=cpu=1000000 GrpWall=50000"),
     Account("lab", "science", options="GrpTRESMins=cpu=20000")],
    [User("ana", "lab"), User("ben", "lab"), User("eve", "science", usage=5e6)],
    qos={"grant": "Flags=NoDecay UsageFactor=2 GrpTRESMins=billing=50000",
         "part": "GrpTRESMins=node=9000"},
)
#: By partition, what a CPU is billed; by QOS, its UsageFactor.
WEIGHTS, FACTORS = {"batch": 1, "big": 1.5}, {"normal": 1, "grant": 2}


class Site:
    """ana and ben ran from January into February. Ten days on, ana has run again for an hour."""

    def __init__(self, make_cluster, plugin, half_life):
        self.half_life = half_life
        self.cluster = cluster = make_cluster(
            plugin=plugin, hurry_stock=True, tree=TREE, clock_start=FEBRUARY - HOUR,
            partitions=["batch Nodes=ALL Default=YES",
                        "big Nodes=ALL QOS=part TRESBillingWeights=CPU=1.5"],
            settings={"AccountingStorageEnforce": "limits,qos,safe",
                      "PriorityDecayHalfLife": half_life // 60},
        )
        self.ended = [cluster.allocate("-c4 -t 600", user="ana"),
                      cluster.allocate("-c2 -t 600 -p big -q grant", user="ben")]
        self.pass_time(HOUR, HOUR)
        cluster.cancel(*self.ended)
        self.pass_time(10 * DAY)
        self.running = cluster.allocate("-c3 -t 600", user="ana")
        self.pass_time(HOUR)
        wait_until(lambda: [run["End"] > 0 for run in self.runs()] == [True, True, False], "sacct")

    def pass_time(self, *spans):
        for span in spans:
            # Fairway charges nothing for a step of the clock that it sees.
            self.cluster.stop_controller()
            self.cluster.clock.step(span)
            self.cluster.start_controller()
        self.cluster.hail_nodes()

    def ask(self, *words, user="ana", **options):
        return json.loads(self.cluster.fairway(*words, "--json", user=user, **options).stdout)

    def runs(self):
        names = ["JobID", "User", "Partition", "QOS", "AllocCPUS", "Start", "End"]
        text = self.cluster.run(
            "sacct", "-aXnP", "-S2025-01-01", "-o", ",".join(names), env={"SLURM_TIME_FORMAT": "%s"}
        ).stdout
        cells = (line.replace("Unknown", "0").split("|") for line in text.splitlines())
        return [{name: int(cell) if cell.isdigit() else cell for name, cell in zip(names, row)}
                for row in cells]

    def seconds(self, run, now, decays=True, since=0, until=math.inf):
        """What still counts of a run's time, with its UsageFactor."""
        start, end = max(run["Start"], since), min(run["End"] or now, until)
        if not (decays and self.half_life):
            return (end - start) * FACTORS[run["QOS"]]
        mean = self.half_life / math.log(2)
        return mean * (math.exp((end - now) / mean) - math.exp((start - now) / mean)) * (
            FACTORS[run["QOS"]]
        )


@pytest.fixture(scope="module", params=[
    (FAIRWAY, 0), (STOCK, 0), (STOCK, 30 * DAY), (FAIRWAY, 30 * DAY)
], ids=str)
def site(request, make_module_cluster):
    site = Site(make_module_cluster, *request.param)
    yield site
    site.cluster.stop_controller()


def by_owner(report):
    return {(each["owner"], each["tres"]): each for each in report["budgets"]}


def test_each_budget_agrees_with_the_controller_and_the_records(site):
    def counters():
        rows, qos = site.cluster.association_usage(), site.cluster.qos_usage()
        return {("account lab", "cpu"): rows["lab", ""], ("QOS grant", "billing"): qos["grant"],
                ("account science", "cpu"): rows["science", ""], ("QOS part", "node"): qos["part"]}

    before, report, after = counters(), site.ask("budget"), counters()
    found, now, runs = by_owner(report), report["taken"], site.runs()
    assert found.keys() == {*before, ("account science", "")}
    for (owner, tres), usage in before.items():
        for ours, theirs in (("spent", "tres_minutes"), ("held", "tres_run_minutes")):
            low, high = sorted(getattr(each, theirs)[tres] for each in (usage, after[owner, tres]))
            assert low - 1 <= found[owner, tres][ours] <= high + 1

    minutes = [site.seconds(run, now) / 60 for run in runs]
    lab = found["account lab", "cpu"]
    assert lab["spent"] == pytest.approx(4 * minutes[0] + 2 * minutes[1] + 3 * minutes[2], abs=3)
    assert lab["held"] == pytest.approx(3 * (600 - (now - runs[2]["Start"]) / 60), abs=2)
    assert lab["left"] == 20000 - lab["spent"] - lab["held"]
    assert found["account science", ""]["spent"] == pytest.approx(sum(minutes), abs=2)
    assert found["QOS part", "node"]["spent"] == pytest.approx(minutes[1], abs=2)
    grant = found["QOS grant", "billing"]
    assert grant["spent"] == pytest.approx(3 * site.seconds(runs[1], now, False) / 60, abs=1)
    assert (grant["refills"], grant["runs_out"]) == (False, None)
    assert lab["refills"] == (site.half_life > 0)
    # The closed form, as if the running job went on for ever.
    then = lab["runs_out"]
    assert sum(run["AllocCPUS"] * site.seconds(run, then) for run in runs) / 60 == (
        pytest.approx(20000, abs=4)
    )

    def figures(report):
        return {key: each["left"] for key, each in by_owner(report).items()}

    assert figures(site.ask("budget", env=COMMANDS)) == pytest.approx(figures(report), abs=3)


def test_what_is_left_decides_whether_a_job_starts(site):
    cluster = site.cluster
    left = by_owner(site.ask("budget"))["account lab", "cpu"]["left"]
    too_long = cluster.submit(f"-c1 -t {left + 4:.0f}", user="ben")
    wait_until(lambda: cluster.job(too_long).reason == "AssocGrpCPUMinutesLimit", "the limit")
    limit = site.ask("why", too_long)["job"]["limit"]
    assert (limit["owner"], limit["left"]) == ("account lab", pytest.approx(left, abs=3))
    cluster.scontrol(f"update JobId={too_long} TimeLimit={left - 4:.0f}")
    cluster.wait_state(too_long, "RUNNING")
    assert by_owner(site.ask("budget"))["account lab", "cpu"]["left"] <= 8
    cluster.cancel(too_long)


def billed(site, run, now, **span):
    return run["AllocCPUS"] * WEIGHTS[run["Partition"]] * site.seconds(run, now, **span)


def test_a_statement_agrees_with_the_records_and_the_controller(site):
    def has_every_record():
        return sum(bool(run["End"]) for run in site.runs()) == len(site.cluster.jobs()) - 1

    wait_until(has_every_record, "the records")
    report, runs = site.ask("usage", "-A", "lab"), site.runs()
    now = report["taken"]
    assert [(job["id"], job["billed"], job["counts"]) for job in report["jobs"]] == [
        (run["JobID"], pytest.approx(billed(site, run, now, decays=False)),
         pytest.approx(billed(site, run, now))) for run in runs
    ]
    assert (report["unexplained"], report["hidden"], report["causes"]) == (0, 0, [])
    assert report["usage"] == pytest.approx(site.cluster.association_usage()["lab", ""].raw, 0.002)
    assert report["usage"] == pytest.approx(report["total"]["counts"], 0.002)

    january, = site.ask("usage", "--by=month", "--until=2025-02-01", user="ben")["months"]
    assert (january["month"], january["counts"]) == (
        "2025-01", pytest.approx(billed(site, runs[1], now, until=FEBRUARY), 1e-4)
    )
    of_budget = site.ask("usage", "-A", "lab", "--tres", "cpu", env=COMMANDS)
    assert of_budget["unexplained"] == 0
    assert of_budget["total"]["counts"] == pytest.approx(
        by_owner(site.ask("budget"))["account lab", "cpu"]["spent"], abs=3
    )


def test_usage_without_records_is_unexplained(site):
    report = site.ask("usage", "-A", "science", "--by", "member")
    of_eve = site.cluster.association_usage()["science", "eve"].raw
    assert {row["user"]: row["unexplained"] for row in report["members"]} == {
        "ana": 0, "ben": 0, "eve": pytest.approx(of_eve, 1e-4)
    }
    assert report["unexplained"] == pytest.approx(of_eve, 1e-4) and report["causes"]


@pytest.fixture(scope="module")
def changing_site(make_module_cluster):
    return Site(make_module_cluster, FAIRWAY, 0)


def test_a_user_sees_refunds_and_gets_the_budget_back(changing_site):
    site, cluster = changing_site, changing_site.cluster
    cluster.restart({"PriorityParameters": "calc_period=1,refund=NODE_FAIL"})
    cluster.fairway("refund", site.ended[0], "--percent=25", "--reason", "slow disks")
    cluster.scontrol("update NodeName=node1 State=DOWN Reason=fire")
    wait_until(lambda: all(run["End"] for run in site.runs()), "the failure")
    cluster.wait_cycle()
    report, (first, of_ben, failed) = site.ask("usage"), site.runs()
    bills = [billed(site, run, 0) for run in (first, failed)]
    assert [(job["billed"], job["refunded"], job["counts"]) for job in report["jobs"]] == [
        (bills[0], bills[0] / 4, bills[0] * 3 / 4), (bills[1], bills[1], 0)
    ]
    assert (report["usage"], report["unexplained"]) == (pytest.approx(bills[0] * 3 / 4), 0)
    assert by_owner(site.ask("budget"))["account lab", "cpu"]["spent"] == pytest.approx(
        (bills[0] * 3 / 4 + 2 * site.seconds(of_ben, 0)) / 60, abs=1
    )
    by_hand, by_itself = site.ask("usage", "-u", "ana", user=None)["refunds"]
    assert by_hand.endswith("slow disks") and "by itself" in by_itself


def test_an_account_keeps_the_jobs_of_a_deleted_sub_account(changing_site):
    site, cluster = changing_site, changing_site.cluster
    # A node that has failed may have returned by itself.
    cluster.run("scontrol", "update", "NodeName=node1", "State=RESUME", check=False)
    cluster.add_logins("dee")
    cluster.sacctmgr("add account old parent=science")
    cluster.sacctmgr("add user dee account=old")
    wait_until(lambda: ("old", "dee") in cluster.association_usage(), "the new user")
    job = cluster.allocate("-c50 -t 600", user="dee")
    site.pass_time(HOUR)
    cluster.cancel(job)
    wait_until(lambda: any(run["End"] for run in site.runs() if run["JobID"] == job), "the end")
    cluster.sacctmgr("delete user dee")
    cluster.sacctmgr("delete account old")
    wait_until(lambda: ("old", "") not in cluster.association_usage(), "the deletion")
    members = {row["user"]: row for row in
               site.ask("usage", "-A", "science", "--by=member")["members"]}
    assert members["dee"]["counts"] == billed(site, site.runs()[-1], 0) and "" not in members


def test_private_data(changing_site):
    site, cluster = changing_site, changing_site.cluster
    restart_slurmdbd(cluster, "PrivateData=jobs")
    report = site.ask("usage", "-A", "lab")
    assert {job["user"] for job in report["jobs"]} == {"ana"}
    of_ben = cluster.association_usage()["lab", "ben"].raw
    assert (report["unexplained"], report["hidden"]) == (0, pytest.approx(of_ben))

    cluster.restart({"PrivateData": "usage,jobs"})
    budgets = site.ask("budget")
    assert {owner for owner, _ in by_owner(budgets)} == {"QOS grant", "QOS part"}
    assert "PrivateData" in budgets["unseen"][0] and "can be seen" in budgets["verdict"]
    assert site.ask("usage")["unexplained"] == 0
    assert site.ask("usage", "-A", "lab")["usage"] is None
    for command in ("budget", "usage"):
        refused = cluster.fairway(command, "-u", "ben", user="ana", check=False)
        assert (refused.returncode, refused.stdout) == (1, "")

    cluster.sacctmgr("add coordinator account=lab names=ana")
    report = site.ask("usage", "-A", "lab")
    assert {job["user"] for job in report["jobs"]} == {"ana", "ben"}
    assert any("slurmdbd's PrivateData" in gap for gap in report["unseen"])
