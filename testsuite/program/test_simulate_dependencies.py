# SPDX-License-Identifier: GPL-2.0-or-later
"""What keeps a trace's job out of the queue: dependencies and the throttles of arrays."""

import pytest

from simulation import HOUR, ORIGIN, Simulator

HEADER = "JobID|User|Submit|Eligible|ElapsedRaw|TimelimitRaw|NCPUS|State|JobName|SubmitLine\n"
#: When the real cluster let a job go, long after the replay can.
LATE = 50 * HOUR


@pytest.fixture
def simulate(program, tmp_path):
    return Simulator(program, tmp_path)


def row(job, options="", eligible=0, state="COMPLETED", cpus=1, name="x", submit=0):
    return (
        f"{job}|ana|{ORIGIN + submit}|{ORIGIN + eligible}|{HOUR}|60|{cpus}|{state}|{name}|"
        f"sbatch {options} job.sh\n"
    )


def hours(simulate, *rows, **more):
    return [start / HOUR for start in simulate.starts(HEADER + "".join(rows), **more)]


def test_a_dependency_follows_the_replay_and_not_the_recorded_time(simulate):
    assert hours(
        simulate,
        row(1),
        row(2, "-d afterok:1", LATE, "FAILED"),
        row(3, "-d afternotok:2", LATE),
        row(4, "-d after:2+30", LATE),
        row(5, "-d afterany:3?afterany:2", LATE),
        row(6, "-d afterany:3:4", LATE),
    ) == [0, 1, 2, 1.5, 2, 3]


def test_the_wait_counts_from_the_end_of_the_dependency(simulate):
    run = simulate.run(HEADER + row(1) + row(2, "-d afterok:1", LATE))
    assert run["overall"]["jobs"] == 2
    assert run["overall"]["wait"]["longest"] == 0


def test_the_recorded_time_stands_in_for_a_job_that_the_trace_lacks(simulate):
    assert hours(simulate, row(8), row(9, "-d afterok:7", LATE)) == [0, 50]


def test_of_a_job_that_was_requeued_the_last_run_counts(simulate):
    assert hours(
        simulate,
        row(1, state="NODE_FAIL"),
        row(2, "-d afterok:1", LATE),
        row(1, submit=2 * HOUR, eligible=2 * HOUR),
    ) == [0, 3, 2]


def test_a_throttle_and_aftercorr_pace_the_tasks(simulate):
    first = [row(f"1_{task}", "--array=0-3%2", LATE * (task // 2)) for task in range(4)]
    second = [row(f"2_{task}", "--array=0-3 -d aftercorr:1", 2 * LATE) for task in range(4)]
    assert hours(simulate, *first, *second) == [0, 0, 1, 1, 1, 1, 2, 2]


def test_a_singleton_waits_for_its_namesakes_alone(simulate):
    assert hours(
        simulate,
        row(1, name="fit"),
        row(2, "-d singleton", LATE, name="fit"),
        row(3, "-d singleton", LATE, name="plot"),
    ) == [0, 1, 0]


def test_jobs_that_never_run_are_counted_by_cause(simulate):
    run = simulate.run(
        HEADER
        + row(1, state="FAILED")
        + row(2, "-d afterok:1")
        + row(3, cpus=5)
        + row(4, "-d afterany:3")
        + row(5, "-d afterany:4")
    )
    assert run["skipped"] == {
        "dependency never satisfied": 1,
        "fit no node": 1,
        "depends on a job that never ran": 2,
    }


def test_kill_invalid_depend_lets_the_next_job_go(simulate):
    rows = row(1, state="FAILED"), row(2, "-d afterok:1"), row(3, "-d afterany:2")
    conf = "NodeName=n1 CPUs=4\nDependencyParameters=kill_invalid_depend\n"
    assert hours(simulate, *rows, conf=conf) == [0, 1]
