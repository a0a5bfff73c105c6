# SPDX-License-Identifier: GPL-2.0-or-later
"""The figures, the files and the sweeps of `fairway simulate`."""

import json
import os
import pty
import re
import subprocess

import pytest

import harness
from simulation import EXAMPLE, HOUR, ONE_NODE, ORIGIN, Simulator, job, sacct

#: Under fair share ben passes ana's second job; first come, first served he does not.
JOBS = [job(), job(1), job(2, user="ben", account="shop")]
WEIGHTS = "--vary=PriorityWeightFairshare=0,1000"


@pytest.fixture
def simulate(program, tmp_path):
    return Simulator(program, tmp_path)


def by_name(rows):
    return {row["name"]: row for row in rows}


def test_the_figures_of_three_jobs_in_a_row(simulate):
    jobs = [job(), job(), job(user="ben", account="shop", cpus=1, run=2 * HOUR)]
    accounts = "Cluster - c\nParent - root\nAccount - lab:Fairshare=3\nAccount - shop:Fairshare=1\n"
    report = simulate.report(jobs, accounts=accounts + "Account - idle:Fairshare=9\n")
    assert report["schema"] == 1
    run = report["runs"][0]
    assert (run["begin"], run["end"]) == (ORIGIN, ORIGIN + 4 * HOUR)
    overall = run["overall"]
    assert overall["wait"] == {"mean": HOUR, "median": HOUR, "p95": 1.9 * HOUR, "longest": 2 * HOUR}
    assert overall["bounded_slowdown"] == pytest.approx((1 + 2 + 2) / 3)
    assert overall["utilisation"] == 10 / 16
    for rows, name in ((run["accounts"], "lab"), (run["users"], "ana"), (run["sizes"], "2-4")):
        row = by_name(rows)[name]
        assert (row["jobs"], row["wait"]["mean"], row["utilisation"]) == (2, HOUR / 2, 0.5)
        # Both had jobs waiting in the first hour only.
        assert (row["share_received"], row["share_contested"]) == (0.8, 1)
    assert [row["share_owed"] for row in run["accounts"]] == pytest.approx([0.75, 0.25])
    assert run["timeline"]["utilisation"] == [1] * 60 + [0.25] * 60
    assert run["timeline"]["shares"] == [[1] * 60 + [0] * 60, [0] * 60 + [1] * 60]


def test_slowdown_counts_a_short_run_as_ten_seconds(simulate):
    run = simulate.run([job(run=99), job(run=1)])
    assert run["overall"]["bounded_slowdown"] == (1 + 10) / 2


def test_shares_are_of_billed_usage(simulate):
    conf = ONE_NODE + 'PartitionName=p Nodes=n1 TRESBillingWeights="CPU=1,Mem=1G"\n'
    run = simulate.run([job(cpus=1), job(cpus=1, user="ben", tres="mem=2G")], conf=conf)
    assert by_name(run["users"])["ben"]["share_received"] == 0.75


def test_two_configurations_show_who_gains_and_who_loses(simulate):
    simulate.write("fair.conf", ONE_NODE + "PriorityWeightFairshare=1000\n")
    runs = simulate.report(JOBS, "--config=fair.conf")["runs"]
    assert [run["name"] for run in runs] == ["slurm.conf", "fair.conf"]
    assert runs[1]["against_first"]["users"] == [
        {"name": "ben", "jobs": 1, "before": 2 * HOUR - 2, "after": HOUR - 2},
        {"name": "ana", "jobs": 2, "before": (HOUR - 1) / 2, "after": (2 * HOUR - 1) / 2},
    ]
    text = simulate(JOBS, "--config=fair.conf").stdout
    assert re.search(r"shop +gains +1 +2.0 h +1.0 h +-1.0 h\n +lab +loses +2 .* \+30 min\n", text)
    assert "\x1b" not in text


def test_top_shortens_the_tables(simulate):
    jobs = [job(user=f"user{number}") for number in range(12)]
    assert "and 2 more" in simulate(jobs).stdout
    assert len(re.findall(r"user\d+", simulate(jobs, "--top=0").stdout)) == 12


def test_jobs_out_has_a_file_for_each_run(simulate):
    simulate(JOBS, WEIGHTS, "--jobs-out=jobs.csv")
    for name, start in (("jobs-1.csv", 2 * HOUR), ("jobs-2.csv", HOUR)):
        lines = (simulate.folder / name).read_text().splitlines()
        assert lines[0] == "job,user,account,submit,start,end"
        assert lines[3] == f"3,ben,shop,{ORIGIN + 2},{ORIGIN + start},{ORIGIN + start + HOUR}"


def test_names_stay_text_in_a_spreadsheet_and_a_terminal(simulate):
    names = ['=SUM(1,"2")', "+1", "-1", "@a", "a;=1", "a\x1b[2Jb"]
    jobs = [job(user=name) for name in names]
    assert [row["user"] for row in simulate.rows(jobs)] == [
        "'=SUM(1,\"2\")", "'+1", "'-1", "'@a", "a;=1", "a\\x1b[2Jb",
    ]
    assert '"a;=1"' in (simulate.folder / "jobs.csv").read_text()
    assert "\x1b" not in simulate(jobs).stdout


