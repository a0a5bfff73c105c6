# SPDX-License-Identifier: GPL-2.0-or-later
"""`fairway recount` gives the closed form of sacct's records. The tests share one history."""

import json
import time

import pytest

from harness import STOCK, Account, Nodes, Tree, User, wait_until
from job_table import RUNNING, ended_runs, insert_run, job_table, records, restart_slurmdbd
from plugin.books import decayed_seconds
from plugin.refund_site import refund_report

HOUR = 3600
DAY = 24 * HOUR
ACCOUNT_OF = {"ana": "lab", "ben": "lab", "cy": "club", "dee": "guests"}


def partitions(gpu_weight):
    return ["batch Nodes=ALL Default=YES", f"gpu Nodes=ALL TRESBillingWeights=CPU={gpu_weight}"]


@pytest.fixture(scope="module")
def cluster(make_module_cluster):
    return make_module_cluster(
        tree=Tree(
            [Account("lab", options="GrpTRESMins=cpu=100000"), Account("club"),
             Account("guests", "club")],
            [User(name, account, usage=5000 * (name == "cy"))
             for name, account in ACCOUNT_OF.items()],
            qos={"grant": "Flags=NoDecay UsageFactor=2"},
        ),
        nodes=[Nodes(cpus=2000, memory=4000000)],
        partitions=partitions(1),
        settings={"AccountingStorageTRES": "license/pool_gpu"},
    )


@pytest.fixture(scope="module")
def history(cluster):
    """By user, the run of a real job. Half of ben's is refunded."""
    asks = {"ana": "-c101 -pgpu", "ben": "-c500 --qos=grant", "dee": "-c40"}
    jobs = {name: cluster.allocate(options, user=name) for name, options in asks.items()}
    cluster.clock.wait_past(time.time() + 2)
    cluster.cancel(*jobs.values())
    runs = {name: ended_runs(cluster, job)[0] for name, job in jobs.items()}
    cluster.fairway("refund", jobs["ben"], "--percent=50", "--reason=test")
    return runs


def recount(cluster, *words, **options):
    report = json.loads(cluster.fairway("recount", *words, "--json", **options).stdout)
    rows = report.get("associations", [])
    return report | {"of": {row["user"] or row["account"]: row for row in rows}}


def refusal(cluster, *words):
    before = cluster.fairway("refund", "--list").stdout
    result = cluster.fairway("recount", "--apply", *words, check=False)
    assert result.returncode == 1 and cluster.fairway("refund", "--list").stdout == before
    return result.stderr


def usage(cluster):
    tree = cluster.association_usage()
    return {user or account: tree[account, user].raw for account, user in sorted(tree)[::-1]}


def length(run):
    return run.end - run.start


def test_only_usage_without_a_record_is_unexplained(cluster, history):
    report = recount(cluster)
    rows = [row for row in report["associations"] if row["unexplained"]]
    assert [(row["user"], row["unexplained"]) for row in rows] == [("cy", 5000)]
    assert report["of"]["ana"]["usage_after"] == 101 * length(history["ana"])
    assert report["of"]["ben"]["usage_after"] == 500 * length(history["ben"])
    assert not report["applied"] and usage(cluster)["cy"] == 5000


