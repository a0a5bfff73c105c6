# SPDX-License-Identifier: GPL-2.0-or-later
"""When a job in the queue starts, by the plan. NOW is 2027-01-15 08:00 in UTC."""

import functools
import json

import pytest

from small_site import ALL, ANA, BUSY, GPU, HOUR, array, bens, job, running, small_site, task
from snapshots import NOW


@pytest.fixture
def site(program):
    return functools.partial(small_site, program, caller="ana")


def hours(start):
    return None if start["likely"] is None else (start["likely"] - NOW) / HOUR


def starts(ask, *arguments):
    return {row["label"]: hours(row["start"]) for row in ask.json("when", *arguments)["jobs"]}


def reservation(start, end, **more):
    return {"name": "fix", "start": NOW + start * HOUR, "end": NOW + end * HOUR,
            "nodes": "c[1-2]", "users": ["root"], "maintenance": True, **more}


def test_a_job_gets_a_clock_time_what_it_waits_for_and_no_bound_without_a_model(site):
    ask = site(BUSY[0], running(901, "c2", minutes=300), bens(1, minutes=120), job(2))
    lines = ask.text("when", 2).splitlines()
    assert lines[0] == "Job 2 is planned to start at 2027-01-15 11:00, in 3 hours."
    assert lines[1] == ask.json("why", 2)["verdict"]
    assert "In the plan it starts when job 1 (ben) ends." in lines
    assert "No bound is claimed, as there is no model" in "".join(lines)
    start = ask.json("when", 2)["jobs"][0]["start"]
    assert (start["basis"], start["planned"], start["bound"]) == ("plan", NOW + 3 * HOUR, None)
    assert "17:00" in ask.run("when", 2, env={"TZ": "XXX-6"}).stdout.splitlines()[0]


def test_when_why_and_queue_give_the_same_time(site):
    ask = site(*BUSY, job(1, minutes=30), bens(2, minutes=90), job(3), array("1-3"),
               job(200, hold="user", priority=0))
    expected = {1: 1, 2: 1, 3: 1.5, 100: 2.5, 200: None}
    listed = {row["id"]: row["start"] for row in ask.json("queue", "--start")["jobs"]}
    assert {number: hours(start) for number, start in listed.items()} == expected
    assert {row["id"]: row["start"] for row in ask.json("when", "--all")["jobs"]} == listed
    for number in (3, 100, 200):
        assert ask.json("why", number)["job"]["start"] == listed[number]
        assert ask.json("when", number)["jobs"][0]["start"] == listed[number]
    assert ask.json("why", 1, 3)["other"]["start"] == listed[3]
    for command in (["when", 3], ["why", 3], ["queue", "--start", "-j3"], ["when"]):
        assert "2027-01-15 09:30" in ask.text(*command)
    assert "start" not in ask.json("queue")["jobs"][0]


def test_bare_it_lists_my_jobs_the_soonest_first(site):
    ask = site(*BUSY[:2], job(1), bens(2), job(3, partition=GPU))
    assert list(starts(ask).items()) == [("3", 0), ("1", 1)]
    assert starts(ask, "-u", "ben") == {"2": 1}
    assert site(*BUSY).text("when") == "ana has no pending jobs.\n"
    assert "did you mean 'ben'" in ask.failure("when", "-u", "benn")


def test_an_array_has_its_first_and_last_task(site):
    ask = site(task(1), array("2-200%1", array_throttle=1))
    row, = ask.json("when", 100)["jobs"]
    assert (row["label"], hours(row["start"])) == ("100_2", 1)
    assert (row["last_task"]["task"], hours(row["last_task"]["start"])) == (200, 199)
    assert "last task, number 200, is planned to start at 2027-01-23 15:00" in ask.text("when", 100)
    assert starts(ask, "100_50", "100_200") == {"100_50": 49, "100_200": 199}
    assert [line.split()[0] for line in ask.text("when").splitlines()[1:3]] == ["100_2", "100_200"]


def test_the_last_task_may_be_in_another_record_than_the_first(site):
    split_off = job(101, array_id=100, array_tasks="1", priority=99_900)
    ask = site(*BUSY, split_off, array("2-9:3"), drained=["c2"])
    row, = ask.json("when", 100)["jobs"]
    assert (row["task"], hours(row["start"])) == (1, 1)
    assert (row["last_task"]["task"], hours(row["last_task"]["start"])) == (8, 4)


