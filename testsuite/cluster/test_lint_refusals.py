# SPDX-License-Identifier: GPL-2.0-or-later
"""`fairway lint` finds an error in a slurm.conf exactly if slurmctld will not start with it."""

import json

import pytest

from harness import STOCK, wait_until

BILLING = "PartitionName=more TRESBillingWeights="
BY_QOS = "PreemptType=preempt/qos\nPreemptMode="

REFUSED = [
    BILLING + '"CPU=1, Mem=0.25G"', BILLING + '"CPU=1 ,Mem=0.25G"', BILLING + "CPU=1;Mem=2",
    BILLING + "Mem=1X", BILLING + "GRES/gpu=0", 'PriorityWeightTRES="CPU =1"',
    "PartitionName=more PriorityTier=65536", "PartitionName=more PriorityJobFactor=1k",
    "PartitionName=more State=OPEN", "PartitionName=more OverSubscribe=ALWAYS",
    "PartitionName=more DefaultTime=NONE", BY_QOS + "KILL",
    "PartitionName=more MaxTime=2d", "PartitionName=more DefMemPerCPU=2GB",
    "PriorityFlags=", "PriorityWeightAge=-1", "PriorityMaxAge=7:", "PriorityCalcPeriod=0",
    "PriorityFavorSmall=ON", "PriorityUsageResetPeriod=HOURLY", "FairShareDampeningFactor=1.5",
    "PriorityDecayHalfLife=0", "PriorityType=priority/Multifactor", "SchedulerType=sched/wiki",
    "AccountingStorageType=accounting_storage/filetxt", "AccountingStorageEnforce=limit",
    "AccountingStorageEnforce=0", 'AccountingStorageEnforce="limits, qos"',
    "AccountingStorageTRES=gpu", "AccountingStorageTRES=gres/gpu",
    "PreemptMode=REQUEUE", "PreemptType=preempt/partition_prio", BY_QOS + "SUSPEND",
    BY_QOS + "CANCEL,REQUEUE", BY_QOS + "CANCEL,GANG,WITHIN", "SchedulerParameters=max_job_bf=9",
]

#: Each is one file, with as many odd values as can stand together.
TAKEN = [
    "\n".join([
        BILLING + '"cpu= 1,,Mem=.25Gb ,Node=1e2,"',
        "PartitionName=last State=drain Shared=FORCE:2 PriorityTier=65535 MaxNodes=UNLIMITED",
        'PriorityFlags="MAX_TRES, INCR_ONLY"', "PriorityWeightQOS=2k", "PriorityMaxAge=1-36",
        "PriorityCalcPeriod=0:30", "PriorityFavorSmall=true", "AccountingStorageEnforce=2,SAFE",
        "AccountingStorageTRES=CPU,fs/disk", BY_QOS + "gang,suspend",
    ]),
    "PreemptMode=GANG\nPriorityDecayHalfLife=0\nPriorityUsageResetPeriod=none",
]


@pytest.fixture(scope="module")
def cluster(make_module_cluster):
    return make_module_cluster(
        plugin=STOCK, slurmdbd=False, slurmd=False,
        settings={"PriorityDecayHalfLife": None, "PriorityUsageResetPeriod": None},
    )


@pytest.mark.parametrize("lines", REFUSED + TAKEN, ids=lambda lines: lines[-40:])
def test_lint_agrees_with_slurmctld(cluster, lines):
    cluster.kill_controller()
    cluster.configure()
    cluster.site.write("slurm.conf", f"{cluster.slurm_conf.read_text()}{lines}\n")
    if lines in TAKEN:
        cluster.start_controller()
    else:
        cluster.launch_controller()
        wait_until(lambda: not cluster.controller.running, "slurmctld to give up")
    report = json.loads(cluster.fairway("lint", "--json", cluster.slurm_conf, check=False).stdout)
    errors = [one for one in report["findings"] if one["severity"] == "error"]
    assert bool(errors) == (lines in REFUSED), errors
