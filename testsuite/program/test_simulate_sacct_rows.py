# SPDX-License-Identifier: GPL-2.0-or-later
"""Rows in which sacct's separator or a line break is part of a cell, and several clusters."""

import random

import pytest

from simulation import HOUR, ONE_NODE, ORIGIN, Simulator

TEXTS = ["JobName", "Comment", "SubmitLine", "WorkDir"]
AWKWARD = ["a|b", "|", "x\ny", "cat a | wc\n# done\n\n./go|2", "\n", "lr=0.1,bs=3", "p|q\nr|s", ""]


@pytest.fixture
def simulate(program, tmp_path):
    return Simulator(program, tmp_path)


def table(columns, *rows, separator="|"):
    """Each row has the cells in which it differs from a job of ana's."""
    lines = [columns.split()]
    for number, row in enumerate(rows, 1):
        cells = {"JobID": number, "User": "ana", "Account": "lab", "Submit": ORIGIN,
                 "Elapsed": "01:00:00", "NCPUS": 1, "AllocTRES": "cpu=1,mem=1G,node=1", **row}
        lines.append([str(cells.get(column, "")) for column in lines[0]])
    return "".join(separator.join(line) + "\n" for line in lines)


def owners(simulate, trace, **more):
    return [(row["job"], row["user"], row["account"]) for row in simulate.rows(trace, **more)]


BEN = {"User": "ben"}
BOTH = [("1", "ana", "lab"), ("2", "ben", "lab")]
BETWEEN = "JobID Submit Elapsed NCPUS JobName User Account Comment"


@pytest.mark.parametrize("columns, cells", [
    ("Account Constraints NCPUS JobID JobName User Submit Elapsed", {"Constraints": "[a|b]&c"}),
    ("JobID Submit Elapsed NCPUS JobName User Account Constraints", {"Constraints": "ib|opa"}),
    ("JobID Submit Elapsed NCPUS JobName User Account Constraints", {"JobName": "a|b"}),
    ("JobID User Account NCPUS SubmitLine Submit Elapsed", {"SubmitLine": "sbatch --wrap a\nb"}),
    ("JobID User Account NCPUS Submit Elapsed SubmitLine", {"SubmitLine": "a\nb|c\n$ d"}),
    ("JobName JobID User Account NCPUS Submit Elapsed", {"JobName": "#a\nb|c"}),
    ("JobName JobID User Account NCPUS Submit Elapsed", {"JobName": "# a"}),
    (BETWEEN, {"Comment": "see a | b"}),
])
def test_text_does_not_move_a_job_to_another_user(simulate, columns, cells):
    assert owners(simulate, table(columns, {}, BEN | cells)) == BOTH


@pytest.mark.parametrize("seed", range(24))
def test_any_order_of_columns_with_any_text(simulate, seed):
    """A typed column stands between any two texts, so that each row has one reading."""
    chance = random.Random(seed)
    blocks = ["JobID User Account", "Submit Elapsed AllocTRES"]
    chance.shuffle(blocks)
    first, second, third = (name * (chance.random() < 0.7) for name in chance.sample(TEXTS, 3))
    rows = [{"JobID": 700 + at, "User": f"u{at}", "Submit": "2025-01-06T00:00:00",
             **{name: chance.choice(AWKWARD) for name in TEXTS}} for at in range(40)]
    trace = table(f"{first} {blocks[0]} {second} {blocks[1]} {third}", *rows,
                  separator=chance.choice(["|", "|", ",", "\t"]))
    assert owners(simulate, trace) == [(str(700 + at), f"u{at}", "lab") for at in range(40)]


def test_other_rows_settle_a_doubt_and_the_row_is_named(simulate):
    trace = table(BETWEEN, BEN | {"Comment": "x|y"}, {})
    assert owners(simulate, trace) == [("1", "ben", "lab"), ("2", "ana", "lab")]
    assert "the names that other rows have, at line 2." in simulate(trace).stdout


@pytest.mark.parametrize("cells", [
    {"User": "ben", "Account": "art", "Comment": "x|y"},
    {"JobName": "x|ana|lab"},
    {"JobName": "x|ana", "User": "ben"},
], ids=["no name is known", "both are known", "one of each is known"])
def test_a_row_that_fits_two_ways_is_refused(simulate, cells):
    rows = [{}, {"User": "cy"}, {"User": "cy"} | cells, {}]
    message = simulate.failure(table(BETWEEN, *rows))
    assert "trace:4: this row fits the header in two ways" in message and "--delimiter" in message


