# SPDX-License-Identifier: GPL-2.0-or-later
"""`fairway usage` on a snapshot and saved sacct output."""

import calendar
import csv
import io
import math

import pytest

from budget_site import ANA, BEN, GRANT, LAB, SCIENCE, amounts, budget_site, running
from snapshots import DAY, NOW

HOUR = 3600
JANUARY = calendar.timegm((2027, 1, 1, 0, 0, 0))
USUAL = {"JobID": 1, "AssocID": ANA + 1, "User": "ana", "Account": "lab", "Partition": "batch",
         "QOS": "normal", "Start": 0, "End": 0, "State": "COMPLETED", "AllocTRES": "",
         "JobName": "work", "SystemComment": ""}


def run(number, start, hours, cpus=4, **more):
    end = "Unknown" if hours is None else start + hours * HOUR
    return {**USUAL, "JobID": number, "Start": start, "End": end,
            "AllocTRES": f"billing={cpus},cpu={cpus},node=1", **more}


def bens(*arguments, **more):
    return run(*arguments, AssocID=BEN + 1, User="ben", **more)


def used(ana=0, ben=0, former=0):
    return {ANA: {"usage": ana}, BEN: {"usage": ben},
            **{at: {"usage": ana + ben + former} for at in (0, SCIENCE, LAB)}}


@pytest.fixture
def site(program, tmp_path):
    """Gives the Asker, and the words that ask it for a statement of these runs."""
    def make(runs, settings=None, **parts):
        path = tmp_path / "runs.txt"
        path.write_text("".join("|".join(map(str, row)) + "\n"
                                for row in [USUAL, *(each.values() for each in runs)]))
        return budget_site(program, settings, **parts), ("usage", "--sacct", path)

    return make


def decayed(start, end, half_life):
    mean = half_life / math.log(2)
    return mean * (2 ** ((end - NOW) / half_life) - 2 ** ((start - NOW) / half_life))


