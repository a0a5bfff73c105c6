# SPDX-License-Identifier: GPL-2.0-or-later
"""`when --backtest` and `when --learn` on made-up histories."""

import csv
import dataclasses
import heapq
import json
import os
import random
import stat
from collections import namedtuple

import pytest

import workload

#: `start` and `end` are None if they have not come. A job cancelled in the queue has no start.
Row = namedtuple("Row", "id user account partition submit start end limit asked held")
HEADER = "JobID|User|Account|Partition|Submit|Start|End|State|Timelimit|ReqTRES|AllocTRES\n"


def history(jobs, days, seed=1):
    """Two partitions that start jobs in turn. Times are whole minutes, so many events tie."""
    chance = random.Random(seed)
    load = dataclasses.replace(workload.EXAMPLE, jobs=jobs, days=days, burst=3, load=0.5, seed=seed)
    free = {name: [0] * 64 for name in ("north", "south")}
    rows = []
    for number, job in enumerate(workload.generate(load), 70001):
        partition = chance.choice(list(free))
        submit, cpus = job.submit // 60 * 60, free[partition]
        start = max(submit, *(heapq.heappop(cpus) for _ in range(job.cpus)))
        cancelled = start > submit and chance.random() < 0.05
        end = start if cancelled else start + job.run // 60 * 60
        for _ in range(job.cpus):
            heapq.heappush(cpus, end)
        rows.append(Row(
            number, job.user, job.account, partition, submit, None if cancelled else start, end,
            job.limit // 60, job.cpus, job.cpus,
        ))
    return rows


def as_sacct(rows):
    def line(row):
        state = ("PENDING", "RUNNING", "CANCELLED by 1", "COMPLETED")[
            bool(row.start) + 2 * bool(row.end)
        ]
        return (
            f"{row.id}|{row.user}|{row.account}|{row.partition}|{row.submit}|"
            f"{row.start or 'Unknown'}|{row.end or 'Unknown'}|{state}|{row.limit}|"
            f"cpu={row.asked}|{f'cpu={row.held}' if row.start else ''}\n"
        )

    return HEADER + "".join(map(line, rows))


def as_swf(rows):
    def line(row):
        left = row.start or row.end
        wait = left - row.submit if left else -1
        run = row.end - row.start if row.start else -1
        return (
            f"{row.id} {row.submit} {wait} {run} {row.held} -1 -1 {row.asked} {60 * row.limit} -1 "
            f"{1 if row.start else 5} {ord(row.user[0])} -1 -1 -1 {ord(row.partition[0])} -1 -1\n"
        )

    return "; MaxProcs: 128\n" + "".join(map(line, rows))


@pytest.fixture
def backtest(program, tmp_path):
    def run(text):
        out = tmp_path / "jobs.csv"
        result = program("when", "--backtest", "-", "--jobs-out", out, "--json", stdin=text)
        return json.loads(result.stdout), out.read_text().splitlines()

    return run


def test_the_score_is_that_of_the_csv_and_beats_both_rivals(backtest):
    rows = history(2000, 60)
    report, lines = backtest(as_sacct(rows))
    assert lines[0] == "job,median,p90"
    told = [tuple(map(int, cells)) for cells in csv.reader(lines[1:])]
    assert [job for job, _, _ in told] == [row.id for row in rows]
    assert all(0 <= median <= bound for _, median, bound in told)

    scored = [
        (row.start - row.submit, median, bound)
        for row, (_, median, bound) in list(zip(rows, told))[200:] if row.start
    ]
    sums = {
        "mean_error": sum(abs(wait - median) for wait, median, _ in scored),
        "coverage": sum(wait <= bound + 60 for wait, _, bound in scored),
        "pinball_loss": sum(max(0.9 * (wait - by), 0.1 * (by - wait)) for wait, _, by in scored),
    }
    scores = report["at_submission"]
    assert scores["scored"] == len(scored)
    assert scores["learned"] == pytest.approx({key: sums[key] / len(scored) for key in sums})
    mean_wait = sum(wait for wait, _, _ in scored) / len(scored)
    assert scores["starts_now"]["mean_error"] == pytest.approx(mean_wait)
    for each in (scores, report["while_waiting"]):
        assert each["learned"]["mean_error"] < 0.85 * each["starts_now"]["mean_error"]
        assert each["learned"]["mean_error"] < each["plan_on_limits"]["mean_error"]
        assert 0.87 <= each["learned"]["coverage"] <= 0.94


