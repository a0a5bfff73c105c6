# SPDX-License-Identifier: GPL-2.0-or-later
"""`fairway verify` on files. The tied accounts and stock's ranks are those of doc/faults.md."""

import json
from pathlib import Path

import pytest

from harness import Account, Tree, User
from snapshots import NOW, Asker, associations, pending, snapshot

TREE = Tree([Account("a"), Account("b")],
            [User("a1", "a", usage=10), User("a2", "a", usage=90),
             User("b1", "b", usage=30), User("b2", "b", usage=70)])
STOCKS = {"root": 1.0, "a1": 0.8, "a2": 0.6, "b1": 0.6, "b2": 0.2}
RIGHT = STOCKS | {"a2": 0.2, "b2": 0.4}
#: A point of age a second.
WEIGHTS = {"fair_share": 10000, "age": 3600}
SSHARE = Path(__file__).parent / "sshare"


def site(ranks=STOCKS, **parts):
    """The last cycle was 100 seconds ago, and each user has a job that was 500 seconds old."""
    rows, jobs = associations(TREE), []
    for at, row in enumerate(rows):
        parent = rows[row.get("parent", 0)]
        shares = 1 / 3 if parent is rows[0] else 1 / 2
        used = row.get("usage", 0) / parent["usage"]
        row["reported"] = {
            "norm_shares": shares, "norm_usage": row.get("usage", 0) / 200, "effective_usage": used,
            "level_fs": shares / used if used else "inf", "fair_share": ranks.get(row.get("user")),
        }
        if row.get("usage") and "user" in row:
            terms = {"age": 500, "fair_share": 10000 * ranks[row["user"]]}
            jobs.append(pending(at, terms=terms, user=row["user"], association=at,
                                eligible=NOW - 600, accrue=NOW - 600))
    return json.loads(snapshot(WEIGHTS, {"max_age": 3600}, **{
        "associations": rows, "jobs": jobs, "plugin": "priority/multifactor",
        "shows_fairway": False, **parts}))


def verify(program, source):
    result = Asker(program, json.dumps(source)).run("verify", "--json", check=False)
    report = json.loads(result.stdout)
    assert result.returncode == (0 if report["passed"] else 1)
    return report


def unexplained(report):
    return [(each["user"], each["figure"]) for each in report["differences"] if not each["cause"]]


def test_tied_accounts_and_age_get_their_causes(program):
    report = verify(program, site())
    assert (report["associations"]["compared"], report["jobs"]["compared"]) == (8, 4)
    assert {(each["user"], each["controller"], each["fairway"], each["cause"])
            for each in report["differences"]} == {
        ("a2", 0.6, 0.2, "tied_accounts"), ("b2", 0.2, 0.4, "tied_accounts"),
        ("a2", 6500, 2600, "tied_accounts"), ("b2", 2500, 4600, "tied_accounts"),
        ("a1", 8500, 8600, "age_since_cycle"), ("b1", 6500, 6600, "age_since_cycle"),
    }
    assert {move["user"]: move["to"] for move in report["moves"]} == {"b1": 2, "b2": 3, "a2": 4}
    text = Asker(program, json.dumps(site())).text("verify")
    assert "a2 in a (FairShare 0.600000 to 0.200000)" in text.split("Verdict")[1]


def test_stocks_faults_are_no_cause_under_fairway(program):
    assert verify(program, site(RIGHT, shows_fairway=True))["passed"]
    assert ("a2", "FairShare") in unexplained(verify(program, site(shows_fairway=True)))


@pytest.mark.parametrize("wrong", [{"a2": 0.4}, {"b2": 0.201}, {"a1": 0.6, "a2": 0.8}])
def test_a_tie_does_not_explain_other_ranks(program, wrong):
    found = unexplained(verify(program, site(STOCKS | wrong)))
    assert {(user, "FairShare") for user in wrong} <= set(found)


@pytest.mark.parametrize("points, age", [(1, 500), (-1, 500), (-5, 495), (200, 700), (5, None),
                                         (-5, None)])
def test_an_age_of_no_cycle_is_unexplained(program, points, age):
    source = site()
    job = source["jobs"][0]
    job["priority"] += points
    job["placements"][0].update(priority=job["priority"],
                                terms=age and {"age": age, "fair_share": 8000})
    assert [user for user, _ in unexplained(verify(program, source))] == ["a1"]


def test_a_cycle_that_is_overdue_is_unexplained(program):
    assert len(unexplained(verify(program, site(taken=NOW + 400)))) == 4


def test_a_cycle_between_the_calls_is_explained(program):
    source = site(taken=NOW + 200)
    for job in source["jobs"]:
        job["placements"][0]["terms"]["age"] = 800
    report = verify(program, source)
    assert report["passed"]
    assert "cycle_while_reading" in {each["cause"] for each in report["differences"]}


@pytest.mark.parametrize("charged, rows, passes", [
    (1000, (0, 2, 4), True), (10**7, (0, 2, 4), False), (5, (4,), False)])
def test_usage_since_the_cycle_has_to_be_possible_and_to_add_up(program, charged, rows, passes):
    source = site(partitions=[{"name": "batch", "tres": [64, 0, 0, 1, 64]}])
    for at in rows:
        source["associations"][at]["usage"] += charged
    assert verify(program, source)["passed"] == passes


def test_jobs_that_no_cycle_rewrites_are_left_out(program):
    source = site()
    owner = {"user": "a1", "association": 4}
    source["jobs"] += [
        pending(20, 0, hold="user", **owner), pending(21, 77, fixed_priority=True, **owner),
        pending(22, 77, dependency="afterok:4", **owner),
        pending(23, 8000 - 30 + 7, dependency="afterok:4", nice=30, site=7, **owner),
    ]
    report = verify(program, source)
    assert report["passed"] and report["jobs"]["compared"] == 5
    assert sum(each["count"] for each in report["jobs"]["not_compared"]) == 3


@pytest.mark.parametrize("parts, running, words", [
    ({"shows_fairway": True}, "fairway", "a restart may load another"),
    ({"plugin": "priority/fairway"}, "stock", "until it is restarted"),
    ({"shows_fairway": None, "slurm_version": "22.05.8"}, None, "cannot tell"),
    ({"shows_fairway": None, "slurm_version": "24.11.5"}, "stock", "by its PriorityType"),
    ({"shows_fairway": None, "slurm_version": "24.11.5",
      "config": [{"key": "PluginDir", "value": "/a:/b"}]}, None, "cannot tell"),
])
def test_it_says_which_plugin_runs_where_it_can_tell(program, parts, running, words):
    plugin = verify(program, site(RIGHT, **parts))["plugin"]
    assert plugin["running"] == running and words in plugin["text"]


@pytest.mark.parametrize("name", ["long.txt", "fair_tree.txt", "classic.txt"])
def test_saved_output_of_stock_verifies_without_jobs(program, name):
    report = json.loads(program("verify", "--json", "--from", SSHARE / name).stdout)
    assert report["associations"]["compared"] > 15 and report["jobs"]["compared"] == 0
    assert "no jobs" in " ".join(report["unseen"])


@pytest.mark.parametrize("text", ["PriorityType=priority/multifactor\nPriorityWeightAge=10\n",
                                  snapshot(), json.dumps(site(plugin="priority/basic"))])
def test_comparing_nothing_is_a_failure(program, text):
    result = Asker(program, text).run("verify", check=False)
    assert result.returncode == 1 and "Nothing" in result.stdout.split("Verdict")[1]
