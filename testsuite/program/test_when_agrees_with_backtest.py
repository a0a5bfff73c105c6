# SPDX-License-Identifier: GPL-2.0-or-later
"""The backtest's score means something only if `when` would have said the same."""

import csv
import heapq
import random
from collections import namedtuple

from small_site import CPU, GPU, bens, job, small_site
from snapshots import DAY, NOW

Run = namedtuple("Run", "id user partition node minutes submit start end")
MIDNIGHT = NOW // DAY * DAY
PARTITIONS = {"cpu": CPU, "gpu": GPU}


def history():
    """Jobs of a whole node that start in turn, for five days before midnight and one after."""
    chance = random.Random(1)
    nodes = {"cpu": [(0, "c1"), (0, "c2")], "gpu": [(0, "g1")]}
    runs = []
    submits = chance.sample(range(MIDNIGHT - 5 * DAY, MIDNIGHT + DAY), 800)
    # A trace ends with its last event, so this makes the model one of midnight.
    for number, submit in enumerate(sorted([*submits, MIDNIGHT - 1]), 1):
        partition = chance.choice(["cpu", "cpu", "gpu"])
        minutes = chance.choice([30, 60, 90])
        free, node = heapq.heappop(nodes[partition])
        start = max(submit, free)
        end = start + chance.randrange(60, 57 * minutes)
        heapq.heappush(nodes[partition], (end, node))
        user = chance.choice(["ana", "ben"])
        runs.append(Run(number, user, partition, node, minutes, submit, start, end))
    return runs


def sacct_before(runs, now):
    lines = ["JobID|User|Account|Partition|Submit|Start|End|State|Timelimit|ReqTRES|AllocTRES"]
    for run in (run for run in runs if run.submit < now):
        start, end = (time if time < now else "Unknown" for time in (run.start, run.end))
        state = "COMPLETED" if run.end < now else "RUNNING" if run.start < now else "PENDING"
        size = "cpu=8,mem=1000M"
        lines.append(
            f"{run.id}|{run.user}|{'art' if run.user == 'ana' else 'bio'}|{run.partition}|"
            f"{run.submit}|{start}|{end}|{state}|{run.minutes}|{size}|{size * (run.start < now)}"
        )
    return "\n".join(lines) + "\n"


def as_queued(run, now):
    make = job if run.user == "ana" else bens
    row = make(run.id, minutes=run.minutes, partition=PARTITIONS[run.partition],
               submit=run.submit, eligible=run.submit)
    if run.start >= now:
        return row
    return {**row, "state": "running", "start": run.start, "node_list": run.node, "placements": [],
            "billing": 8}


def test_last_nights_model_gives_a_job_what_the_backtest_gives_it(program, tmp_path):
    runs, model, scored = history(), tmp_path / "model.json", tmp_path / "jobs.csv"
    program("when", "--learn", "-", "--out", model, stdin=sacct_before(runs, MIDNIGHT))
    program("when", "--backtest", "-", "--jobs-out", scored,
            stdin=sacct_before(runs, MIDNIGHT + 9 * DAY))
    told = {int(row["job"]): row for row in csv.DictReader(scored.read_text().splitlines())}

    medians = {"learned": set(), "plan": set()}
    for asked in [run for run in runs if run.submit >= MIDNIGHT][::6]:
        now = asked.submit
        queue = [as_queued(run, now) for run in runs[:asked.id] if run.end >= now]
        answer = small_site(program, *queue, taken=now).json("when", asked.id, "--model", model)
        start = answer["jobs"][0]["start"]
        median, bound = (int(told[asked.id][column]) for column in ("median", "p90"))
        medians[start["basis"]].add(median)
        if start["basis"] == "learned":
            assert (start["likely"] - now, start["bound"] - now) == (median, bound)
        else:
            # The one difference: a start that the plan has within two minutes is taken as certain.
            assert asked.start <= start["likely"] <= now + 120
            assert start["bound"] == max(now + bound, start["likely"])
    assert len(medians["learned"]) >= 10 and medians["plan"]
