# SPDX-License-Identifier: GPL-2.0-or-later
"""Every key of `--vary` changes a schedule."""

import random

import pytest

from condo import ACCOUNTS, DATABASE, Site, trace
from simulation import HOUR, ONE_NODE, ORIGIN, Simulator, job

CONF = DATABASE + """
AccountingStorageEnforce=limits
PriorityWeightAge=1000 PriorityWeightFairshare=1000 PriorityMaxAge=600
PriorityWeightAssoc=500 PriorityWeightQOS=500 PriorityWeightPartition=500
PreemptType=preempt/qos PreemptMode=REQUEUE
Licenses=cfd:2
NodeName=n[1-2] CPUs=4 RealMemory=8000 Features=ib TmpDisk=100 Gres=gpu:1
NodeName=n[3-4] CPUs=4 RealMemory=8000
PartitionName=main Nodes=ALL Default=YES
PartitionName=side Nodes=n[2-4] PriorityJobFactor=2
"""
TREE = ("QOS - 'normal'\nQOS - 'high':Priority=5:Preempt=normal\nQOS - 'one':MaxJobsPerUser=1\n"
        + ACCOUNTS.replace("'cy'", "'cy':Priority=3"))
BY_TIER = ["PreemptType=preempt/partition_prio", "partition:side:PriorityTier=2"]
CLASSIC = "PriorityFlags=NO_FAIR_TREE"

#: A value to try beside the site's own, and what else has to be set for it to matter.
CLUSTER_WIDE = {
    "PriorityWeightAge": "0", "PriorityWeightAssoc": "9999", "PriorityWeightFairshare": "99999",
    "PriorityWeightJobSize": "9999", "PriorityWeightPartition": "9999", "PriorityMaxAge": "1",
    "PriorityWeightQOS": ("99999", "PreemptType="), "PriorityWeightTRES": "cpu=9999",
    "PriorityDecayHalfLife": "5", "PriorityCalcPeriod": "600", "PriorityFlags": "NO_FAIR_TREE",
    "PriorityFavorSmall": ("YES", "PriorityWeightJobSize=9999"), "PriorityType": "priority/basic",
    "PriorityParameters": "interleave", "PriorityUsageResetPeriod": "DAILY",
    "FairShareDampeningFactor": ("9", CLASSIC), "SchedulerType": "sched/builtin",
    "SchedulerParameters": "bf_window=1", "SelectType": "select/linear",
    "SelectTypeParameters": "CR_CPU", "AccountingStorageEnforce": ("none", "user:ana:MaxJobs=1"),
    "AccountingStorageType": "accounting_storage/none",
    "Licenses": "cfd:1", "PreemptType": "preempt/none", "PreemptMode": "CANCEL",
    "PreemptExemptTime": "600", "JobRequeue": "0",
    "ResvOverRun": "600",
    "sched_interval": ("3000", "default_queue_depth=0"), "default_queue_depth": "0",
    "partition_job_depth": "1", "bf_interval": "3000",
    "bf_resolution": "3600", "bf_window": "1", "bf_window_linear": "36000", "bf_max_job_test": "1",
    "bf_max_job_start": "1", "bf_max_job_user": "1", "bf_max_job_assoc": "1",
    "bf_max_job_part": "1", "bf_max_job_user_part": "1", "bf_job_part_count_reserve": "1",
    "bf_min_age_reserve": "99999", "bf_min_prio_reserve": "99999",
    "bf_licenses": ("on", "Licenses=cfd:1"), "bf_one_resv_per_job": "on", "requeue_delay": "9999",
    "policy": "maui", "interleave": "on", "calc_period": "3600",
    "pool": ("gpu:side", "PriorityWeightFairshare=99999"),
    "fairway.conf:Pool:NAME:KIND:NAME:Shares": (
        "0", "pool=gpu:side", "PriorityWeightFairshare=99999"),
    "fairway.conf:KEY": ("99", "policy=maui"),
    "fairway.conf:KIND:NAME:KEY": ("9999", "policy=maui", "fairway.conf:UserWeight=1"),
}
OF_ONE = {
    "Fairshare": "9", "Priority": "999", "DefaultQOS": "one", "GrpWall": "60", "MaxWall": "30",
    "MinPrioThreshold": "99999", "MinTRESPerJob": "cpu=2", "UsageFactor": "0",
    "LimitFactor": ("2", "account:lab:GrpTRES=cpu=8"), "GraceTime": "900", "Preempt": "normal",
    "PreemptMode": "CANCEL", "PreemptExemptTime": "10:00:00", "Flags": "NoReserve",
    "Default": "YES", "DefaultTime": "600", "MaxTime": "30", "Nodes": "n[1+2]", "QOS": "one",
    "OverSubscribe": "EXCLUSIVE", "PriorityJobFactor": "0", "PriorityTier": "2", "State": "DOWN",
    "TRESBillingWeights": "cpu=9", "CPUs": "8", "Features": "opa", "Gres": "gpu:4",
    "MemSpecLimit": "6000", "RealMemory": "2000", "TmpDisk": "1", "Weight": "9",
}
SPECIAL = {
    "partition:NAME:PreemptMode": ("CANCEL", *BY_TIER),
    "partition:NAME:GraceTime": ("900", *BY_TIER),
    "partition:NAME:PriorityJobFactor": "9", "qos:NAME:Priority": ("999", "PreemptType="),
}
#: The crowd does not meet these, so the tests after its own do.
APART = {
    "AccountingStorageTRES", "PreemptParameters", "preempt_youngest_first", "sched_max_job_start",
    "bf_max_job_array_resv", "preempt_strict_order", "preempt_reorder_count",
}
SUBJECTS = {"account": "lab", "user": "ana", "qos": "normal", "partition": "main", "node": "n[1-2]"}
SPELT = {
    "fairway.conf:KEY": "fairway.conf:ProcWeight", "qos:NAME:Preempt": "qos:one:Preempt",
    "fairway.conf:KIND:NAME:KEY": "fairway.conf:User:ben:Priority",
    "fairway.conf:Pool:NAME:KIND:NAME:Shares": "fairway.conf:Pool:default:Account:shop:Shares",
    "partition:NAME:Default": "partition:side:Default",
}


