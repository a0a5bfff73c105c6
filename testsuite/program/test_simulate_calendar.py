# SPDX-License-Identifier: GPL-2.0-or-later
"""Outages and reservations, from the lists that a site saves."""

import pytest

from condo import events, reservation, trace
from simulation import HOUR, ONE_NODE, ORIGIN, Simulator, job

#: As sacctmgr prints it by default: n1 is drained from 00:30 to 03:00.
ALIGNED = (
    "   Cluster        NodeName           TimeStart             TimeEnd  State "
    "                        Reason       User \n"
    "---------- --------------- ------------------- ------------------- ------ "
    "------------------------------ ---------- \n"
    "     orion                 2024-01-01T00:00:00             Unknown        "
    "       Cluster Registered TRES            \n"
    "     orion n1              2025-01-06T00:30:00 2025-01-06T03:00:00  DRAIN "
    "a very long reason that is cu+    root(0) \n"
)
PARSABLE = events(("", -HOUR, None, ""), ("n1", HOUR // 2, 3 * HOUR, "DRAIN"))
HISTORY = "Cluster|Name|TimeStart|TimeEnd|NodeName|Flags|TRES\n"


@pytest.fixture
def simulate(program, tmp_path):
    return Simulator(program, tmp_path)


def starts(simulate, option, text, jobs=(job(), job()), **more):
    jobs = jobs if isinstance(jobs, str) else list(jobs)
    return simulate.starts(jobs, option, simulate.write("list.txt", text), **more)


@pytest.mark.parametrize("text", [
    ALIGNED,
    ALIGNED.replace(" \n", "\n"),
    ALIGNED.replace("a very long reason that is cu+", "                     two\nlines"),
    "\ufeff[root@head ~]# sacctmgr show events\r\n" + ALIGNED.replace("\n", "\r\n") + "$ ",
    PARSABLE,
    PARSABLE.replace("\n", "|\n"),
    PARSABLE.replace("broken", "fan | disk\nand more"),
    PARSABLE.replace("|", ";"),
    PARSABLE + ALIGNED,
    PARSABLE + f"vega|n1|{ORIGIN}|Unknown|DOWN|broken|root(0)\n",
    events(("n1", HOUR // 2, None, "DRAIN")) + PARSABLE,
], ids=lambda text: "")
def test_a_drained_node_finishes_its_job_and_takes_no_other(simulate, text):
    assert starts(simulate, "--events", text, conf=ONE_NODE + "ClusterName=orion") == [0, 3 * HOUR]


def test_a_node_that_goes_down_loses_its_job(simulate):
    assert starts(simulate, "--events", events(("n1", 600, HOUR, "DOWN*")), [job()]) == [HOUR]


def test_an_open_event_lasts(simulate):
    conf = "NodeName=n[1-2] CPUs=4\n"
    assert starts(simulate, "--events", events(("n2", -9, None, "DOWN")), conf=conf) == [0, HOUR]


def test_events_tell_when_a_node_that_is_drained_now_was_up(simulate):
    conf = ONE_NODE + "NodeName=n2 CPUs=4 State=DRAIN\n"
    assert starts(simulate, "--events", events(("n2", HOUR, None, "DRAIN")), conf=conf) == [0, 0]


def test_the_events_that_are_left_out_are_counted(simulate):
    path = simulate.write("events.txt", events(
        ("", -9, 0, ""), ("", 0, None, ""), ("n1", 0, HOUR, "IDLE~"), ("n9", 0, HOUR, "DOWN")))
    run = simulate.run([job()], "--events", path)
    assert run["overall"]["wait"]["longest"] == 0
    for words in ("size among the events were left out: 1", "down were left out: 1", "n9"):
        assert words in " ".join(run["notes"])


@pytest.mark.parametrize("option, text, message", [
    ("--events", "", "list.txt: it has no header"),
    ("--events", ALIGNED.replace("n1             ", "a-long-name-in+"), ":4: sacctmgr has cut"),
    ("--events", ALIGNED.replace("-", " ", 116), ":1: the line of dashes"),
    ("--events", PARSABLE.replace(str(ORIGIN - HOUR), "Ystday 23:00"), ":2: TimeStart is"),
    ("--events", PARSABLE + "orion|n1\n", ":4: 2 fields, but the header has 7"),
    ("--events", PARSABLE.replace("orion|n1", "vega|n1"), "several clusters (orion, vega)"),
    ("--reservations", "Cluster|Name|TRES|TimeStart|TimeEnd\n", "format=Cluster,Name,Start,End,No"),
    ("--reservations", "\n" + reservation("a", 0, 1).replace("Users=", ""), ":2: a record has no"),
    ("--reservations", reservation("a", 0, 1, Nodes="n[1-"), "list.txt:1: "),
], ids=lambda text: text[-20:])
def test_a_list_that_cannot_be_read_is_refused_with_a_cure(simulate, option, text, message):
    assert message in simulate.failure([job()], option, simulate.write("list.txt", text))


@pytest.mark.parametrize("text", [
    reservation("upgrade", 90 * 60, 3 * HOUR, Flags="MAINT"),
    "$ scontrol -o show res\n" + reservation("upgrade", 90 * 60, 3 * HOUR).replace("\n  ", ""),
    HISTORY + f"orion|upgrade|{ORIGIN + 90 * 60}|{ORIGIN + 3 * HOUR}|n1|MAINT|cpu=4\n",
], ids=["scontrol", "one line", "sacctmgr"])
def test_only_a_job_that_ends_before_maintenance_starts(simulate, text):
    jobs = [job(), job(), job(run=1800)]
    assert starts(simulate, "--reservations", text, jobs) == [0, 3 * HOUR, HOUR]


def test_no_reservations_are_none(simulate):
    assert starts(simulate, "--reservations", "No reservations in the system\n") == [0, HOUR]


def test_a_reservation_serves_its_own_jobs_and_comes_again(simulate):
    daily = reservation("class", HOUR, 3 * HOUR, Users="ana", Flags="DAILY")
    jobs = trace({"Reservation": "class"}, {"Submit": ORIGIN + 25 * HOUR})
    assert starts(simulate, "--reservations", daily, jobs) == [HOUR, 27 * HOUR]


def test_sacctmgr_has_a_row_for_each_time_and_may_reserve_part_of_a_node(simulate):
    rows = "".join(f"orion|class|{start}|{start + 2 * HOUR}|n1|DAILY|cpu=2\n"
                   for start in (ORIGIN, ORIGIN + 24 * HOUR))
    half = {"AllocTRES": "cpu=2,node=1"}
    jobs = trace(half, half, half | {"Submit": ORIGIN + 5 * HOUR, "Reservation": "class"},
                 {"Submit": ORIGIN + 48 * HOUR})
    assert starts(simulate, "--reservations", HISTORY + rows, jobs) == [
        0, HOUR, 24 * HOUR, 48 * HOUR]


def test_a_reservation_keeps_licences(simulate):
    text = reservation("exam", 0, 2 * HOUR, Nodes="(null)", Licenses="cfd:1", Flags="ANY_NODES")
    jobs = [job(tres="license/cfd=1")]
    assert starts(simulate, "--reservations", text, jobs, conf=ONE_NODE + "Licenses=cfd") == [
        2 * HOUR]


def test_the_flags_that_are_ignored_are_named(simulate):
    text = reservation("a", 9 * HOUR, 10 * HOUR, Flags="REPLACE,MAINT", Nodes="n[1,7]")
    text += reservation("b", 0, HOUR, Flags="TIME_FLOAT")
    run = simulate.run([job()], "--reservations", simulate.write("list.txt", text))
    assert run["not_modelled"] == ["Reservation a Flags=REPLACE", "Reservation b Flags=TIME_FLOAT"]
    assert "Reserved nodes that are not configured were left out: n7." in run["notes"]