def test_a_doubt_about_a_step_is_no_matter(simulate):
    step = {"JobID": "1.0", "User": "", "JobName": "a|b|c"}
    assert simulate.report(table(BETWEEN, {}, step))["trace"]["skipped"] == {"job step": 1}


@pytest.mark.parametrize("columns", [
    "JobID User Submit Elapsed NCPUS SubmitLine", "JobID SubmitLine User Submit Elapsed NCPUS",
    "SubmitLine JobID User Submit Elapsed NCPUS",
])
def test_a_damaged_row_is_not_taken_for_text(simulate, columns):
    bad_time = table(columns, {}, {"Submit": "soon"}, {})
    assert "trace:3: Submit is 'soon'" in simulate.failure(bad_time)
    lines = table(columns, {}, {}, {}).splitlines(keepends=True)
    lines[2] = "|".join(lines[2].split("|")[:3]) + "\n"
    assert "trace:3: 3 fields, but the header has 6" in simulate.failure("".join(lines))


def test_commas_in_a_list_of_tres_stay_in_it(simulate):
    rows = [{"AllocTRES": "cpu=1,mem=8G", "JobName": name} for name in ("a", "lr=1,bs=2")]
    trace = table("JobID User Submit Elapsed AllocTRES JobName", *rows, separator=",")
    assert simulate.starts(trace) == [0, HOUR]


def test_very_long_text_is_read_or_refused(simulate):
    columns = "JobID JobName User Account Submit Elapsed NCPUS"
    assert owners(simulate, table(columns, {}, BEN | {"JobName": "a|b\n" * 30_000})) == BOTH
    assert "trace:2: this row fits the header in many ways" in simulate.failure(
        table(BETWEEN, {"JobName": "a|" * 100_000}))
    assert "trace:2: a row of several lines is longer than 1 MiB" in simulate.failure(
        table(columns, {"JobName": ("a" * 999 + "\n") * 1100}))


CLUSTERS = table("JobID Cluster User Account Submit Elapsed NCPUS",
                 {"Cluster": "east"}, BEN | {"Cluster": "west", "JobID": 1}, {"Cluster": "north"})


def test_the_jobs_of_the_configured_cluster_are_kept(simulate):
    conf = ONE_NODE + "ClusterName=West\n"
    assert owners(simulate, CLUSTERS, conf=conf) == [("1", "ben", "lab")]
    report = simulate.report(CLUSTERS, conf=conf)
    assert report["trace"]["skipped"] == {"another cluster": 2}
    assert "not those of east, north." in " ".join(report["runs"][0]["notes"])
    assert owners(simulate, CLUSTERS, accounts="Cluster - 'east'\n") == [("1", "ana", "lab")]


def test_a_cluster_is_never_chosen_blindly(simulate):
    assert "several clusters (east, north, west)" in simulate.failure(CLUSTERS)
    assert "no job of cluster south, only of east, north, west" in simulate.failure(
        CLUSTERS, conf=ONE_NODE + "ClusterName=south\n")
    other = simulate.write("other.conf", ONE_NODE + "ClusterName=east\n")
    assert "several clusters (east, west)" in simulate.failure(
        CLUSTERS, "-c", other, conf=ONE_NODE + "ClusterName=west\n")
    assert owners(simulate, "".join(CLUSTERS.splitlines(True)[:2])) == [("1", "ana", "lab")]


def test_the_jobs_of_a_single_cluster_run_under_any_name(simulate):
    trace = table("JobID Cluster User Account Submit Elapsed NCPUS",
                  {"Cluster": "east"}, BEN | {"Cluster": "east"})
    conf = ONE_NODE + "ClusterName=trial\n"
    both = [("1", "ana", "lab"), ("2", "ben", "lab")]
    assert owners(simulate, trace, conf=conf) == both
    assert owners(simulate, trace, accounts="Cluster - 'west'\n") == both
    report = simulate.report(trace, conf=conf)
    assert report["trace"]["skipped"] == {}
    assert "The trace is of cluster east, and was replayed on trial." in report["runs"][0]["notes"]