def another_future(row, now, chance):
    """Changes all that has not happened before `now`."""
    later = now + chance.choice([0, 60, 90000])
    if (row.start or row.end) >= now:
        start = chance.choice([None, max(later, row.submit)])
        return row._replace(start=start, end=max(later, row.submit) + 600, held=3 * row.held)
    return row._replace(end=later) if row.end >= now else row


def as_of(row, now):
    start, end = (time if time and time < now else None for time in (row.start, row.end))
    return row._replace(start=start, end=end)


@pytest.mark.parametrize("seed, spell", [(2, as_sacct), (3, as_swf)])
def test_the_future_changes_no_earlier_prediction(backtest, seed, spell):
    rows = history(500, 15, seed)
    _, whole = backtest(spell(rows))
    chance = random.Random(seed)
    # Cuts within a second, in which a job also starts while others wait.
    cuts = [
        at for at in range(150, 450)
        if rows[at].submit == rows[at - 1].submit
        and any(row.start == rows[at].submit for row in rows[:at])
        and any((row.start or 0) > rows[at].submit for row in rows[:at])
    ]
    for cut in (cuts[0], cuts[-1]):
        now = rows[cut].submit
        strangers = [row._replace(user="zoe", partition="west", asked=999) for row in rows[cut:]]
        changed = [another_future(row, now, chance) for row in rows[:cut] + strangers]
        _, altered = backtest(spell(changed))
        assert altered[:cut + 1] == whole[:cut + 1]
        assert altered != whole
        past = rows[:cut] if spell is as_swf else [as_of(row, now) for row in rows[:cut]]
        assert backtest(spell(past))[1] == whole[:cut + 1]


def test_the_queues_of_swf_are_told_apart(backtest):
    """Each queue has an hour's or a day's wait, and nothing else shows which."""
    chance = random.Random(1)
    queues = [chance.choice([1, 24]) for _ in range(600)]
    report, _ = backtest("".join(
        f"{number} {1800 * number} {3600 * queue} 20000 1 -1 -1 1 20000 -1 "
        f"1 1 1 -1 {queue} 1 -1 -1\n"
        for number, queue in enumerate(queues, 1)
    ))
    # Without the queues no guess is off by less than 11.5 hours on average.
    assert report["at_submission"]["learned"]["mean_error"] < 6 * 3600


def test_a_model_is_public_repeatable_and_names_nobody(program, tmp_path):
    rows = history(700, 20)
    strangers = [
        row._replace(id=row.id + 5, user=row.user[::-1] + "x", account=row.account.upper())
        for row in rows
    ]
    models = [tmp_path / "one.json", tmp_path / "other.json"]
    before = os.umask(0o077)
    try:
        for model, jobs in zip(models, (rows, strangers)):
            result = program("when", "--learn", "-", "--out", model, "--json", stdin=as_sacct(jobs))
    finally:
        os.umask(before)
    assert models[0].read_text() == models[1].read_text()
    assert stat.S_IMODE(models[0].stat().st_mode) == 0o644
    report = json.loads(result.stdout)
    assert report["jobs"] == sum(bool(row.start) for row in rows)
    assert report["until"] == max(row.end for row in rows) + 1
    assert report["has_bound"] and report["coverage"] >= 0.85
    assert ["stale" in note for note in report["notes"]] == [True]


@pytest.mark.parametrize("jobs, words", [(40, "too few"), (200, "will claim none")])
def test_a_short_history_is_said_to_be(program, tmp_path, jobs, words):
    model = tmp_path / "model.json"
    result = program("when", "--learn", "-", "--out", model, stdin=as_sacct(history(jobs, 5)))
    assert words in result.stdout
    assert not json.loads(model.read_text())["has_bound"]


@pytest.mark.parametrize("mode, out", [("--learn", "--out"), ("--backtest", "--jobs-out")])
def test_a_failure_leaves_the_files_as_they_were(program, tmp_path, mode, out):
    trace, old = tmp_path / "trace", tmp_path / "old"
    trace.write_text("".join(workload.as_sacct(workload.generate(workload.EXAMPLE)[:5])))
    old.write_text("yesterday's")
    result = program("when", mode, trace, out, old, check=False)
    assert result.returncode == 1 and f"{trace}: no job in it has a recorded wait" in result.stderr
    result = program("when", mode, trace, out, trace, check=False)
    assert result.returncode == 2 and "is an input" in result.stderr
    assert old.read_text() == "yesterday's" and sorted(tmp_path.iterdir()) == [old, trace]