def lines(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def test_what_was_billed_refunded_and_still_counts(site):
    first, second = NOW - 3 * DAY, NOW - DAY
    counts = [4 * decayed(first, first + HOUR, DAY) * 0.75, 8 * decayed(second, second + HOUR, DAY)]
    ask, usage = site(
        [run(7, second, 1, QOS="grant"), bens(8, first, 5),
         run(7, first, 1, State="REQUEUED", SystemComment=f"fairway-refund-1:{first}=25%")],
        {"half_life": DAY}, rows=used(sum(counts)), qos_rows={GRANT: {"usage_factor": 2}},
    )
    report = ask.json(*usage)
    assert lines(report["jobs"], "job", "start", "billed", "refunded", "counts") == [
        ("7", first, 4 * HOUR, HOUR, pytest.approx(counts[0])),
        ("7", second, 8 * HOUR, 0, pytest.approx(counts[1])),
    ]
    assert (report["unexplained"], report["causes"]) == (0, [])
    assert "which the records explain" in ask.text(*usage)


def test_months_and_spans_split_a_job(site):
    start, half_life = JANUARY - HOUR, 30 * DAY
    parts = [4 * decayed(start, JANUARY, half_life),
             4 * decayed(JANUARY, JANUARY + 2 * HOUR, half_life)]
    ask, usage = site([run(1, start, 3)], {"half_life": half_life}, rows=used(sum(parts)))
    assert lines(ask.json(*usage, "--by", "month")["months"], "month", "billed", "counts") == [
        ("2026-12", 4 * HOUR, pytest.approx(parts[0])),
        ("2027-01", 8 * HOUR, pytest.approx(parts[1])),
    ]
    for option, inside, outside in (("--since", 1, 0), ("--until", 0, 1)):
        report = ask.json(*usage, option, "2027-01-01")
        assert (report["jobs"][0]["counts"], report["outside"], report["unexplained"]) == (
            pytest.approx((parts[inside], parts[outside], 0))
        )
    assert ask.json(*usage, "--since", "2027-01-01T02:00")["jobs"] == []
    in_berlin = ask.run(*usage, "--by", "month", "--csv", env={"TZ": "CET-1"}).stdout
    assert [row[:3] for row in csv.reader(io.StringIO(in_berlin))][1:] == [
        ["2027-01", "1", "43200.000"]
    ]


def test_a_reset_leaves_what_came_after_it(site):
    ask, usage = site([run(1, JANUARY - HOUR, 3), run(2, JANUARY - 9 * DAY, 1)],
                      {"reset_period": "monthly"}, rows=used(8 * HOUR))
    assert lines(ask.json(*usage)["jobs"], "id", "billed", "counts") == [(1, 12 * HOUR, 8 * HOUR)]
    assert lines(ask.json(*usage, "--by=month")["months"], "runs", "billed", "counts") == [
        (2, 8 * HOUR, 0), (1, 8 * HOUR, 8 * HOUR)
    ]


def test_differences_of_two_members_do_not_cancel(site):
    gone = run(3, NOW - DAY, 1, AssocID=99, User="gone")
    ask, usage = site([run(1, NOW - DAY, 1), bens(2, NOW - DAY, 1), gone],
                      rows=used(4 * HOUR + 500, 4 * HOUR - 500, former=4 * HOUR))
    report = ask.json(*usage, "-A", "science", "--by", "member")
    assert lines(report["members"], "user", "counts", "unexplained") == [
        ("ana", 4 * HOUR, pytest.approx(500)), ("ben", 4 * HOUR, pytest.approx(-500)),
        ("gone", 4 * HOUR, 0),
    ]
    text = ask.text(*usage, "-A", "lab")
    assert "500 more for ana in lab" in text and "500 less for ben in lab" in text
    assert "RawUsage to 0" in text and "records explain" not in text


@pytest.mark.parametrize("late_seconds, is_explained", [(0, True), (299, True), (900, False)])
def test_the_controller_may_be_a_cycle_behind(site, late_seconds, is_explained):
    job = running(1, 4) | {"start": NOW - HOUR}
    ask, usage = site([run(1, NOW - HOUR, None, State="RUNNING")], jobs=[job],
                      rows=used(4 * (HOUR - late_seconds)))
    report = ask.json(*usage)
    assert report["timing"] + report["unexplained"] == pytest.approx(-4 * late_seconds)
    assert (report["unexplained"] == 0) == is_explained


def test_the_minutes_of_a_budget(site):
    ask, usage = site([run(1, NOW - DAY, 2, AllocTRES="billing=4,cpu=4,gres/gpu=3,node=1")],
                      rows={ANA: {"used": {"tres_mins": amounts(480, 400), "wall": 2 * HOUR}}})
    reports = [ask.json(*usage, "--tres", name) for name in ("gres/gpu", "wall")]
    assert ask.json(*usage, "--tres", "GPU") == reports[0]
    assert lines(reports, "unit", "usage", "unexplained") == [
        ("GPU-minutes", 400, pytest.approx(40)), ("minutes", 120, 0)
    ]


def test_a_name_stays_text(site):
    ask, usage = site([run(1, NOW - DAY, 1, JobName='=cmd("a,b")\x1b[2J')], rows=used(9))
    done = ask.run(*usage, "--csv")
    row, = csv.DictReader(io.StringIO(done.stdout))
    assert (row["name"], row["start"]) == ('\'=cmd("a,b")\\x1b[2J', "2027-01-14 08:00:00")
    assert "do not explain" in done.stderr
    assert "\x1b" not in ask.text(*usage)


@pytest.mark.parametrize("words, cure", [
    ("--by week", "job, member or month"), ("--csv --json", "not both"),
    ("--since 2027-01-02 --until 2027-01-01", "before --until"), ("--since soon", "--since"),
])
def test_wrong_usage(site, words, cure):
    ask, usage = site([])
    assert cure in ask.failure(*usage, *words.split(), status=2)
