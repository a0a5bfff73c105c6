# SPDX-License-Identifier: GPL-2.0-or-later
"""What a trace's columns ask for, from sacct's text to each job's start."""

import pytest

from condo import ACCOUNTS, trace
from simulation import HOUR, ONE_NODE, ORIGIN, Simulator

UNLIKE = (
    "NodeName=n1 CPUs=4 Features=ib,old Gres=gpu:t4:1\n"
    "NodeName=n2 CPUs=4 Features=opa Gres=gpu:a100:1\nNodeName=n3 CPUs=4\n"
)
SMALL = {"AllocTRES": "cpu=1,node=1"}


@pytest.fixture
def simulate(program, tmp_path):
    return Simulator(program, tmp_path)


@pytest.mark.parametrize("cells, hours", [
    ({}, [0, 0, 0]),
    ({"Constraints": "ib"}, [0, 1, 2]),
    ({"Constraints": "ib|opa"}, [0, 0, 1]),
    ({"Constraints": "ib|opa", "Comment": "see a|b"}, [0, 0, 1]),
    ({"JobName": "a|b", "Constraints": ""}, [0, 0, 0]),
    ({"AllocTRES": "cpu=1,gres/gpu=1,node=1"}, [0, 0, 1]),
    ({"AllocTRES": "cpu=1,gres/gpu:a100=1,gres/gpu=1,node=1"}, [0, 1, 2]),
    ({"AllocTRES": "cpu=1,license/cfd=2,node=1"}, [0, 0, 1]),
    ({"Licenses": "cfd:3"}, [0, 1, 2]),
    ({"SubmitLine": "sbatch -L cfd:3 run.sh"}, [0, 1, 2]),
    ({"SubmitLine": "sbatch -C ib&old run.sh"}, [0, 1, 2]),
    ({"SubmitLine": "/usr/bin/sbatch -t 60 -wn2 run.sh"}, [0, 1, 2]),
    ({"SubmitLine": "srun --pty --exclude n[2] bash"}, [0, 0, 1]),
    ({"SubmitLine": "sbatch -x n2 --wrap=cat a | wc\nls", "WorkDir": "/home"}, [0, 0, 1]),
    # These options are the script's and the command's.
    ({"SubmitLine": "sbatch run.sh -w n2"}, [0, 0, 0]),
    ({"SubmitLine": "sbatch --wrap grep -w n2 hosts"}, [0, 0, 0]),
], ids=str)
def test_three_like_jobs_share_what_suits_them(simulate, cells, hours):
    starts = simulate.starts(trace(cells, cells, cells), conf=UNLIKE + "Licenses=cfd:4\n")
    assert starts == [each * HOUR for each in hours]


def test_an_exclusive_job_has_its_node_to_itself(simulate):
    alone = SMALL | {"SubmitLine": "sbatch --exclusive run.sh"}
    assert simulate.starts(trace(SMALL, alone, SMALL | {"Submit": ORIGIN + HOUR + 1})) == [
        0, HOUR, 2 * HOUR]


@pytest.mark.parametrize("cells, start", [
    ({"Partition": "a"}, HOUR),
    ({"Partition": "a,b"}, 0),
    ({"Partition": "a", "SubmitLine": "sbatch --partition=b,a run.sh"}, 0),
    # Somebody moved it to a.
    ({"Partition": "a", "SubmitLine": "sbatch -p b,c run.sh"}, HOUR),
], ids=str)
def test_a_job_takes_whichever_of_its_partitions_has_room(simulate, cells, start):
    conf = "NodeName=n[1-2] CPUs=4\nPartitionName=a Nodes=n1\nPartitionName=b Nodes=n2\n"
    assert simulate.starts(trace({"Partition": "a"}, cells), conf=conf) == [0, start]


