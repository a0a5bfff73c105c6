# SPDX-License-Identifier: GPL-2.0-or-later
"""Fairness, and the ranking and conclusion of `fairway simulate`."""

import json
import re

import pytest

import harness
from simulation import HOUR, ONE_NODE, Simulator, job

FIFO = ONE_NODE + "PriorityType=priority/basic\n"
BEN = {"user": "ben", "account": "shop"}
#: Under fair share ben's long job passes ana's second, which is fairer and lengthens the mean wait.
JOBS = [job(), job(), job(run=2 * HOUR, **BEN)]
WEIGHTS = "--vary=PriorityWeightFairshare=0,1000"


@pytest.fixture
def simulate(program, tmp_path):
    return Simulator(program, tmp_path)


def tree(lab=1, shop=1, users=""):
    return (f"Cluster - c\nParent - root\nAccount - lab:Fairshare={lab}\n"
            f"Account - shop:Fairshare={shop}\nAccount - idle:Fairshare=9\nParent - lab\n{users}")


def order(report):
    return [(place["run"], place["rank"]) for place in report["ranking"]["order"]]


@pytest.mark.parametrize("jobs, accounts, fairness", [
    # One has the node while the other waits, and is owed its shares' part of it.
    ([job(), job(**BEN)], tree(3, 1), 3 / 4),
    ([job(**BEN), job()], tree(3, 1), 1 / 4),
    ([job(), job(**BEN)], tree(0, 1), 0),
    # Ben asks for one CPU, so he is not owed three.
    ([job(), job(cpus=1, **BEN)], tree(1, 3), 3 / 4),
    # Of two hours ana is owed 1/4 and has 1, and cy is owed 1/4 + 1/2 and has 1.
    ([job(), job(user="cy"), job(**BEN)], tree(), (1 / 4 + 3 / 4) / 2),
    # Turns make up for each other: of three hours ana has 2, and is owed 3/2.
    ([job(), job(**BEN), job(), job(**BEN)], tree(), (3 / 2 + 1) / 3),
    ([job(), job(user="cy")], tree(users="User - ana:Fairshare=1\nUser - cy:Fairshare=4\n"), 1 / 5),
    ([job(), job(user="cy")],
     tree(users="User - ana:Fairshare=parent\nUser - cy:Fairshare=parent\n"), 1),
    # A minute of competition is not lost in a quiet year.
    ([job(run=60), job(run=60, **BEN), job(8760 * HOUR)], tree(3, 1), 3 / 4),
    ([job(), job(2 * HOUR, **BEN)], tree(), 1),
    ([job(), job()], tree(), None),
])
def test_fairness_is_the_part_of_the_usage_that_went_where_it_was_owed(
        simulate, jobs, accounts, fairness):
    overall = simulate.run(jobs, conf=FIFO, accounts=accounts)["overall"]
    assert overall["fairness"] == pytest.approx(fairness, abs=1e-6)


def test_an_account_is_owed_its_share_only_while_it_has_jobs(simulate):
    run = simulate.run([job(), job(**BEN)], conf=FIFO, accounts=tree(3, 1))
    assert [(row["competed"], row["fairness"]) for row in run["accounts"]] == [
        ({"received": 1, "owed": 0.75}, 1), ({"received": 0, "owed": 0.25}, 0),
    ]
    assert run["timeline"]["owed"] == [[0.75] * 60 + [0] * 60, [0.25] * 60 + [1] * 60]


def test_fairness_tells_fair_share_from_first_come_first_served(simulate):
    jobs = [job()] * 30 + [job(**BEN)] * 90
    report = simulate.report(jobs, WEIGHTS, accounts=tree(1, 3))
    unfair, fair = (run["overall"]["fairness"] for run in report["runs"])
    assert unfair == pytest.approx(1 / 4)
    # Fair share strays from the shares by one job of the 120 at most.
    assert fair >= 1 - 1 / 100


def test_a_fairness_that_rests_on_little_is_doubted(simulate):
    report = simulate.report([job(run=36), job(run=HOUR - 36, **BEN)])
    assert report["runs"][0]["usage_competed"] == pytest.approx(0.01)
    assert "fairness says little" in report["conclusion"][2]


def test_the_conclusion_names_the_winner_and_its_price(simulate):
    assert simulate.report(JOBS, WEIGHTS)["conclusion"] == [
        "Run 1 (PriorityWeightFairshare=0) has the best mean wait: 1.0 h, against 1.3 h in run 2.",
        "In run 1 fairness is 50.0%, and the longest wait 2.0 h. Run 2 is the fairest, at 83.3%.",
        "From run 1 to run 2, over all their jobs, account shop gains most (mean wait 2.0 h to "
        "1.0 h) and account lab loses most (mean wait 30 min to 1.5 h).",
    ]


