# SPDX-License-Identifier: GPL-2.0-or-later
"""Each rule of `fairway lint`: a site with that one mistake, and sites that only look like it."""

import json
import re
from pathlib import Path

import pytest

from site_samples import DUMP, dump_of, slurm_conf, write_site

CHECKOUT = Path(__file__).resolve().parents[2]
FINDING = re.compile(r"(.+):(\d+): (error|warning|note): (.+) \[([a-z-]+)\]")
GPUS = "PartitionName=gpu Nodes=g[1-2] MaxTime=1-0"
GROUPS = "Group=physics DynamicQuota=0.6 AcceptSurplus=yes\n"
TIERS = "".join(f"QOS - 'q{level}':Priority={level}\n" for level in (0, 10, 20, 30))
NO_DATABASE = dict.fromkeys(["AccountingStorageType", "AccountingStorageTRES"])
NO_WEIGHTS = dict.fromkeys(["PriorityWeightAge", "PriorityWeightFairshare"])
TYPES = ("NodeName=h1 Gres=gpu:h100:4\nNodeName=k1 Gres=gpu:k80:2,gpu:t4:1\n"
         "PartitionName=mixed Nodes=h1,k1 TRESBillingWeights=CPU=1,GRES/gpu:h100=8")
ALL_TYPES = "gres/gpu,gres/gpu:h100,gres/gpu:k80,gres/gpu:t4"
CONDO = "PartitionName=owner Nodes=n01 Priority=10 PreemptMode=OFF"
BY_TIER = {"PreemptType": "preempt/partition_prio", "PreemptMode": "REQUEUE"}


def conf(more="", **changes):
    return {"conf": slurm_conf(more, **changes)}


def both(dump, more="", **changes):
    return {**conf(more, **changes), "dump": dump}


def htcondor(policy=GROUPS, dump=None, more="", **changes):
    return {**both(dump, more, PriorityParameters="policy=htcondor", **changes), "policy": policy}


def maui(policy, dump=None, more=""):
    return {**both(dump, more, PriorityParameters="policy=maui"), "policy": policy}


def interleave(dump=None, **changes):
    return both(dump, PriorityParameters="interleave", **changes)


def pools(parameters="pool=gpu:batch", policy=None, dump=None, **changes):
    settings = {"AccountingStorageTRES": "gres/gpu,license/pool_gpu,license/pool_keys", **changes}
    return {**both(dump, PriorityParameters=parameters, **settings), "policy": policy}