def test_an_output_never_costs_a_file(simulate):
    assert "is an input" in simulate.failure(JOBS, "--jobs-out=./trace", status=2)
    assert "is an input" in simulate.failure(JOBS, "--report=slurm.conf", status=2)
    assert "cannot write no/page.html" in simulate.failure(JOBS, "--report=no/page.html")
    assert "No space left" in simulate.failure(JOBS, "--jobs-out=/dev/full")
    page = simulate.write("page.html", "the last one")
    simulate.failure("not a trace", "--report=page.html")
    assert page.read_text() == "the last one"
    assert {path.name for path in simulate.folder.iterdir()} == {"trace", "slurm.conf", "page.html"}


def test_vary_runs_every_combination_on_any_number_of_threads(simulate):
    sweep = [WEIGHTS, "--vary=BF_WINDOW=10,20", "--vary=PriorityFlags=,NO_FAIR_TREE+ACCRUE_ALWAYS"]
    report = simulate.report(JOBS, *sweep, "--threads=5")
    assert report == simulate.report(JOBS, *sweep, "--threads=1")
    assert [run["varied"] for run in report["runs"]] == [
        {"PriorityWeightFairshare": weight, "bf_window": window, "PriorityFlags": flags}
        for weight in ("0", "1000") for window in ("10", "20")
        for flags in ("", "NO_FAIR_TREE,ACCRUE_ALWAYS")
    ]
    waits = [by_name(run["users"])["ben"]["wait"]["mean"] for run in report["runs"]]
    assert waits == [2 * HOUR - 2] * 4 + [HOUR - 2] * 4
    assert re.search(r"\n8 +shop -1.0 h +lab \+30 min +ben -1.0 h", simulate(JOBS, *sweep).stdout)


def test_vary_replaces_one_entry_of_a_list(simulate):
    conf = ONE_NODE + "PriorityParameters=policy=maui\nSchedulerParameters=defer,bf_window=0\n"
    runs = simulate.report(JOBS, "--vary=policy=htcondor,", "--vary=bf_window=5", conf=conf)["runs"]
    assert [run["policy"] for run in runs] == ["htcondor", "multifactor"]
    assert runs[0]["not_modelled"] == ["SchedulerParameters=defer"]
    runs = simulate.report(JOBS, "--vary=interleave=off,on")["runs"]
    assert [run["policy"] for run in runs] == ["multifactor", "interleave"]


@pytest.mark.parametrize("options, status, message", [
    (["--vary=PriorityWeightAeg=1"], 2, "did you mean 'PriorityWeightAge'"),
    (["--vary=PriorityWeightAge"], 2, "KEY=A,B,C"),
    (["--vary=policy=pbs"], 2, "multifactor, htcondor and maui"),
    (["--vary=PriorityWeightAge=1,many"], 1, "--vary: PriorityWeightAge"),
    ([WEIGHTS, WEIGHTS], 2, "twice"),
    ([f"--vary={key}={'1,' * 100}1" for key in ("bf_window", "bf_interval")], 2, "10,000 runs"),
    (["--task=0"], 2, "go with --array"),
    (["--merge=sweep"], 2, "--merge takes only"),
    (["--from=trace"], 1, "sacctmgr dump"),
])
def test_a_wrong_option_is_explained(simulate, options, status, message):
    assert message in simulate.failure(JOBS, *options, status=status)


def test_merge_names_the_tasks_that_are_missing_or_damaged(simulate, program):
    folder = simulate.folder / "$(a) 'sweep'"
    sweep = [WEIGHTS, "--vary=bf_window=10,20"]
    simulate(JOBS, *sweep, "--array", folder, "--tasks=3")
    assert "#SBATCH --array=0-2\n" in (folder / "sweep.sbatch").read_text()
    assert "not empty" in simulate.failure(JOBS, *sweep, "--array", folder)

    def merge_after(*tasks):
        for task in tasks:
            harness.run("/bin/sh", folder / "sweep.sbatch", env={"SLURM_ARRAY_TASK_ID": str(task)})
        return program("simulate", "--merge", folder, "--json", check=False)

    assert "no task has finished" in merge_after().stderr
    assert "sbatch --array=0,2 " in merge_after(1).stderr
    assert json.loads(merge_after(0, 2).stdout) == simulate.report(JOBS, *sweep)
    simulate.write("trace", sacct(JOBS[:2]))
    assert "task-2.json: it is of another sweep or trace" in merge_after(2).stderr
    (folder / "task-2.json").write_text('{"schema": 1, "tasks"')
    assert "task-2.json: it is damaged" in merge_after().stderr


def test_a_long_run_has_a_progress_bar_on_a_terminal_only(program):
    values = ",".join(map(str, range(1, 101)))
    command = [
        program.path, "simulate", EXAMPLE / "jobs.txt", "--config", EXAMPLE / "fairshare.conf",
        "--threads=1",
    ]
    assert harness.run(*command).stderr == ""
    command += [f"--vary=PriorityWeightAge={values}", f"--vary=bf_interval={values}"]
    screen, terminal = pty.openpty()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=terminal) as process:
        os.close(terminal)
        try:
            assert re.match(rb"\r\[[#.]{30}\] +\d+%", os.read(screen, 100))
        finally:
            process.kill()
            os.close(screen)
