# SPDX-License-Identifier: GPL-2.0-or-later
"""The order, filters, verdicts and messages of queue and why, on snapshots."""

import os
import pty
import subprocess

import pytest

from harness import small_tree
from snapshots import DAY, NOW, Asker, associations, pending, snapshot

PARTITIONS = [{"name": "batch"}, {"name": "fast", "tier": 5}, {"name": "gpu"}]
QOS = [{"name": "normal"}, {"name": "urgent", "preempts": ["normal"]}, {"name": "aside"}]


def site(jobs, **parts):
    return snapshot(**{"partitions": PARTITIONS, "qos": QOS, "jobs": jobs, **parts})


def order(ask, *filters):
    return [job["id"] for job in ask.json("queue", *filters)["jobs"]]


def test_each_test_of_the_scheduler_outranks_the_next(program):
    ask = Asker(program, site([
        pending(8, 500), pending(7, 500), pending(9, 500, submit=NOW - 2 * DAY), pending(6, 600),
        pending(5, 40, partition=1), pending(4, 30, reservation="course"), pending(3, 20, qos=1),
        pending(2, 10, expedited=True), pending(1, 0, hold="user"),
    ], queue_rules={"preemption": "qos"}))
    ranked = [2, 3, 4, 5, 6, 9, 7, 8]
    assert order(ask) == [*ranked, 1]
    assert [ask.json("why", *pair)["decided_by"] for pair in zip(ranked, ranked[1:])] == [
        "expedited", "preemption", "reservation", "tier", "priority", "submit_time", "job_id",
    ]
    assert "so no wait turns it" in ask.text("why", 6, 5)
    lines = [line.split() for line in ask.text("queue", "--noheader").splitlines()]
    assert lines[3][:10] == "4 5 ana lab fast normal 40 Priority tier 5".split()
    assert lines[-1][:2] == ["-", "1"]


def test_an_order_that_slurm_leaves_open_is_named(program):
    jobs = [pending(1, 30), pending(2, 20, qos=2), pending(3, 10, qos=1)]
    ask = Asker(program, site(jobs, queue_rules={"preemption": "qos"}))
    assert "contradict" in ask.run("queue").stderr
    assert Asker(program, site(jobs)).run("queue").stderr == ""


@pytest.mark.parametrize("rule, expected", [("own", [1, 3, 2]), ("min", [3, 1, 2]),
                                            ("max", [1, 2, 3])])
def test_bf_hetjob_prio_sorts_components_as_one(program, rule, expected):
    jobs = [pending(1, 90, het_id=1), pending(2, 10, het_id=1, het_offset=1), pending(3, 40)]
    assert order(Asker(program, site(jobs, queue_rules={"het_priority": rule}))) == expected


def test_only_jobs_that_want_the_same_nodes_are_ahead(program):
    ask = Asker(program, site(
        [pending(1, 90, partition=2), pending(2, 80, reason="AssocGrpCpuLimit"), pending(3, 70),
         pending(4, 60)],
        queue_rules={"shared_nodes": [[1], [0], []]},
    ))
    job = ask.json("why", 4)["job"]
    assert (job["position"], job["jobs_ahead"]) == (4, 1)
    assert "neither delays the other" in ask.text("why", 4, 1)


@pytest.fixture
def mixed(program):
    return Asker(program, site([
        pending(1, 90, name="fold", user_id=1001),
        pending(2, 80, user="ben", account="gym", qos=1, partition=2),
        pending(4, 70, array_id=3, array_tasks="1", reservation="a,course"),
        pending(3, 70, array_id=3, array_tasks="2-20:2%5", user="ben"),
    ], caller="ben"))


@pytest.mark.parametrize("filters, expected", [
    ("-u ana", [4, 1]), ("--me", [2, 3]), ("-u 1001", [1]), ("-A GYM", [2]), ("-p gpu", [2]),
    ("-q urgent", [2]), ("-n fold", [1]), ("-R course", [4]), ("-j 3", [4, 3]),
    ("-j 1,3_8", [1, 3]), ("-j 3_9", []), ("-u ben -p batch", [3]),
])
def test_filters(mixed, filters, expected):
    assert order(mixed, *filters.split()) == expected


def test_a_filter_keeps_the_positions_of_the_whole_queue(mixed):
    assert [job["position"] for job in mixed.json("queue", "--me")["jobs"]] == [3, 4]


@pytest.mark.parametrize("typed, label", [("3_1", "3_1"), ("3_8", "3_[2-20:2%5]"), ("4", "3_1"),
                                          ("3_[2-20:2%5]", "3_[2-20:2%5]")])
def test_a_job_can_be_named_as_squeue_prints_it(mixed, typed, label):
    assert mixed.json("why", typed)["job"]["label"] == label


