# SPDX-License-Identifier: GPL-2.0-or-later
"""Schedules small enough to work out on paper."""

import json
from collections import Counter

import pytest

from simulation import HOUR, ONE_NODE, Simulator, job

TWO_NODES = "NodeName=n[1-2] CPUs=4 RealMemory=8192\n"
FAIR = ONE_NODE + "PriorityWeightFairshare=10000\n"
LIMITED = ONE_NODE + "AccountingStorageEnforce=limits\n"


@pytest.fixture
def simulate(program, tmp_path):
    return Simulator(program, tmp_path)


def dump(lab="", ana="", qos=""):
    return (
        f"{qos}\nCluster - 'c'\nParent - 'root'\nAccount - 'lab':Fairshare=1:{lab}\n"
        f"Parent - 'lab'\nUser - 'ana':Fairshare=1:{ana}\nUser - 'ben':Fairshare=1\n"
    )


def test_cpus_memory_and_gpus_each_keep_a_job_waiting(simulate):
    conf = "NodeName=n1 CPUs=4 RealMemory=8192 Gres=gpu:a100:2\n"
    assert simulate.starts([job(cpus=2)] * 3, conf=conf) == [0, 0, HOUR]
    assert simulate.starts([job(cpus=1, tres="mem=3G")] * 3, conf=conf) == [0, 0, HOUR]
    assert simulate.starts([job(cpus=1, tres="gres/gpu=1")] * 3, conf=conf) == [0, 0, HOUR]
    unshared = conf + "SelectTypeParameters=CR_Core\n"
    assert simulate.starts([job(cpus=1, tres="mem=3G")] * 3, conf=unshared) == [0, 0, 0]


@pytest.mark.parametrize(
    "line", ["SelectType=select/linear", "PartitionName=p Nodes=ALL OverSubscribe=EXCLUSIVE"]
)
def test_whole_nodes(simulate, line):
    assert simulate.starts([job(cpus=1)] * 2, conf=ONE_NODE + line) == [0, HOUR]


def test_lighter_nodes_go_first_and_drained_ones_never(simulate):
    conf = "NodeName=a CPUs=4\nNodeName=b CPUs=8 Weight=0\nNodeName=c CPUs=8 State=DRAIN\n"
    assert simulate.starts([job(cpus=4), job(cpus=8)], conf=conf) == [0, HOUR]


