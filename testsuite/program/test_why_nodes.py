# SPDX-License-Identifier: GPL-2.0-or-later
"""What `why` says of nodes, reservations and licences, whatever reason Slurm has recorded."""

import pytest

from snapshots import DAY, NOW, Asker, pending, snapshot

HOUR = 3600
CONFIG = {"SelectType": "select/cons_tres", "SelectTypeParameters": "CR_CPU_MEMORY",
          "DefMemPerCPU": "100", "SchedulerType": "sched/backfill"}
BUSY = {"allocated": [1, 1000, 0, 0, 0]}
DRAINED = {"state": "drained", "reason": "new disk"}


def node(name, **more):
    return {"name": name, "tres": [8, 64000, 0, 1, 0], "partitions": [0], **more}


def running(number, nodes, **more):
    return {"id": number, "state": "running", "user": "bob", "account": "lab", "partition": 0,
            "qos": 0, "start": NOW - HOUR, "time_limit": 2 * HOUR, "end": NOW + HOUR,
            "node_list": nodes, "tres": [1, 1000, 0, 1, 0], **more}


def reservation(name, start, nodes="c[1-2]", **more):
    return {"name": name, "start": NOW + start, "end": NOW + start + 2 * HOUR, "nodes": nodes,
            "users": ["root"], **more}


def site(shape=None, c1=None, c2=None, others=(), job=None, **parts):
    """Job 9 waits for ten hours on nodes c1 and c2."""
    waiting = pending(9, 100, **{"time_limit": 10 * HOUR, "shape": shape or {}, **(job or {})})
    return snapshot(**{
        "config": [{"key": key, "value": value} for key, value in CONFIG.items()],
        "partitions": [{"name": "cpu", "tres": [16, 128000, 0, 2, 0], "rules": {}}],
        "nodes": [node("c1", **(c1 or {})), node("c2", **(c2 or {}))],
        "reservations": [], "licences": [], "jobs": [*others, waiting], **parts,
    })


class Answer:
    def __init__(self, program, source):
        asker = Asker(program, source)
        report = asker.json("why", 9)
        self.job, self.details = report["job"], report["details"]
        self.first = self.job["obstacles"][0]
        self.kind, self.text = self.first["kind"], self.first["text"]
        self.changes = [each["command"][3:] for each in self.job["suggestions"] if each["command"]]


@pytest.fixture
def why(program):
    return lambda *arguments, **parts: Answer(program, site(*arguments, **parts))


def test_maintenance_is_named_with_the_longest_limit_before_it(why):
    answer = why(reservations=[reservation("patch", 5 * HOUR, maintenance=True)])
    assert (answer.kind, answer.first["reservation"], answer.job["never"]) == (
        "window", "patch", False)
    assert "maintenance reservation patch" in answer.text and "in 5 hours" in answer.text
    assert ["TimeLimit=4:55:00"] in answer.changes


def test_the_window_that_counts_is_the_last_that_leaves_a_node(why):
    answer = why(reservations=[reservation("early", HOUR, "c1"),
                               reservation("late", 3 * HOUR, "c2")])
    assert answer.first["reservation"] == "late"
    assert ["TimeLimit=2:55:00"] in answer.changes


def test_a_shorter_limit_is_offered_for_an_idle_node_beside_a_busy_one(why):
    answer = why({"sharing": "exclusive"}, c2=BUSY, others=[running(1, "c2")],
                 reservations=[reservation("class", 2 * HOUR, "c1")])
    assert (answer.kind, answer.first["jobs"]) == ("resources", ["1"])
    assert "reservation class" in answer.text
    assert ["TimeLimit=1:55:00"] in answer.changes


def test_a_job_longer_than_the_gaps_of_a_daily_reservation_never_starts(why):
    answer = why(job={"time_limit": 2 * DAY},
                 reservations=[reservation("nightly", 5 * HOUR, repeats="daily")])
    assert (answer.kind, answer.job["never"]) == ("window", True)


def test_a_hidden_reservation_shows_on_its_nodes(why):
    answer = why(c1={"reserved": True}, c2={"reserved": True}, whole_reservations=False)
    assert answer.kind == "window" and "PrivateData" in answer.text


def test_a_range_of_tasks_is_not_told_to_drop_its_named_node(why):
    def changes(tasks):
        return why(c1=DRAINED, job={"required_nodes": "c1", "array_id": 1, "array_tasks": tasks}
                   ).changes

    assert ["ReqNodeList="] in changes("3")
    assert ["ReqNodeList="] not in changes("3-4")


def test_a_named_node_that_is_drained(why):
    answer = why(c1=DRAINED, job={"required_nodes": "c1"})
    assert (answer.kind, answer.first["nodes"], answer.job["never"]) == (
        "node_state", ["c1"], False)
    assert 'c1, which is drained ("new disk")' in answer.text
    assert ["ReqNodeList="] in answer.changes