# The rule, the site, text on the line that is named, and words of the message.
MISTAKES = [
    ("pool-tres-missing", pools(AccountingStorageTRES="gres/gpu"), "PriorityParameters",
     "set AccountingStorageTRES=gres/gpu,license/pool_gpu in"),
    ("pool-partition", pools("pool=gpu:bacth"), "PriorityParameters", "did you mean 'batch'"),
    ("pool-partition", pools("pool=gpu:batch,pool=keys:batch"), "pool=", "in pools gpu and keys"),
    ("pool-tres-used", pools(Licenses="cfd:2,pool_gpu:4"), "Licenses", "no job may ask for it"),
    ("pool-tres-used", pools(dump=DUMP + "Account - 'a':GrpTRES=license/pool_gpu=5\n"), "'a'",
     "the GrpTRES of account 'a'"),
    ("bad-parameter", pools("pool=gpu:batch,debug"), "pool=", "join them with +"),
    ("bad-parameter", pools("pool=default:batch"), "pool=", "choose another name"),
    ("bad-parameter", pools("policy=htcondor,pool=gpu:batch", GROUPS), "pool=",
     "'pool=gpu:batch': policy=htcondor has no pools"),
    ("bad-parameter", pools("refund=NODEFAIL"), "refund=", "NODE_FAIL, PREEMPTED"),
    ("refund-at-will", pools("refund=NF+timeout"), "refund=", "end as TIMEOUT"),
    ("refund-missed", pools("refund=PR", AccountingStorageEnforce="associations"), "refund=",
     "add 'limits'"),
    ("wrong-plugin", pools(PriorityType="priority/multifactor"), "pool=", "ignores"),
    ("policy-file", pools(policy="#\nPool=gpu Account=physics\n"), "physics", "and Shares=N"),
    ("unknown-name", pools(policy="Pool=gpus User=ana Shares=2\n"), "gpus", "did you mean 'gpu'"),
    ("unknown-name", pools(policy="Pool=gpu User=cat Account=physics Shares=2\n", dump=DUMP), "cat",
     "no user cat in physics"),
    ("minutes-not-days", conf(PriorityMaxAge=7), "PriorityMaxAge", "7 minutes, not 7 days"),
    ("minutes-not-days", conf(PriorityMaxAge="24:00"), "PriorityMaxAge", "write 24:00:00"),
    ("minutes-not-days", conf(PriorityMaxAge="00:07:00"), "PriorityMaxAge", "after 7 minutes"),
    ("age-negligible", conf(PriorityWeightFairshare=10_000_000), "WeightAge", "under 1,000 users"),
    ("age-negligible", both(dump_of(500), PriorityWeightFairshare=10_000_000), "WeightAge",
     "20,000 points among 500 users"),
    ("fair-share-coarse", both(dump_of(1000), PriorityWeightFairshare=100), "Fairshare", "1,000"),
    ("fair-share-weight-zero", conf(PriorityWeightFairshare=0), "Fairshare", "nothing"),
    ("fair-share-weight-zero", conf(PriorityWeightFairshare=None), "PriorityType", "nothing"),
    ("fair-share-weight-zero", interleave(PriorityWeightFairshare=0), "Fairshare", "interleave"),
    ("age-weight-zero", conf(PriorityWeightAge=None), "PriorityType", "waiting does nothing"),
    ("qos-weight-zero", both(TIERS + DUMP), "'q10'", "PriorityWeightQOS is 0"),
    ("partition-weight-zero", conf("PartitionName=debug Nodes=n01 PriorityJobFactor=50"), "debug",
     "PriorityWeightPartition is 0"),
    ("association-weight-zero", both(DUMP + "User - 'dan':Priority=5\n"), "dan", "WeightAssoc"),
    ("size-weight-zero", conf(PriorityFavorSmall="YES"), "FavorSmall", "PriorityWeightJobSize"),
    ("dampening-unused", conf(FairShareDampeningFactor=5), "Dampening", "NO_FAIR_TREE"),
    ("partition-priority",
     conf("PartitionName=debug Nodes=n01 Priority=700", PriorityWeightPartition=1000), "debug",
     "PriorityTier=700"),
    ("partition-priority",
     conf("PartitionName=DEFAULT Priority=700\nPartitionName=a\nPartitionName=b",
          PriorityWeightPartition=1000), "DEFAULT", "PriorityJobFactor=700"),
    ("weight-too-small", both(TIERS + DUMP, PriorityWeightQOS=1), "WeightQOS", "raise it to 3 or"),
    ("weight-too-small", both(TIERS + "QOS - 'top':Priority=100000\n" + DUMP,
                              PriorityWeightQOS=1000), "WeightQOS", "0 and 10 only 0.1 points"),
    ("weight-too-small", both("QOS - 'a':Priority=0\nQOS - 'b':Priority=5\n" + DUMP,
                              PriorityWeightQOS=1), "WeightQOS", "only 1 point apart"),
    ("weight-too-small", conf("PartitionName=a PriorityJobFactor=2\nPartitionName=b "
                              "PriorityJobFactor=50", PriorityWeightPartition=10),
     "WeightPartition", "raise it to 50 or"),
    ("weight-too-small", both(DUMP + "User - 'dan':Priority=5\nUser - 'eve':Priority=9\n",
                              PriorityWeightAssoc=2), "WeightAssoc", "priority 5 and 9"),
    ("weight-too-small", conf(PriorityWeightJobSize=1), "JobSize", "one point of 110,001"),
    ("weight-too-small", conf(PriorityWeightTRES="CPU=1000,Mem=0.5"), "WeightTRES", "tres mem"),
    ("weight-too-small", conf(PriorityWeightFairshare=1), "Fairshare", "at most one point"),
    ("missing-include", conf("Include /no/such/nodes.conf", PriorityWeightAge=None), "Include",
     "/no/such/nodes.conf"),
    ("needs-slurmdbd", conf(**NO_DATABASE, PriorityWeightAge=None), "Fairshare",
     "ignored without slurmdbd"),
    ("needs-slurmdbd",
     conf(AccountingStorageType="accounting_storage/none", AccountingStorageTRES=None,
          PriorityWeightFairshare=None),
     "WeightAge", "ignored without slurmdbd"),
    ("usage-never-fades", conf(PriorityDecayHalfLife=0, PriorityUsageResetPeriod="NONE"),
     "HalfLife", "never fades"),
    ("usage-never-fades", htcondor(PriorityDecayHalfLife=0, PriorityUsageResetPeriod="NONE"),
     "HalfLife", "never fades"),
    ("reset-now", conf(PriorityUsageResetPeriod="NOW"), "Reset", "every restart"),
    ("unknown-flag", conf(PriorityFlags="ACCRUE_ALWAYS,NO_FAIRTREE"), "Flags",
     "silently ignores it; did you mean 'NO_FAIR_TREE'?"),
    ("unknown-flag", conf(PriorityFlags="NO_MAX_TRES"), "Flags", "reads it as MAX_TRES"),
    ("weights-overflow", conf(PriorityWeightQOS=4_294_900_000), "QOS", "4,295,010,000"),
    ("weights-overflow", conf(PriorityWeightTRES="CPU=3000000000,GRES/gpu=2000000000"),
     "WeightTRES", "5,000,110,000"),
    ("weights-overflow", conf(PriorityWeightTRES="Mem=1000", PriorityFlags="NO_NORMAL_TRES"),
     "WeightTRES", "7,680,110,000"),
    ("free-gpus", conf(GPUS), "=gpu Nodes", "the 8 GPUs of partition 'gpu' are free"),
    ("free-gpus", conf(GPUS + " TRESBillingWeights=CPU=1", AccountingStorageTRES=None),
     "=gpu Nodes", "add gres/gpu to AccountingStorageTRES"),
    ("free-gpus", conf(TYPES, AccountingStorageTRES="gres/gpu,gres/gpu:h100,gres/gpu:t4"), "mixed",
     "3 GPUs of partition 'mixed' with type 'k80' and type 't4' are free"),
    ("free-gpus", conf(TYPES + ",GRES/gpu:t4=1", AccountingStorageTRES="gres/gpu:h100,gres/gpu:t4"),
     "mixed", "and add gres/gpu:k80 to AccountingStorageTRES"),
    ("free-gpus", conf(TYPES.replace("k1 TRES", "g1 TRES"), AccountingStorageTRES=ALL_TYPES),
     "mixed", "4 GPUs of partition 'mixed' with no tracked type"),
    ("untracked-tres", conf(GPUS + " TRESBillingWeights=GRES/gpu=0", AccountingStorageTRES=None),
     "=gpu Nodes", "'gres/gpu'"),
    ("bad-value", conf(GPUS + ' TRESBillingWeights="CPU=1, GRES/gpu=2"'), "=gpu Nodes", "a space"),
    ("unknown-key", conf(PreemtType="preempt/qos"), "Preemt", "did you mean 'PreemptType'?"),
    ("minutes-not-days", conf(PriorityMaxAge=45), "PriorityMaxAge", "45 minutes, not 45 days"),
    ("memory-per-megabyte", conf("PartitionName=fat TRESBillingWeights=CPU=1,Mem=0.25"), "fat",
     "like 256 CPUs; write Mem=0.25G"),
    ("budget-refills", both(DUMP + "Account - 'grant':GrpTRESMins=cpu=600000\n"), "grant",
     "by half every 14 days"),
    ("budget-refills", both("QOS - 'grant':GrpWall=100-0\n" + DUMP), "grant", "Flags=NoDecay"),
    ("limits-unenforced", both(DUMP + "User - 'dan':MaxJobs=4\n", AccountingStorageEnforce="qos"),
     "Enforce", "user 'dan' in 'biology' has limits"),
    ("root-shares", both(DUMP.replace("Fairshare=0", "Fairshare=1")), "User - 'root'",
     "'physics' gets 59.4% and not 60.0%, and account 'biology' gets 39.6%"),
    ("parent-shares", both(DUMP + "User - 'dan':Fairshare=parent\n"), "dan",
     "always ranks first in account 'biology'"),
    ("parent-shares", {"dump": DUMP + "User - 'dan':Fairshare=2147483647\n"}, "dan", "first"),
    ("unknown-option", both(DUMP + "User - 'dan':Fairshair=3\n"), "dan", "'Fairshair'"),
    ("half-life-short", conf(PriorityDecayHalfLife="1-0"), "HalfLife",
     "jobs of 2 days, whose start is 75% forgotten"),
    ("half-life-short", both("QOS - 'long':MaxWall=28-0\n" + DUMP, "PartitionName=open"),
     "HalfLife", "QOS 'long' allows jobs of 28 days"),
    ("user-top", conf(SchedulerParameters="bf_continue,enable_user_top"), "top", "jump the queue"),
    ("backfill-starved", conf(PriorityParameters="calc_period=5"), "calc_period", "bf_continue"),
    ("bad-parameter", conf(PriorityParameters="calc_period=soon"), "calc_period", "whole seconds"),
    ("wrong-plugin", conf(PriorityType="priority/basic"), "PriorityType", "ignores every weight"),
    ("wrong-plugin", conf(PriorityType=None), "ClusterName", "before 23.11"),
    ("wrong-plugin", conf(PriorityType="priority/multifactor", PriorityParameters="policy=maui"),
     "policy=maui", "priority/multifactor ignores"),
    ("leading-zero", conf(PriorityWeightAge="010000"), "WeightAge", "which is 4096"),
    ("repeated-setting", conf("PriorityMaxAge=14-0"), "MaxAge=14", "replaces the '7-0'"),
    ("unknown-key", conf(PriorityWieghtQOS=10), "Wieght", "did you mean 'PriorityWeightQOS'?"),
    ("unknown-key", conf("PriorityTier=2"), "Tier", "belongs to a partition"),
    ("unknown-key", conf("PartitionName=a TRESBillingWeight=CPU=1"), "Billing", "Weights'?"),
    ("untracked-tres", conf(PriorityWeightTRES="GRES/gpus=10"), "WeightTRES", "'gres/gpus'"),
    ("bad-value", conf(PriorityWeightAge="10,000"), "WeightAge", "digits only"),
    ("bad-value", conf(PriorityMaxAge="7d"), "MaxAge", "DAYS-HOURS"),
    ("bad-value", conf(PriorityType="priority/multifacter"), "Type", "'priority/multifactor'?"),
    ("syntax", conf("PriorityFlags=MAX_TRES, INCR_ONLY"), "Flags", "expected Key=Value"),
    ("bad-switch", conf("# fairway-lint: disable=user-tops"), "lint", "did you mean 'user-top'?"),
    ("preempt-within", interleave(PreemptType="preempt/qos", PreemptMode="REQUEUE,WITHIN"),
     "WITHIN", "under interleave"),
    ("preempt-within", htcondor(dump="QOS - 'q':PreemptMode='cancel,within'\n" + DUMP), "within",
     "QOS 'q'"),
    ("min-prio-threshold", interleave(DUMP + "User - 'dan':MinPrioThresh=500\n"), "dan", "dan"),
    ("min-prio-threshold", htcondor(dump="QOS - 'q':MinPrioThresh=5\n" + DUMP), "'q'", "'q'"),
    ("min-prio-reserve", htcondor(SchedulerParameters="bf_min_prio_reserve=9"), "bf_", "htcondor"),
    ("incr-only", interleave(PriorityFlags="INCR_ONLY"), "Flags", "move back"),
    ("incr-only", htcondor(PriorityFlags="INCR_ONLY"), "Flags", "move back"),
    ("tier-overrides-policy", maui("ProcWeight=1\n", more="PartitionName=a PriorityTier=2"), "Tier",
     "policy=maui"),
    ("policy-file", htcondor(GROUPS + "Group=biology Quota=many\n"), "many", "give a number"),
    ("policy-file", maui("QOSWeight=1\nQueueTimeWeight\n"), "QueueTime", "expected Key=Value"),
    ("policy-file", {"policy": "QOSWeight=1\nProcWieght=1\n"}, "Wieght", "policy=maui has no"),
    ("policy-file-missing", htcondor(None), "policy=htcondor", "fairway.conf is missing"),
    ("unknown-name", htcondor("Group=phisics AcceptSurplus=yes\n", DUMP), "phisics", "'physics'?"),
    ("unknown-name", htcondor("User=anna Factor=10\n", DUMP), "anna", "did you mean 'ana'?"),
    ("unknown-name", maui("ClassWeight=1\nClass=bach Priority=5\n"), "bach", "'batch'?"),
    ("unknown-name", maui("ClassWeight=1\nClass=Batch Priority=5\n"), "Batch", "'batch'?"),
    ("group-no-quota", htcondor(GROUPS + "Group=biology\n"), "biology", "always rank last"),
    ("quota-unenforced", htcondor("Group=physics DynamicQuota=0.25\n", DUMP), "physics",
     "account physics set GrpTRES=cpu=512"),
    ("quota-unenforced", htcondor("User=ana Ceiling=3\n", DUMP), "ana", "GrpTRES=cpu=3"),
    ("maui-no-effect", maui("Class=batch Priority=1000\n"), "batch", "ClassWeight is 0"),
    ("maui-floor", maui("ClassWeight=1\nClass=batch Priority=-5\n"), "batch", "EnableNeg"),
]