def test_backfill_starts_only_what_delays_nobody(simulate):
    jobs = [job(), job(cpus=8, tres="node=2"), job(run=60, limit=2 * HOUR), job(run=HOUR // 2)]
    assert simulate.starts(jobs, conf=TWO_NODES) == [0, HOUR, 2 * HOUR, 0]
    strict = TWO_NODES + "SchedulerType=sched/builtin\n"
    assert simulate.starts(jobs, conf=strict) == [0, HOUR, 2 * HOUR, 2 * HOUR]
    shallow = TWO_NODES + "SchedulerParameters=bf_max_job_test=2\n"
    assert simulate.starts(jobs, conf=shallow) == [0, HOUR, 2 * HOUR, 2 * HOUR]


def test_a_job_beyond_the_backfill_window_reserves_nothing(simulate):
    jobs = [job(), job(cpus=8, tres="node=2"), job(run=2 * HOUR)]
    conf = TWO_NODES + "SchedulerParameters=bf_window=30\n"
    assert simulate.starts(jobs, conf=conf) == [0, 2 * HOUR, 0]


def test_backfill_looks_ahead_in_growing_steps(simulate):
    """The wide job has room after 180 minutes, but the end at 185 falls into the same step."""
    jobs = [job(run=minutes * 60) for minutes in (60, 180, 185)]
    jobs += [job(cpus=12, tres="node=3"), job(run=182 * 60)]
    conf = "NodeName=n[1-4] CPUs=4\n"
    assert simulate.starts(jobs, conf=conf)[3:] == [182 * 60, 0]
    fine = conf + "SchedulerParameters=bf_window_linear=30\n"
    assert simulate.starts(jobs, conf=fine)[3:] == [180 * 60, 185 * 60]


def test_a_higher_tier_goes_first_whatever_the_priority(simulate):
    conf = ONE_NODE + (
        "PriorityWeightPartition=1000\nPartitionName=low Nodes=n1 PriorityJobFactor=9\n"
        "PartitionName=high Nodes=n1 PriorityTier=2\n"
    )
    jobs = [job(partition="low"), job(1, partition="low"), job(2, partition="high")]
    assert simulate.starts(jobs, conf=conf) == [0, 2 * HOUR, HOUR]


def test_fair_share_lets_the_idle_user_pass_and_priority_basic_does_not(simulate):
    jobs = [job(), job(1), job(2, user="ben")]
    assert simulate.starts(jobs, conf=FAIR) == [0, 2 * HOUR, HOUR]
    assert simulate.starts(jobs, conf=FAIR + "PriorityType=priority/basic") == [0, HOUR, 2 * HOUR]


@pytest.mark.parametrize("settings, ana_is_first", [
    ("PriorityDecayHalfLife=7-0", False),
    # Her 3 hours lie 2 days back, and count for about a quarter against his fresh hour.
    ("PriorityDecayHalfLife=1-0", True),
    ("PriorityDecayHalfLife=0\nPriorityUsageResetPeriod=DAILY", True),
    ("PriorityDecayHalfLife=0\nPriorityUsageResetPeriod=WEEKLY", False),
])
def test_old_usage_decays_or_is_reset(simulate, settings, ana_is_first):
    later = 50 * HOUR
    jobs = [job(run=3 * HOUR), job(later, user="ben"), job(later + 1, user="ben"), job(later + 2)]
    ben, ana = simulate.starts(jobs, conf=FAIR + settings)[2:]
    assert (ana < ben) == ana_is_first


def test_a_snapshots_usage_counts_only_when_asked(simulate, program):
    saved = simulate.write("sshare.txt", (
        "Account|User|RawShares|RawUsage\nroot|||9000000\n lab||1|9000000\n"
        "  lab|ana|1|0\n  lab|ben|1|9000000\n"
    ))
    snapshot = program("snapshot", "--from", saved).stdout
    assert json.loads(snapshot)["schema"] == 1
    jobs = [job(), job(1), job(2, user="ben")]
    assert simulate.starts(jobs, conf=FAIR, accounts=snapshot) == [0, 2 * HOUR, HOUR]
    kept = simulate.starts(jobs, "--keep-usage", conf=FAIR, accounts=snapshot)
    assert kept == [0, HOUR, 2 * HOUR]


@pytest.mark.parametrize("accounts, starts", [
    (dump(lab="GrpJobs=1"), [0, HOUR, 2 * HOUR]),
    (dump(lab="MaxJobs=1"), [0, HOUR, 0]),
    (dump(lab="GrpTRES=cpu=2"), [0, 0, HOUR]),
    # After half an hour, 30 of the first job's minutes are left and 60 more fit.
    (dump(ana="GrpTRESRunMins=cpu=90"), [0, HOUR // 2, 0]),
    (dump(qos="QOS - 'normal':MaxTRESPerUser=cpu=1"), [0, HOUR, 0]),
    (dump(ana="DefaultQOS=one", qos="QOS - 'one':MaxJobsPerUser=1"), [0, HOUR, 0]),
    (dump(lab="MaxJobs=1", qos="QOS - 'normal':MaxJobsPerUser=2"), [0, 0, 0]),
    (dump(lab="GrpTRES=cpu=1", qos="QOS - 'normal':LimitFactor=2"), [0, 0, HOUR]),
    (dump(qos="QOS - 'normal':Flags=Relative:GrpTRES=cpu=50"), [0, 0, HOUR]),
    (dump(qos="QOS - 'normal':MaxTRESRunMinsPU=cpu=90"), [0, HOUR // 2, 0]),
    (dump(lab="MaxSubmitJobs=1"), [0, HOUR, 0]),
])
def test_limits_hold_a_job_back_and_let_others_pass(simulate, accounts, starts):
    jobs = [job(cpus=1), job(cpus=1), job(cpus=1, user="ben")]
    assert simulate.starts(jobs, conf=LIMITED, accounts=accounts) == starts
    assert simulate.starts(jobs, accounts=accounts) == [0, 0, 0]


def test_an_accrue_limit_keeps_a_users_later_jobs_from_gaining_age(simulate):
    conf = LIMITED + "PriorityWeightAge=100000\n"
    jobs = [job(user="ben"), job(1), job(2), job(600, user="ben")]
    assert simulate.starts(jobs, conf=conf, accounts=dump()) == [0, HOUR, 2 * HOUR, 3 * HOUR]
    limited = dump(ana="MaxJobsAccrue=1")
    assert simulate.starts(jobs, conf=conf, accounts=limited) == [0, HOUR, 3 * HOUR, 2 * HOUR]


def test_no_nodes_are_kept_for_a_job_below_its_priority_threshold(simulate):
    jobs = [job(cpus=1), job(1), job(2, run=2 * HOUR, cpus=1, user="ben")]
    assert simulate.starts(jobs, conf=LIMITED, accounts=dump()) == [0, HOUR, 2 * HOUR]
    limited = dump(ana="MinPrioThresh=100")
    assert simulate.starts(jobs, conf=LIMITED, accounts=limited) == [0, 2 * HOUR + 2, 2]


def test_a_qos_can_lift_a_partitions_max_time(simulate):
    conf = LIMITED + "PartitionName=p Nodes=n1 Default=YES MaxTime=30\n"
    accounts = dump(qos="QOS - 'long':Flags=PartitionTimeLimit")
    run = simulate.run([job(), job(qos="long")], conf=conf, accounts=accounts)
    assert (run["overall"]["jobs"], run["skipped"]) == (1, {"over the partition's MaxTime": 1})


def test_a_spent_budget_comes_back_with_the_reset(simulate):
    conf = LIMITED + "PriorityDecayHalfLife=0\nPriorityUsageResetPeriod=DAILY\n"
    accounts = dump(lab="GrpTRESMins=cpu=200")
    assert simulate.starts([job(), job(2 * HOUR)], conf=conf, accounts=accounts) == [0, 24 * HOUR]


def test_jobs_that_can_never_run_are_counted_by_cause(simulate):
    conf = LIMITED + (
        "PartitionName=p Nodes=n1 Default=YES MaxTime=120\nPartitionName=off Nodes=n1 State=DOWN\n"
    )
    jobs = [
        job(cpus=1), job(cpus=5), job(tres="mem=9G"), job(tres="gres/gpu=1"), job(run=3 * HOUR),
        job(partition="off"), job(cpus=3),
    ]
    run = simulate.run(jobs, conf=conf, accounts=dump(ana="MaxTRESPerJob=cpu=2"))
    assert run["overall"]["jobs"] == 1
    assert run["skipped"] == {
        "fit no node": 3, "over the partition's MaxTime": 1, "partition not up": 1,
        "stopped by a limit": 1,
    }
    assert "no job could run" in simulate.failure([job(cpus=5)])


def first_wave(simulate, settings, accounts=None):
    """Who gets the 24 CPUs that come free while two users have 24 jobs each waiting."""
    jobs = [job(cpus=24, user="root", account="root")]
    jobs += [job(1, cpus=1, account="a")] * 24 + [job(2, cpus=1, user="ben", account="b")] * 24
    conf = f"NodeName=n1 CPUs=24\nPriorityWeightFairshare=100000\n{settings}\n"
    rows = simulate.rows(jobs, conf=conf, accounts=accounts)
    return Counter(row["user"] for row in rows if row["start"] == rows[0]["end"])


def test_interleave_hands_out_cpus_by_shares(simulate):
    accounts = "Cluster - c\nParent - root\nAccount - a:Fairshare=3\nAccount - b:Fairshare=1\n"
    assert first_wave(simulate, "") == {"ana": 24}
    assert first_wave(simulate, "PriorityParameters=interleave") == {"ana": 12, "ben": 12}
    assert first_wave(simulate, "PriorityParameters=interleave", accounts) == {"ana": 18, "ben": 6}


def test_htcondor_splits_the_pool_between_equal_users(simulate):
    assert first_wave(simulate, "PriorityParameters=policy=htcondor") == {"ana": 12, "ben": 12}


def test_maui_reads_the_tables_beside_the_configuration(simulate):
    assert first_wave(simulate, "PriorityParameters=policy=maui") == {"ana": 24}
    simulate.write("fairway.conf", "UserWeight=1\nUser=ben Priority=1000\n")
    assert first_wave(simulate, "PriorityParameters=policy=maui") == {"ben": 24}


def test_each_setting_that_is_not_modelled_is_named(simulate):
    conf = (
        "SlurmctldPort=6817\nPreemptType=preempt/qos\nPreemptMode=OFF\n"
        "TopologyPlugin=topology/tree\n"
        "SchedulerParameters=bf_window=60,defer\nNodeName=n1 CPUs=4 CoreSpecCount=1\n"
        "PartitionName=p Nodes=n1 RootOnly=YES AllowGroups=ALL\n"
    )
    named = [
        "SchedulerParameters=defer", "TopologyPlugin=topology/tree",
        "CoreSpecCount=1 (NodeName n1)", "RootOnly=YES (PartitionName p)",
        "QOS normal Flags=RequiresReservation",
    ]
    accounts = dump(ana="MaxSubmitJobs=5", qos="QOS - 'normal':Flags=NoReserve,RequiresReservation")
    assert simulate.run([job()], conf=conf, accounts=accounts)["not_modelled"] == named
    assert "; ".join(named) in simulate([job()], conf=conf, accounts=accounts).stdout


def test_what_is_assumed_is_said(simulate):
    jobs = [job(user="cy", partition="gone", qos="lost", tres="mem=1G")]
    run = simulate.run(jobs, conf="NodeName=n CPUs=4", accounts=dump("GrpJobs=1"))
    notes = " ".join(run["notes"])
    for words in ("one share each: 1", "gone", "lost", "RealMemory", "AccountingStorageEnforce"):
        assert words in notes
    assert "is an extract" in notes


def test_whatever_a_trace_uses_and_no_file_defines_is_named(simulate):
    conf = LIMITED + "PartitionName=p Nodes=ALL QOS=capped\n"
    accounts = dump(ana="QOS='normal,high':DefaultQOS='usual'", qos="QOS - 'low':Priority=1")
    jobs = [job(qos=qos, tres="license/cfd=2") for qos in ("high", "low", "normal", "")]
    notes = simulate.run([*jobs, job(account="art")], conf=conf, accounts=accounts)["notes"]
    for start, names in {
        "QOS that are not defined": "capped, high, normal, usual",
        "TRES that are not configured": "license/cfd",
        "Accounts that the tree lacks": "art",
        "User associations that the tree lacks": "1 (ana in art)",
        "Jobs with no QOS": "2",
    }.items():
        assert [note.split(": ")[1] for note in notes if note.startswith(start)] == [names + "."]


def test_a_job_with_no_account_goes_to_the_default_one(simulate):
    accounts = dump() + "Parent - 'root'\nAccount - 'art'\nParent - 'art'\n"
    accounts += "User - 'ana':DefaultAccount='art'\n"
    assert simulate.rows([job(account="")], accounts=accounts)[0]["account"] == "art"


def test_every_tres_that_a_dump_limits_is_kept(simulate, program):
    accounts = dump("GrpTRESMins=cpu=90000,gres/gpu:t4=700,license/cfd=6000:GrpTRES=license/cfd=3",
                    qos="QOS - 'normal':MaxTRESPerUser=gres/fpga=1")
    for tres in ("license/cfd=2", "gres/fpga=1"):
        jobs = [job(cpus=1, tres=tres)] * 2
        assert simulate.starts(jobs, conf=LIMITED, accounts=accounts) == [0, HOUR]
    path = simulate.folder / "accounts.cfg"
    saved = simulate.write("saved.json", program("snapshot", "--from", path).stdout)
    for source in ([path], [saved], [path, "--config", simulate.folder / "slurm.conf"]):
        listing = program("share", "-nP", "-o", "Account,GrpTRESMins", "--from", *source).stdout
        budget = next(line for line in listing.split() if line.startswith("lab|c"))[len("lab|"):]
        assert set(budget.split(",")) == {"cpu=90000", "gres/gpu:t4=700", "license/cfd=6000"}


def test_a_bad_configuration_is_named_by_its_line(simulate):
    bad = ONE_NODE + "SchedulerParameters=bf_window=soon\n"
    message = simulate.failure([job()], conf=bad)
    assert "slurm.conf:2: SchedulerParameters has 'bf_window=soon'" in message
    assert "no NodeName line" in simulate.failure([job()], conf="PriorityWeightAge=1\n")