@pytest.fixture
def simulate(program, tmp_path):
    return Simulator(program, tmp_path)


def crowd():
    """A day of jobs of every kind, for a cluster that needs two."""
    draw = random.Random(1)
    rows = []
    for number in range(1, 81):
        user, account = draw.choice([("ana", "lab"), ("ben", "lab"), ("cy", "shop")])
        nodes, minutes = draw.choice([1, 1, 1, 2, 3]), draw.randint(10, 180)
        cpus, memory = nodes * draw.randint(1, 4), nodes * draw.choice([1, 1, 5])
        tres = f"cpu={cpus},mem={memory}G,node={nodes}"
        extra = draw.choice(["", "", ",license/cfd=1", ",gres/gpu=1"]) if nodes == 1 else ""
        row = {
            "User": user, "Account": account, "Submit": ORIGIN + number * 900,
            "ElapsedRaw": minutes * 60, "TimelimitRaw": draw.choice(["", minutes, 2 * minutes]),
            "AllocTRES": tres + extra, "Partition": draw.choice(["", "main", "side", "main,side"]),
            "QOS": draw.choice(["", "", "", "high", "one"]),
            "Constraints": draw.choice(["", "", "ib"]) if nodes == 1 else ""}
        tasks = [f"{number}_{task}" for task in range(4)] if number % 16 == 0 else [number]
        rows += [row | {"JobID": task} for task in tasks]
    return trace(*rows, {"JobID": 99, "Reservation": "class", "TimelimitRaw": 30,
                         "ElapsedRaw": 1800})


def trial_of(key):
    """The key as it is typed, a value for it, and the other settings that it needs."""
    scope, _, name = key.replace(":NAME:", ":").rpartition(":")
    limit = "cpu=300" if "Mins" in name else "cpu=2" if "TRES" in name else "1"
    given = SPECIAL.get(key) or CLUSTER_WIDE.get(key)
    if given is None:
        assert scope, f"add {key} to CLUSTER_WIDE"
        given = OF_ONE.get(name, limit)
    value, *others = (given,) if isinstance(given, str) else given
    return SPELT.get(key, key.replace("NAME", SUBJECTS.get(scope, ""))), value, others


@pytest.fixture
def site(simulate):
    site = Site(simulate, CONF, TREE)
    site.add_job("ana", shape={"cpus": 4, "cpus_per_node": 4, "disk_mb": 50})
    site.data["reservations"] = [{"name": "class", "start": ORIGIN, "end": ORIGIN + 1200,
                                  "nodes": "n4", "users": ["ana"]}]
    simulate.write("jobs.txt", crowd())
    return site


def outcome(site, *settings):
    (run,) = site.runs("jobs.txt", "--keep-jobs", *(f"--vary={each}" for each in settings))
    return run["users"], run["skipped"]


def test_every_key_changes_the_run(site, program):
    keys = program("simulate", "--list-keys").stdout.split()
    assert {*CLUSTER_WIDE, *SPECIAL, *APART} <= set(keys)
    usual = {}
    idle = []
    for key in sorted(set(keys) - APART):
        typed, value, others = trial_of(key)
        if tuple(others) not in usual:
            usual[tuple(others)] = outcome(site, *others)
        if outcome(site, *others, f"{typed}={value}") == usual[tuple(others)]:
            idle.append(key)
    assert not idle, " ".join(idle)


@pytest.mark.parametrize("vary", [
    "preempt_youngest_first=,on", "PreemptParameters=,youngest_first",
])
def test_the_oldest_job_is_preempted_or_the_youngest(simulate, vary):
    jobs = [job(cpus=2), job(60, cpus=2, user="ben"), job(600, cpus=2, user="cy", qos="high")]
    conf = ONE_NODE + "PreemptType=preempt/qos\nPreemptMode=REQUEUE\n"
    runs = simulate.report(jobs, "--vary", vary, conf=conf, accounts=TREE)["runs"]
    assert [[row["name"] for row in run["users"] if row["wait"]["mean"] > 600] for run in runs] == [
        ["ana"], ["ben"]]