@pytest.mark.parametrize("goal, best, values", [
    ("fairness", 2, [5 / 6, 1 / 2]),
    ("longest-wait", 1, [2 * HOUR, 3 * HOUR]),
    ("Median-Wait", 2, [HOUR, HOUR]),
    ("slowdown", 1, [(1 + 2 + 2) / 3, (1 + 1.5 + 4) / 3]),
    ("account:shop:mean-wait", 2, [HOUR, 2 * HOUR]),
    ("user:ana:p95-wait", 1, [0.95 * HOUR, 0.95 * 3 * HOUR]),
    ("user:ben:fairness", 2, [1, 0]),
])
def test_a_sweep_is_ranked_by_the_chosen_figure(simulate, goal, best, values):
    report = simulate.report(JOBS, WEIGHTS, "--rank-by", goal)
    assert order(report)[0] == (best, 1)
    assert [place["value"] for place in report["ranking"]["order"]] == pytest.approx(values)
    assert [run["number"] for run in report["runs"]] == [1, 2]


def test_the_ranking_stands_beside_fairness_and_the_longest_wait(simulate):
    text = simulate(JOBS, WEIGHTS, "--rank-by=account:shop:mean-wait").stdout
    assert re.search(r"Rank +Run +Settings +Mean wait of account shop +Fairness +Longest wait\n"
                     r"1 +2 +\S+=1000 +1.0 h +83.3% +3.0 h\n"
                     r"2 +1 +\S+=0 +2.0 h +50.0% +2.0 h\n", text)


@pytest.mark.parametrize("goal, message", [
    ("fairnes", "did you mean 'fairness'"),
    ("group:lab:fairness", "account:NAME:FIGURE"),
    ("account:lab", "account:NAME:FIGURE"),
    ("account:shops:fairness", "no account shops; did you mean 'shop'"),
])
def test_a_wrong_figure_is_refused_before_the_sweep(simulate, goal, message):
    assert message in simulate.failure(JOBS, WEIGHTS, "--rank-by", goal, status=2)


def test_runs_that_tie_share_a_rank(simulate):
    report = simulate.report(JOBS, WEIGHTS, "--vary=bf_window=10,20")
    assert order(report) == [(1, 1), (2, 1), (3, 3), (4, 3)]
    assert report["conclusion"][0].startswith("Runs 1 and 2 share the best mean wait")
    assert "All 2 runs have the same" in simulate(JOBS, "--vary=bf_window=10,20").stdout


def test_a_run_does_not_win_by_skipping_jobs(simulate):
    simulate.write("big.conf", "NodeName=n1 CPUs=8\n")
    jobs = [job(cpus=8), job(), job(**BEN)]
    report = simulate.report(jobs, "--config=big.conf")
    assert [(place["run"], place["value"], place["jobs_missing"])
            for place in report["ranking"]["order"]] == [(2, 2 * HOUR / 3, 0), (1, HOUR / 2, 1)]
    assert "Run 1 skipped jobs that others ran" in simulate(jobs, "--config=big.conf").stdout


def test_runs_that_skipped_as_many_but_other_jobs_are_not_taken_for_equal(simulate):
    simulate.write("other.conf", "NodeName=n1 CPUs=8 RealMemory=1024\n")
    jobs = [job(cpus=8, tres="mem=1M"), job(tres="mem=4G"), job(tres="mem=1M")]
    assert re.search(r"Run \d ran jobs that run \d skipped",
                     simulate(jobs, "--config=other.conf").stdout)
    assert "ran jobs that" not in simulate(jobs, WEIGHTS).stdout


@pytest.fixture
def merge(simulate, program):
    """Of a sweep over JOBS, whose folder is `sweep`."""
    simulate(JOBS, WEIGHTS, "--array=sweep", "--tasks=1")
    harness.run("/bin/sh", simulate.folder / "sweep/sweep.sbatch", env={"SLURM_ARRAY_TASK_ID": "0"})
    return lambda *options, **more: program(
        "simulate", "--merge=sweep", *options, cwd=simulate.folder, **more)


def test_a_job_array_is_ranked_when_it_is_merged(simulate, merge):
    goal = "--rank-by=fairness"
    assert json.loads(merge(goal, "--json").stdout) == simulate.report(JOBS, WEIGHTS, goal)
    result = merge("--rank-by=user:benn:fairness", check=False)
    assert result.returncode == 1 and "did you mean 'ben'" in result.stderr


def forget_what_the_first_release_lacked(path):
    added = {"settings", "skipped_digest", "competed", "fairness", "interrupted",
             "lost_cpu_seconds", "owed", "usage", "usage_competed"}
    path.write_text(json.dumps(json.loads(path.read_text(), object_hook=lambda members: {
        key: value for key, value in members.items() if key not in added})))


def test_a_folder_of_the_first_release_merges_with_fairness_unknown(simulate, merge):
    forget_what_the_first_release_lacked(simulate.folder / "sweep/task-0.json")
    report = json.loads(merge("--json").stdout)
    assert order(report) == [(1, 1), (2, 2)]
    assert report["conclusion"][1] == "In run 1 fairness is unknown, and the longest wait 2.0 h."
    result = merge("--rank-by=fairness", check=False)
    assert result.returncode == 1 and "no run has a figure for fairness" in result.stderr