def test_new_weights_are_applied_and_undone(cluster, history):
    cluster.sacctmgr("delete user dee")
    cluster.sacctmgr("delete account guests")
    cluster.reconfigure(partitions=partitions(10.5))
    cluster.wait_cycle()
    before, ranks = usage(cluster), cluster.shares()
    report = recount(cluster, "--apply", "--reason=new weights")
    cluster.wait_cycle()
    after = usage(cluster)
    assert after["ana"] == 1060.5 * length(history["ana"])
    assert (after["ben"], after["cy"]) == (before["ben"], 0)
    assert after["club"] == 40 * length(history["dee"])
    assert after["lab"] == after["ana"] + after["ben"]
    assert cluster.association_usage()["lab", "ana"].tres_minutes["billing"] == (
        1060 * length(history["ana"]) // 60
    )
    for shares, column in ((ranks, "fair_share_before"), (cluster.shares(), "fair_share_after")):
        for name in ("ana", "ben", "cy"):
            shown = float(shares[ACCOUNT_OF[name], name]["FairShare"])
            assert report["of"][name][column] == pytest.approx(shown, abs=1e-6)
    assert not any(row["moves"] or row["unexplained"] for row in recount(cluster)["associations"])

    # A refund now goes by the price that the recount gave.
    assert refund_report(cluster, history["ana"].label, "--dry-run")["usage"] == -after["ana"]
    for _ in range(2):
        cluster.fairway("recount", "--undo")
        assert usage(cluster) == before


def test_an_undo_does_not_guess_the_price_of_an_earlier_recount(cluster, history):
    before = usage(cluster)
    for weight in (3, 10.5):
        cluster.reconfigure(partitions=partitions(weight))
        cluster.wait_cycle()
        recount(cluster, "--apply")
    refund = refund_report(cluster, "--user=ana", "--percent=50", "--reason=test")["id"]
    assert "is not known" in cluster.fairway("recount", "--undo", check=False).stderr
    cluster.fairway("refund", f"--undo={refund}")
    cluster.fairway("recount", "--undo")
    assert usage(cluster)["ana"] == 3 * 101 * length(history["ana"])
    cluster.fairway("recount", f"--undo={refund - 2}")
    assert usage(cluster) == before


def test_a_new_half_life_reaches_into_the_past(cluster, history):
    now = int(time.time())
    insert_run(cluster, 9001, "cy", 8, now - 5 * HOUR, now - 2 * HOUR, id_qos=cluster.sacctmgr(
        "-nP show qos grant format=id").strip())
    running = cluster.allocate("-c300", user="cy")
    start = cluster.job(running).start
    cluster.reconfigure({"PriorityDecayHalfLife": 60})
    cluster.wait_cycle()
    assert recount(cluster, "--apply")["applied"]

    def agrees():
        seen, at = usage(cluster), cluster.last_cycle()
        ben, old = history["ben"], decayed_seconds(now - 5 * HOUR, now - 2 * HOUR, at, HOUR)
        return [seen["cy"], seen["ben"]] == pytest.approx([
            16 * old + 300 * decayed_seconds(start, at, at, HOUR),
            500 * decayed_seconds(ben.start, ben.end, at, HOUR),
        ], abs=0.006)  # scontrol shows two decimals.

    wait_until(agrees, "the closed form", 30)
    assert cluster.qos_usage()["grant"].raw == 16 * 3 * HOUR + 500 * length(history["ben"])
    cluster.cancel(running)
    ended_runs(cluster, running)
    cluster.services.sql(f"DELETE FROM {job_table(cluster)} WHERE id_job = 9001")
    cluster.reconfigure({"PriorityDecayHalfLife": 0})