@pytest.mark.parametrize("first, options, start", [
    ({}, "--dependency=afterok:1 run.sh", HOUR),
    ({}, "--wrap=sleep 5 -d afterany:1", HOUR),
    ({}, "-d after:1+10 run.sh", 600),
    ({"State": "TIMEOUT"}, "-d afternotok:1 run.sh", HOUR),
    ({"State": "", "ExitCode": "2:0"}, "-d afternotok:1 run.sh", HOUR),
    ({"State": "FAILED"}, "-d afterok:1 run.sh", None),
    ({"JobName": "fit"}, "-d singleton -J fit run.sh", HOUR),
    ({"JobName": "other"}, "-d singleton -J fit run.sh", 0),
], ids=str)
def test_a_job_waits_for_its_dependency(simulate, first, options, start):
    jobs = trace(SMALL | first, SMALL | {"SubmitLine": f"sbatch {options}"})
    assert simulate.starts(jobs) == ([0] if start is None else [0, start])


def test_an_array_keeps_to_its_throttle(simulate):
    tasks = [SMALL | {"JobID": f"7_{task}", "SubmitLine": "sbatch -a 0-4%2 run.sh"}
             for task in range(5)]
    assert simulate.starts(trace(*tasks)) == [0, 0, HOUR, HOUR, 2 * HOUR]


def test_a_nice_job_lets_a_later_one_pass(simulate):
    jobs = trace({}, {"Submit": ORIGIN + 1, "SubmitLine": "sbatch --nice run.sh"},
                 {"Submit": ORIGIN + 2})
    conf = ONE_NODE + "PartitionName=p Nodes=n1\nPriorityWeightPartition=1000\n"
    assert simulate.starts(jobs, conf=conf) == [0, 2 * HOUR, HOUR]


def test_swf_names_the_job_that_had_to_end_first(simulate):
    line = "{} 0 0 3600 1 -1 -1 1 3600 -1 1 1 1 -1 -1 -1 {} -1\n"
    swf = f"; UnixStartTime: {ORIGIN}\n" + line.format(1, -1) + line.format(2, 1)
    assert simulate.starts(swf) == [0, HOUR]


@pytest.mark.parametrize("mode, owner_start, guest_end", [
    # The guest has run for ten minutes of its hour.
    ("PreemptMode=OFF", HOUR, HOUR),
    ("PreemptMode=CANCEL", 600, 600),
    ("PreemptMode=CANCEL GraceTime=300", 900, 900),
    ("PreemptMode=REQUEUE", 600, 600 + 2 * HOUR),
])
@pytest.mark.parametrize("by", ["partition_prio", "qos"])
def test_an_owner_preempts_a_guest(simulate, by, mode, owner_start, guest_end):
    conf = ONE_NODE + (
        f"PreemptType=preempt/{by}\nPreemptMode=CANCEL\n"
        "PartitionName=own Nodes=n1 PriorityTier=2\n"
        f"PartitionName=guest Nodes=n1 {mode if by != 'qos' else ''}\n")
    preempt = "" if "OFF" in mode else ":Preempt=guest"
    accounts = f"QOS - 'guest':{mode.replace(' ', ':')}\nQOS - 'own'{preempt}\n{ACCOUNTS}"
    jobs = trace({"Partition": "guest", "QOS": "guest"},
                 {"Partition": "own", "QOS": "own", "Submit": ORIGIN + 600})
    guest, owner = simulate.rows(jobs, conf=conf, accounts=accounts)
    # Slurm starts the owner's job at its next pass.
    assert 0 <= int(owner["start"]) - ORIGIN - owner_start <= 60
    assert 0 <= int(guest["end"]) - ORIGIN - guest_end <= 60
    assert simulate.run(jobs, conf=conf, accounts=accounts)["not_modelled"] == []


def test_what_a_trace_has_and_a_replay_ignores_is_named(simulate):
    jobs = trace(
        {"SubmitLine": "sbatch --switches=1 --time-min 5 -N 1-2 --exclusive=user -d singleton a"},
        {"State": "PREEMPTED"}, {"JobID": "3+0", "Constraints": "gone", "Reservation": "class"})
    notes = " ".join(simulate.run(jobs)["notes"])
    for words in ("--exclusive, --nodes, --switches, --time-min, singleton", "whole jobs: 1",
                  "together here: 1", "gone", "class"):
        assert words in notes