@pytest.mark.parametrize("words, status, message", [
    ("queue -u anna", 1, "did you mean 'ana'?"),
    ("queue -A gyn", 1, "did you mean 'gym'?"),
    ("queue -p bacth", 1, "did you mean 'batch'?"),
    ("why 99", 1, "'sacct -j 99'"),
    ("why ana", 2, "goes after --user"),
    ("why 1 --user ana", 2, "not both"),
    ("why 1 -M other", 2, "--from or -M"),
    ("why --user ana", 1, "no accounts"),
])
def test_mistakes_get_their_cure(mixed, words, status, message):
    assert message in mixed.failure(*words.split(), status=status)


def test_mistakes_about_people(program):
    ask = Asker(program, snapshot(associations=associations(small_tree()), has_jobs=False))
    assert "did you mean 'spock'?" in ask.failure("why", "-u", "spok")
    assert "did you mean 'hermione'?" in ask.failure("why", "-u", "kirk", "--versus", "hermoine")
    assert "did you mean 'startrek'?" in ask.failure("why", "-u", "kirk", "-A", "startrack")
    assert "is not in hogwarts" in ask.failure("why", "-u", "kirk", "-A", "hogwarts")
    assert "give --user" in ask.failure("why", status=2)
    assert "has no jobs" in ask.failure("queue")


@pytest.mark.parametrize("reason, limits, used, words", [
    ("AssocGrpMemLimit", {"grp_tres": {"cpu": 13, "mem": 500}}, {"tres": [9, 450, 0, 0, 0]},
     "account startrek has GrpTRES mem=500M, with 450M taken, and the job needs 100M"),
    ("AssocGrpCPUMinutesLimit", {"grp_tres_mins": {"cpu": 1000}}, {"tres_mins": [900, 0, 0, 0, 0]},
     "GrpTRESMins cpu=1,000, with 900 CPU-minutes spent, 0 held by running jobs and 100 left"),
    ("AssocGrpCPURunMinutesLimit", {"grp_tres_run_mins": {"cpu": 200}}, {},
     "The job alone is over that limit, so waiting will not help."),
    ("AssocGrpJobsLimit", {"grp_jobs": 3}, {"jobs": 3}, "GrpJobs=3, with 3 running"),
    ("AssocGrpWallLimit", {"grp_wall": 6000}, {"wall": 5400}, "GrpWall=100 minutes, with 90"),
    ("AssocMaxCpuPerNode", {"max_tres_per_node": {"cpu": 3}}, {},
     "account startrek has MaxTRESPerNode cpu=3, and the job needs 4"),
])
def test_the_limit_behind_a_reason_is_found_up_the_tree(program, reason, limits, used, words):
    rows = associations(small_tree())
    rows[2].update(limits=limits, used=used)
    job = pending(1, 5, association=4, reason=reason, tres=[4, 100, 0, 1, 4], time_limit=3600)
    text = Asker(program, snapshot(associations=rows, jobs=[job])).text("why", 1)
    assert text.startswith("Job 1 is held back by a limit: ") and words in text


@pytest.mark.parametrize("enforce, is_recent, named", [
    ("associations,limits", True, True), ("none", True, False), ("limits", False, True),
])
def test_a_limit_is_named_though_slurms_reason_is_another(program, enforce, is_recent, named):
    ask = Asker(program, site(
        [pending(1, 5, tres=[1, 100, 0, 1, 1])],
        qos=[{"name": "normal", "limits": {"min_tres_per_job": {"cpu": 2}}}],
        config=[{"key": "AccountingStorageEnforce", "value": enforce}], has_all_limits=is_recent,
    ))
    words = "held back by a limit: QOS normal has MinTRESPerJob cpu=2, and the job asks for 1."
    assert (words in ask.text("why", 1)) == named
    assert ("limit" in ask.json("queue")["jobs"][0]) == named


def test_users_text_cannot_steer_the_terminal(program):
    ask = Asker(program, site([pending(n, 5, user="\x1b[2J\u202e", reason="\a") for n in (1, 2)]))
    for words in (["queue"], ["why", 1], ["why", 1, 2], ["queue", "--json"], ["snapshot"]):
        assert not set(ask.text(*words)) & set("\x1b\u202e\a")


@pytest.mark.parametrize("words", [["queue"], ["why", "1"]])
def test_colour_only_on_a_terminal_and_never_under_no_color(program, tmp_path, words):
    path = tmp_path / "snapshot.json"
    path.write_text(site([pending(1, 5)]))

    def on_terminal(**variables):
        reader, writer = pty.openpty()
        with open(reader, "rb", buffering=0) as screen:
            subprocess.run([program.path, *words, "--from", path], stdout=writer, check=True,
                           env={"TERM": "xterm", **variables})
            shown = screen.read(4096)
            os.close(writer)
            return shown

    assert b"\x1b[1m" in on_terminal()
    assert b"\x1b" not in on_terminal(NO_COLOR="1")
    assert "\x1b" not in program(*words, "--from", path).stdout


@pytest.mark.parametrize("subcommand", ["queue", "snapshot", "why"])
def test_help_has_examples(program, subcommand):
    assert f"Examples:\n  fairway {subcommand}" in program(subcommand, "--help").stdout