def test_a_new_pool_is_filled_from_history(cluster, history):
    cluster.reconfigure({"PriorityParameters": "calc_period=1,pool=gpu:gpu"})
    cluster.wait_cycle()
    cost = 1060.5 * length(history["ana"])
    pools = recount(cluster, "--apply")["of"]["ana"]["pools"]
    assert (pools["gpu"]["usage_before"], pools["gpu"]["usage_after"]) == (0, cost)
    assert pools["default"]["usage_after"] == 0

    def in_pool():
        tree = cluster.association_usage()
        minutes = {key: each.tres_minutes["license/pool_gpu"] for key, each in tree.items()}
        return {key: figure for key, figure in minutes.items() if figure}

    assert in_pool() == dict.fromkeys([("root", ""), ("lab", ""), ("lab", "ana")], cost // 60)
    job = history["ana"].label
    change = refund_report(cluster, job, "--reason=test")
    assert change["runs"][0]["pool"] == "gpu" and in_pool() == {}
    cluster.fairway("refund", "--undo", change["id"])
    cluster.reconfigure({"PriorityParameters": "calc_period=1"})


def test_a_site_that_lost_its_state_is_restored_with_its_refunds(cluster, history):
    before, granted = usage(cluster), cluster.qos_usage()["grant"].raw
    cluster.stop_controller()
    for path in [*cluster.state_dir.glob("priority_*"), *cluster.state_dir.glob("*_usage*")]:
        path.unlink()
    cluster.start_controller("-i")
    assert usage(cluster)["root"] == 0
    recount(cluster, "--apply")
    assert usage(cluster) == pytest.approx(before) and before["ben"] == 500 * length(history["ben"])
    assert cluster.qos_usage()["grant"].raw == granted
    repeat = cluster.fairway("refund", history["ben"].label, "--percent=50", "--reason=test").stdout
    assert "already refunded" in repeat


def test_runaways_stop_it_while_they_count(cluster, history):
    insert_run(cluster, 9002, "ana", 64, int(time.time()) - 30 * DAY, 0, state=RUNNING)
    assert "nothing tells when they ended: 9002" in refusal(cluster)
    report = recount(cluster)
    assert [flaw["kind"] for flaw in report["flaws"]] == ["runaway"]
    assert report["of"]["ana"]["usage_after"] == 1060.5 * length(history["ana"])
    # Its time limit was a day.
    assert recount(cluster, "--apply", "--since=now-28days")["applied"]
    assert records(cluster, 9002)[0].end == 0
    cluster.services.sql(f"DELETE FROM {job_table(cluster)} WHERE id_job = 9002")


def test_a_purge_stops_it_while_it_counts(cluster, history):
    restart_slurmdbd(cluster, "PurgeJobAfter=30days")
    assert recount(cluster)["flaws"] == []
    # The cluster's first job becomes one that slurmdbd has removed.
    cluster.services.sql(f"UPDATE {job_table(cluster)} SET id_job = 9003 WHERE id_job = 1")
    cluster.stop_controller()
    cluster.start_controller("-c")
    assert "PurgeJobAfter=30 days" in refusal(cluster)
    cluster.reconfigure({"PriorityDecayHalfLife": "1-0"})
    cluster.wait_cycle()
    assert recount(cluster, "--apply")["applied"]
    cluster.sacctmgr("modify qos grant set GrpWall=1000")
    assert "A purge has taken records" in refusal(cluster)
    cluster.sacctmgr("modify qos grant set GrpWall=-1")

    restart_slurmdbd(cluster)
    hour = (int(time.time()) // HOUR - 50) * HOUR
    cluster.services.sql(
        f"SET sql_mode = ''; REPLACE INTO {job_table(cluster).replace('job', 'usage_hour')} "
        f"(id_tres, time_start, count, alloc_secs) VALUES (1, {hour}, 2000, 7200)"
    )
    assert "sreport has usage from before the oldest record" in refusal(cluster)


def test_the_preview_works_under_stock_within_private_data(cluster, history):
    restart_slurmdbd(cluster, "PrivateData=jobs", "MaxQueryTimeRange=30-0")
    cluster.restart({"PrivateData": "jobs,usage,users"}, plugin=STOCK, partitions=partitions(2))
    noisy = {"SACCT_FORMAT": "JobName", "SLURM_TIME_FORMAT": "relative", "TZ": "Asia/Kolkata"}
    for name, rate in (("ana", 202), ("ben", 500)):
        report = recount(cluster, user=name, env=noisy)
        run = history[name]
        assert list(report["of"]) == [name] and "PrivateData" in report["unseen"][0]
        assert report["of"][name]["usage_after"] == pytest.approx(
            rate * decayed_seconds(run.start, run.end, report["time"], DAY)
        )
        assert report["of"][name]["fair_share_after"] is None
    assert recount(cluster)["of"]["ana"]["fair_share_after"] is not None