def test_the_parts_of_a_heterogeneous_job_start_together(site):
    ask = site(running(902, "g1", minutes=120), job(1, het_id=1),
               job(2, het_id=1, het_offset=1, partition=GPU))
    assert starts(ask, "1+0,1+1") == {"1+0": 2, "1+1": 2}


CERTAIN = {
    "begin time": ({"eligible": NOW + 5 * HOUR}, {}, 5, "at its begin time"),
    "dependency": ({"dependency": "afterok:902(unfulfilled)"}, {}, 3, "dependency on job 902"),
    "maintenance": ({"minutes": 120}, {"reservations": [reservation(1, 6)]}, 6, "reservation fix"),
    "its reservation": ({"reservation": "fix"},
                        {"reservations": [reservation(4, 9, users=["ana"], maintenance=False)]},
                        4, "reservation fix begins"),
    "limit": ({}, {"limits": {"max_jobs": 1}}, 3, "job 902 (ana) ends"),
}


@pytest.mark.parametrize("cause", CERTAIN)
def test_a_job_that_has_free_nodes_waits_for_what_else_holds_it(site, cause):
    own, parts, wait, words = CERTAIN[cause]
    ask = site(running(902, "g1", minutes=180), job(1, **own), **parts)
    assert starts(ask, 1) == {"1": wait}
    plan, = (line for line in ask.text("when", 1).splitlines() if line.startswith("In the plan"))
    assert words in plan


@pytest.mark.parametrize("own, parts, words", [
    ({"hold": "user", "priority": 0}, {}, "it is held"),
    ({"cpus": 9}, {}, "it can never start"),
    ({"dependency": "afterok:9(unfulfilled)"}, {}, "job 9"),
    ({"reason": "BurstBufferResources"}, {}, "cannot be seen"),
    ({}, {"drained": ["c1", "c2"]}, "nodes that are up"),
    ({}, {"partitions": [{"name": name, "up": False} for name in ("cpu", "gpu", "all")]}, "up"),
    ({}, {"nodes": None}, "the nodes cannot be seen"),
])
def test_no_time_is_made_up(site, own, parts, words):
    ask = site(job(1, **own), job(9, hold="user", priority=0), **parts)
    answer = ask.json("when", 1)
    assert answer["verdict"].startswith("Job 1 has no start time: ")
    start = answer["jobs"][0]["start"]
    assert start["likely"] is None and start["no_time"] and words in start["no_time"]


def test_a_limit_that_no_job_in_sight_fills_is_not_planned_away(site):
    source = json.loads((ask := site(job(1))).source)
    source["associations"][ANA].update(limits={"grp_jobs": 3}, used={"jobs": 3})
    ask.source = json.dumps(source)
    assert "GrpJobs=3" in ask.text("when", 1) and starts(ask, 1) == {"1": None}


def test_a_job_is_not_planned_in_a_partition_that_shuts_it_out(site):
    twofold = job(1)
    twofold["placements"].append({**twofold["placements"][0], "partition": ALL})
    partitions = [{"name": "cpu", "rules": {}}, {"name": "gpu", "rules": {}},
                  {"name": "all", "rules": {"allow_accounts": ["bio"]}}]
    assert starts(site(*BUSY[:2], twofold), 1) == {"1": 0}
    assert starts(site(*BUSY[:2], twofold, partitions=partitions), 1) == {"1": 1}


def test_a_running_or_unknown_job_gets_a_plain_answer(site):
    ask = site(running(900, start=NOW - 600), job(1))
    assert ask.text("when", 900) == "Job 900 is not waiting: it started 10 minutes ago.\n"
    assert "no pending or running job 7" in ask.failure("when", 7)
    some = ask.run("when", 1, 7, 900, check=False)
    assert some.returncode == 1 and "job 7" in some.stderr
    assert "nothing: it started at 2027-01-15 07:50" in some.stdout


@pytest.mark.parametrize("words, message", [
    (["ana"], "goes after --user"),
    ([1, "-u", "ana"], "not both"),
    (["-t", 60, 1], "not both"),
    ([1, "-t", 60], "not both"),
    (["--all", 1], "--all goes with no"),
    (["--out", "x"], "--out goes with --learn"),
    (["--jobs-out", "x"], "--backtest"),
    (["--learn", "--backtest", "x"], "excludes"),
    (["--modle", "x"], "did you mean '--model'"),
])
def test_wrong_usage(site, words, message):
    assert message in site(job(1)).failure("when", *words, status=2)