def test_the_main_scheduler_starts_only_so_many_at_once(simulate):
    conf = ONE_NODE + "SchedulerType=sched/builtin\nPriorityCalcPeriod=1\n"
    starts = simulate.starts([job(cpus=1)] * 3, "--vary=sched_max_job_start=1", conf=conf)
    assert starts == [0, 60, 120]


def test_a_tres_can_be_tracked(simulate):
    runs = simulate.report([job(tres="license/cfd=1")], "--vary=AccountingStorageTRES=,license/cfd")
    assert ["neither billed" in " ".join(run["notes"]) for run in runs["runs"]] == [True, False]


@pytest.mark.parametrize("key, value", [
    ("bf_max_job_array_resv", "0"), ("preempt_strict_order", "on"), ("preempt_reorder_count", "0"),
])
def test_a_rare_parameter_is_taken_and_not_named_as_ignored(simulate, key, value):
    run = simulate.run([job()], f"--vary={key}={value}")
    assert (run["varied"], run["not_modelled"]) == ({key: value}, [])


def test_a_snapshot_and_its_slurm_conf_vary_alike(site):
    varied = ["jobs.txt", "--keep-jobs", "--vary=PriorityFlags=MAX_TRES+NO_FAIR_TREE",
              "--vary=partition:main:TRESBillingWeights=cpu=1+mem=0.3G+gres/gpu=4",
              "--vary=partition:main:MaxTime=1-0", "--vary=node:n3:Gres=gpu:1",
              "--vary=bf_window=60,600", "--vary=PreemptMode=CANCEL"]
    own, configured = site.runs(*varied), site.runs(*varied, "--config=site.conf")
    assert [run["users"] for run in own] == [run["users"] for run in configured]
    assert [run["settings"] for run in own] == [{"bf_window": "60"}, {"bf_window": "600"}]


def test_an_accounts_limit_reaches_the_users_who_inherit_it(simulate):
    """The controller lists an inherited limit as the user's own."""
    site = Site(simulate, DATABASE + ONE_NODE + "AccountingStorageEnforce=limits\n"
                "PartitionName=p Nodes=n1\n")
    for name, most in {"lab": 1, "ana": 1, "ben": 3}.items():
        site.association(name)["limits"] = {"max_jobs": most}
    for user, hours in {"ana": [0, 0, 1, 1], "ben": [0, 0, 0, 1]}.items():
        simulate.write("jobs.txt", trace(*[{"User": user, "AllocTRES": "cpu=1"}] * 4))
        starts = site.starts("jobs.txt", "--vary=account:LAB:maxjobs=2")
        assert list(starts.values()) == [each * HOUR for each in hours]


@pytest.mark.parametrize("vary, starts", [
    ("account:lab:GrpTRES=", [0, 0, 0]),
    ("account:lab:GrpTRES=cpu=-1", [0, 0, 0]),
    ("account:lab:GrpTRES=mem=9G", [0, 0, HOUR]),
    ("user:ana@lab:MaxJobs=1", [0, HOUR, 2 * HOUR]),
    ("qos:normal:MaxJobsPU=1", [0, HOUR, 2 * HOUR]),
    ("qos:normal:MaxJobs=1", [0, HOUR, 2 * HOUR]),
])
def test_limits_are_spelt_as_for_sacctmgr(simulate, vary, starts):
    accounts = ACCOUNTS.replace("'lab'\n", "'lab':GrpTRES=cpu=2\n", 1)
    conf = ONE_NODE + "AccountingStorageEnforce=limits\n"
    jobs = [job(cpus=1)] * 3
    assert simulate.starts(jobs, "--vary", vary, conf=conf, accounts=accounts) == starts


@pytest.mark.parametrize("vary, status, message", [
    ("account:lba:Shares=1", 2, "there is no 'lba'; did you mean 'lab'"),
    ("account:lab:Fairshre=1", 2, "did you mean 'Fairshare'"),
    ("account:lab:MaxTRESPerUser=cpu=1", 2, "not a setting of account:NAME"),
    ("account:lab:Fairshare=1,many", 1, "--vary: 'many' is not a whole number"),
    ("account:Fairshare=1", 2, "such as account:lab:Fairshare"),
    ("group:lab:Fairshare=1", 2, "such as account:lab:Fairshare"),
    ("qos:gold:Priority=1", 2, "there is no 'gold'"),
    ("qos:normal:Preempt=gold", 2, "there is no 'gold'"),
    ("partition:all:State=SHUT", 2, "takes UP,DOWN,DRAIN,INACTIVE"),
    ("partition:all:MaxTime=soon", 1, "--vary: MaxTime: 'soon' is not a time"),
    ("node:n[1-2]:Weight=1", 2, "there is no node n2"),
    ("bf_licenses=maybe", 2, "takes on and off"),
])
def test_a_wrong_key_or_value_is_explained(simulate, vary, status, message):
    assert message in simulate.failure([job()], "--vary", vary, accounts=ACCOUNTS, status=status)