SOUND = {
    "slurm.conf": conf(),
    "dump": {"dump": DUMP},
    "both": both(DUMP),
    "strict QOS tier": both(TIERS + DUMP, PriorityWeightQOS=1_000_000, PriorityWeightAge=1000),
    "minutes that are meant": conf(PriorityMaxAge=10080, PriorityDecayHalfLife=20160),
    "ranks finer than the wait": both(dump_of(2000), PriorityWeightFairshare=10_000_000),
    "dampened classic": conf(PriorityFlags="NO_FAIR_TREE", FairShareDampeningFactor=5),
    "tier on purpose": conf("PartitionName=debug PriorityTier=700"),
    "monthly budget": both(DUMP + "Account - 'grant':GrpTRESMins=cpu=600000\n",
                           PriorityDecayHalfLife=0, PriorityUsageResetPeriod="MONTHLY"),
    "NoDecay budget": both("QOS - 'grant':GrpTRESMins=cpu=600000:Flags='NoDecay'\n" + DUMP),
    "billed GPUs": conf(GPUS + ' TRESBillingWeights="CPU=1.0,Mem=.03,GRES/gpu=16"'),
    "GPUs free on purpose": conf(GPUS + " TRESBillingWeights=CPU=1,GRES/gpu=0"),
    "all parent": both(DUMP.replace("Fairshare=1\n", "Fairshare=parent\n")),
    "equal accounts": both(re.sub(r"Fairshare=\d+", "Fairshare=1", DUMP)),
    "bf_continue": conf(PriorityParameters="calc_period=5", SchedulerParameters="bf_continue"),
    "no backfill": conf(PriorityParameters="calc_period=5", SchedulerType="sched/builtin"),
    "under stock's name": conf(PriorityType="priority/multifactor", PriorityParameters="interleave",
                               PluginDir="/usr/lib/fairway/multifactor:/usr/lib/slurm"),
    "absolute priorities": conf(PriorityFlags="INCR_ONLY", PreemptMode="CANCEL,WITHIN",
                                PreemptType="preempt/qos",
                                SchedulerParameters="bf_min_prio_reserve=9"),
    "first come": {"conf": "ClusterName=orion\nPriorityType=priority/basic\n"},
    "htcondor": htcondor(dump=DUMP, PriorityWeightFairshare=None, PriorityDecayHalfLife="1-0"),
    "enforced quota": htcondor("Group=physics Quota=8\n", DUMP.replace("=60", "=60:GrpTRES=cpu=8")),
    "maui": maui("ClassWeight=1\nClass=batch Priority=1000\n", DUMP),
    "one partition with the old key": {
        "conf": slurm_conf().replace("Default=YES", "Priority=20")},
    "equal partitions": {
        "conf": "PartitionName=DEFAULT Priority=20\n" + slurm_conf("PartitionName=b")},
    "equal QOS": both("QOS - 'normal':Priority=10\n" + DUMP),
    "tiers for preemption": conf(CONDO, **BY_TIER),
    "weighted tiers for preemption": conf(CONDO, PriorityWeightPartition=1000, **BY_TIER),
    "tiers for preemption under maui": both(
        None, CONDO, PriorityParameters="policy=maui", **BY_TIER) | {"policy": "ProcWeight=1\n"},
    "QOS priorities for preemption": both(TIERS + DUMP, PreemptType="preempt/qos",
                                          PreemptMode="CANCEL"),
    "half an hour spelt out": conf(PriorityMaxAge="00:30:00"),
    "small weight of raw priorities": both(TIERS + DUMP, PriorityWeightQOS=1,
                                           PriorityFlags="NO_NORMAL_QOS"),
    "small weight of unseen QOS": conf(PriorityWeightQOS=1),
    "a point a level": both(TIERS + DUMP, PriorityWeightQOS=3),
    "every type billed": conf(TYPES + ",GRES/gpu:k80=1,GRES/gpu:t4=0",
                              AccountingStorageTRES=ALL_TYPES),
    "a surcharge for one type": conf(TYPES + ",GRES/gpu=1", AccountingStorageTRES=ALL_TYPES),
    "whole nodes billed": conf(GPUS + " TRESBillingWeights=Node=100"),
    "dear memory with its unit": conf("PartitionName=fat TRESBillingWeights=CPU=0.001,Mem=0.25G"),
    "a year for no limit": conf("PartitionName=long MaxTime=365-0"),
    "a limit under an unseen QOS": conf("PartitionName=long MaxTime=30-0 QOS=capped"),
    "keys that only look like slips": conf(
        AccountingStoragePass="x", AccountingStorageUser="x", CryptoType="x", SchedulerAuth="x"),
    "a plugin of the site's own": conf(PriorityType="priority/homemade", PluginDir="/a:/b",
                                       PriorityParameters="tuning=3"),
    "refunds": pools("refund=NF+PR"),
    "refunds without limits": pools("refund=NF", AccountingStorageEnforce="associations"),
    "pools": pools(policy="Pool=default User=Ana Shares=parent\n", dump=DUMP),
    "a pool's fairway.conf alone": {"policy": "Pool=gpu Account=physics Shares=2\n"},
    "fairway.conf alone": {"policy": GROUPS},
}