def test_the_only_node_with_its_gpus_is_down(why):
    answer = why({"gres": [{"name": "gpu", "type": "a100"}]},
                 c1={"gres": [{"name": "gpu", "type": "t4", "count": 4}]},
                 c2={"gres": [{"name": "gpu", "type": "a100", "count": 1}], "state": "down"})
    assert answer.text == "the only node that fits it, c2, is down"


def test_memory_that_a_small_job_leaves_short(why):
    answer = why({"memory": {"mb": 64000}}, c1=BUSY, others=[running(1, "c1")],
                 job={"required_nodes": "c1"})
    assert (answer.kind, answer.first["resource"], answer.first["jobs"]) == (
        "resources", "mem", ["1"])
    assert "63,000 MB free: 1,000 MB short" in answer.text
    assert ["MinMemoryNode=63000"] in answer.changes


def test_an_exclusive_job_waits_for_an_idle_node(why):
    answer = why({"sharing": "exclusive"}, c1=BUSY, c2=DRAINED, others=[running(1, "c1")])
    assert (answer.kind, answer.first["nodes"]) == ("resources", ["c1"])
    assert "7 of its 8 CPUs free: 1 short" in answer.text


@pytest.mark.parametrize("required, has_choice", [("", True), ("c1", False)])
def test_one_nodes_release_is_not_given_as_the_soonest(why, required, has_choice):
    answer = why({"sharing": "exclusive"}, c1=BUSY, c2=BUSY, job={"required_nodes": required},
                 others=[running(1, "c1"), running(2, "c2", end=NOW + 60)])
    assert ("Other nodes that fit it may come free sooner." in answer.details) == has_choice


def test_cpus_are_short_over_all_nodes(why):
    answer = why({"cpus": 16, "tasks": 16}, c1=BUSY, others=[running(1, "c1")])
    assert (answer.first["resource"], answer.first["jobs"]) == ("cpu", ["1"])
    assert "16 CPUs" in answer.text and "1 short" in answer.text


def test_busy_nodes_prove_nothing_beside_hidden_cloud_nodes(why):
    partitions = [{"name": "cpu", "tres": [24, 192000, 0, 3, 0], "rules": {}}]
    answer = why({"sharing": "exclusive"}, c1=BUSY, c2=BUSY, partitions=partitions)
    assert "resources" not in [each["kind"] for each in answer.job["obstacles"]]
    assert why(c1=DRAINED, job={"required_nodes": "c1"}, partitions=partitions).kind == "node_state"


def test_its_reservation_begins_tomorrow(why):
    answer = why(job={"reservation": "class"},
                 reservations=[reservation("class", DAY, users=["ana"])])
    assert (answer.kind, answer.first["reservation"], answer.job["never"]) == (
        "reservation", "class", False)
    assert "in 1 day" in answer.text


@pytest.mark.parametrize("shape, job, resource, words", [
    ({"min_nodes": 3, "cpus": 3}, {}, "node", "it needs 3 nodes, and partition cpu has 2"),
    ({"cpus": 9, "cpus_per_node": 9}, {}, "cpu", "9 CPUs on one node"),
    ({"memory": {"mb": 70000}}, {}, "mem", "64,000 MB"),
    ({"gres": [{"name": "gpu"}]}, {}, "gres/gpu", "partition cpu has none"),
    ({"disk_mb": 10}, {}, "tmp", "temporary disk"),
    ({}, {"features": "ib"}, "features", "the features ib"),
    ({"min_nodes": 2, "cpus": 2}, {"excluded_nodes": "c2"}, "node", "without the excluded c2"),
])
def test_a_job_that_no_nodes_could_hold_never_starts(why, shape, job, resource, words):
    answer = why(shape, c1=DRAINED, job=job)
    assert (answer.kind, answer.first["resource"], answer.job["never"]) == (
        "no_node_fits", resource, True)
    assert words in answer.text


def test_a_licence_with_its_counts_and_holder(why):
    answer = why(job={"licences": "matlab:2"}, others=[running(1, "c1", licences="matlab:2")],
                 licences=[{"name": "matlab", "total": 3, "used": 2}])
    assert (answer.kind, answer.first["licence"], answer.first["jobs"], answer.job["never"]) == (
        "licence", "matlab", ["1"], False)
    assert "needs 2" in answer.text and "1 of 3 is free" in answer.text


def test_licences_that_a_reservation_will_take(why):
    answer = why(job={"licences": "matlab"}, licences=[{"name": "matlab", "total": 1}],
                 reservations=[reservation("class", 3 * HOUR, "", licences="matlab")])
    assert (answer.kind, answer.first["reservation"]) == ("licence", "class")
    assert ["TimeLimit=2:55:00"] in answer.changes


def test_more_licences_than_there_are(why):
    assert why(job={"licences": "matlab:4"}, licences=[{"name": "matlab", "total": 3}]).job["never"]


def test_what_is_not_modelled_is_not_guessed(why):
    answer = why({"min_nodes": 2, "cpus": 2}, job={"features": "[a*1&b*1]"})
    assert not answer.job["never"]
    assert any(each["kind"] == "unknown" and "--constraint" in each["text"]
               for each in answer.job["obstacles"])