@pytest.mark.parametrize("rule, site, on_line, words", MISTAKES, ids=[case[0] for case in MISTAKES])
def test_mistake(program, tmp_path, rule, site, on_line, words):
    done = program("lint", *write_site(tmp_path, **site), check=False)
    found = [FINDING.fullmatch(line).groups() for line in done.stdout.splitlines()]
    assert [one[4] for one in found] == [rule], done.stdout + done.stderr
    file, line, _, message, _ = found[0]
    assert on_line in Path(file).read_text().splitlines()[int(line) - 1]
    assert words in message
    assert done.returncode == 1


@pytest.mark.parametrize("name", SOUND)
def test_silent_on_a_sound_site(program, tmp_path, name):
    done = program("lint", *write_site(tmp_path, **SOUND[name]), check=False)
    assert (done.stdout, done.stderr, done.returncode) == ("", "", 0)


@pytest.mark.parametrize("site, rule", [
    (htcondor("Group=physics AcceptSurplus=yes Factor=10\n"), "group-factor"),
    ({"dump": DUMP + "Account - 'grant':GrpTRESMins=cpu=600000\n"}, "budget-refills"),
    (both(DUMP + "Account - 'grant':GrpTRESMins=cpu=600000\n", PriorityDecayHalfLife=0,
          PriorityUsageResetPeriod="NONE"), "usage-never-fades"),
    ({"dump": DUMP + "Account - 'a_cpu'\nAccount - 'a_gpu'\nAccount - 'physics-gpu'\n"},
     "doubled-accounts"),
    ({"conf": "PartitionName=a Priority=700\nPartitionName=b\n"}, "partition-priority"),
])
def test_a_note_does_not_fail(program, tmp_path, site, rule):
    line = program("lint", *write_site(tmp_path, **site)).stdout.strip()
    assert FINDING.fullmatch(line).group(3, 5) == ("note", rule)


@pytest.mark.parametrize("site, ending", [
    (conf(PriorityType=None, **NO_WEIGHTS, **NO_DATABASE), "nobody starves"),
    (both(DUMP.replace("Fairshare=0", "Fairshare=1"), GPUS, **NO_WEIGHTS), "nobody starves"),
    (conf(PriorityWeightAge=0, PriorityWeightFairshare=0, PriorityWeightTRES="CPU=0"),
     "nobody starves"),
    (conf("PartitionName=urgent Priority=9", **NO_WEIGHTS), "within each PriorityTier"),
])
def test_with_no_weight_it_says_first_come_and_nothing_else(program, tmp_path, site, ending):
    line, = program("lint", *write_site(tmp_path, **site)).stdout.splitlines()
    assert "note: " in line and "first come, first served" in line
    assert line.endswith(ending + " [first-come]")


def test_a_weight_that_cannot_be_read_is_not_taken_for_0(program):
    text = slurm_conf(PriorityWeightAge="ten", PriorityWeightFairshare="lots")
    lines = program("lint", "-", stdin=text, check=False).stdout.splitlines()
    assert [FINDING.fullmatch(line).group(5) for line in lines] == ["bad-value"] * 2


def test_a_policy_file_that_nothing_reads(program, tmp_path):
    write_site(tmp_path, slurm_conf(), policy=GROUPS)
    done = program("lint", "slurm.conf", "fairway.conf", cwd=tmp_path, check=False)
    assert done.stdout.startswith("fairway.conf:1: warning: the multifactor policy does not read")


def test_a_half_life_of_0_needs_a_reset_period(program):
    done = program("lint", "-", stdin=slurm_conf(PriorityDecayHalfLife=0), check=False)
    assert "standard input:6: error: Slurm will not start" in done.stdout
    assert "[usage-never-fades]" in done.stdout


def test_every_rule_is_tested_and_in_the_manual(program):
    listed = json.loads(program("lint", "--list-rules", "--json").stdout)
    rules = {rule["name"] for rule in listed["rules"]}
    assert rules == {case[0] for case in MISTAKES} | {
        "doubled-accounts", "first-come", "group-factor", "policy-file-unused"}
    manual = (CHECKOUT / "doc/lint.md").read_text()
    assert rules == set(re.findall(r"^\| `([a-z-]+)` \|", manual, re.MULTILINE))


def test_the_example_is_sound_and_has_a_14_day_half_life(program, tmp_path):
    example = CHECKOUT / "etc/slurm.conf.example"
    whole = write_site(tmp_path, f"ClusterName=orion\nInclude {example}\n", DUMP)
    for files in ([example], whole):
        done = program("lint", *files)
        assert done.stdout + done.stderr == ""
        assert "half after 14 days and a quarter after 28" in program("policy", *files).stdout
