# SPDX-License-Identifier: GPL-2.0-or-later
"""`fairway policy`. Each expected figure is worked out beside it."""

import json
import re

import pytest

from site_samples import DUMP, dump_of, slurm_conf, write_site

TIERS = "".join(f"QOS - 'q{level}':Priority={level}\n" for level in (0, 10, 20, 30))


@pytest.fixture
def describe(program, tmp_path):
    def run(*texts, **more):
        files = write_site(tmp_path, *texts, **more)
        report = json.loads(program("policy", "--json", *files).stdout)
        assert report["schema"] == 1 and report["markdown"] == program("policy", *files).stdout
        report["rates"] = {(rate["of"], rate["in"]): rate["value"] for rate in report["rates"]}
        return report

    return run


def test_a_day_of_waiting_in_ranks(describe):
    # A day is 10,000 / 7 points, and a rank 100,000 / 840.
    report = describe(slurm_conf(), dump_of(840))
    assert "A day of waiting is worth 12 ranks" in report["markdown"]
    assert "One rank of fair share is worth 2 hours of waiting" in report["markdown"]
    assert report["rates"]["day of waiting", "ranks"] == pytest.approx(12)
    assert report["rates"]["rank", "seconds of waiting"] == pytest.approx(7200)
    assert "| `physics` | 60 | 60% |" in report["markdown"]
    assert report["unseen"] == ["The QOS were not seen."]


def test_without_accounts_it_says_so_and_counts_no_ranks(describe):
    page = describe(slurm_conf())["markdown"]
    assert "A day of waiting is worth moving up past 1.43% of the users" in page
    assert "The accounts and QOS were not seen." in page


def test_a_strict_qos_tier_is_described(describe):
    report = describe(slurm_conf(PriorityWeightQOS=1_000_000, PriorityWeightAge=1000), TIERS + DUMP)
    assert report["strict_tiers"] == ["qos"]
    assert ("The QOS is a strict tier. One step gives at least 333,333 points and all other "
            "factors together at most 101,000") in report["markdown"]
    assert "| `q20` | 666,667 |" in report["markdown"]


def test_a_qos_that_can_be_overtaken_is_no_tier(describe):
    report = describe(slurm_conf(PriorityWeightQOS=300_000), TIERS + DUMP)
    assert report["strict_tiers"] == [] and "strict tier" not in report["markdown"]
    assert report["rates"]["QOS step", "ranks"] == pytest.approx(4)


def test_the_weights_alone_hint_at_a_tier(describe):
    page = describe(slurm_conf(PriorityWeightQOS=1_000_000, PriorityWeightAge=1000))["markdown"]
    assert "strict tier" in page and "more than 10.1% of the highest" in page


def test_a_node_is_priced(describe):
    # One of 32 like nodes gives 3,200 / 32 points, a hundredth of the 7 days.
    rates = describe(slurm_conf(PriorityWeightJobSize=3200))["rates"]
    assert rates["node", "seconds of waiting"] == pytest.approx(6048)


@pytest.mark.parametrize("changes, said, unsaid", [
    ({"PriorityFlags": "NO_FAIR_TREE", "FairShareDampeningFactor": 10}, "share / 10)", "rank"),
    ({"PriorityParameters": "interleave"}, "past 1.43% of the waiting jobs", "ranks ("),
    ({"PriorityType": "priority/multifactor", "PriorityParameters": "interleave"}, "Fair Tree",
     "interleaved"),
    ({"AccountingStorageType": None}, "No factor counts", "Fair Tree"),
    ({"PriorityType": "priority/basic"}, "order in which they were submitted", "Fair Tree"),
    ({"PriorityDecayHalfLife": 0, "PriorityUsageResetPeriod": "MONTHLY"}, "0 monthly", "quarter"),
    ({"PriorityMaxAge": 7}, "The longest wait that counts, 7 minutes,", "A day of"),
    ({"PriorityFlags": "MAX_TRES"}, "only the dearest", "add up"),
])
def test_the_page_tells_what_really_holds(describe, changes, said, unsaid):
    page = describe(slurm_conf(**changes))["markdown"]
    assert said in page and unsaid not in page


def test_htcondor(describe):
    policy = ("Group=atlas DynamicQuota=0.5 AcceptSurplus=yes\nGroup=atlas.prod DynamicQuota=0.75\n"
              'User=ana Factor=10 Floor=6\nGroupSortExpr="GroupQuota < 5 || false \\\n ? 1 : 2"')
    conf = slurm_conf(PriorityParameters="policy=htcondor", PriorityDecayHalfLife="1-0")
    report = describe(conf, policy=policy)
    page = report["markdown"]
    assert "| `atlas` | 50% of the pool | 1,024 | Takes what others leave |" in page
    assert "| `atlas.prod` | 75% of `atlas` | 768 | Ranks last |" in page
    assert "| `ana` | 10 | 6 |" in page
    assert "\n    GroupQuota < 5 || false\n        ? 1 : 2\n" in page
    # One half-life takes the real priority half way to the 100 CPUs held; the factor is 1,000.
    assert report["rates"]["day on 100 CPUs", "effective priority"] == pytest.approx(50_000)
    assert report["policy"] == "htcondor" and "Fair Tree" not in page


def test_maui(describe):
    policy = ("QOSWeight=1\nQOS=hi Priority=1000\nQOS=low Priority=-1000\nClass=batch QDef=hi\n"
              "FSPolicy=DedicatedPS FSDepth=3 FSDecay=0.5 FSWeight=10 FSUserWeight=5\n"
              "User=bob FSTarget=30+\n")
    conf = slurm_conf(PriorityParameters="policy=maui")
    report = describe(conf, policy=policy)
    # Waiting earns a point a minute.
    assert report["rates"]["day of waiting", "points"] == 1440
    assert report["rates"]["highest QOS", "seconds of waiting"] == 2000 * 60
    assert report["rates"]["user point of usage", "seconds of waiting"] == 50 * 60
    assert "30% or more" in report["markdown"] and "3 windows of 12 hours" in report["markdown"]
    capped = describe(conf, policy=policy + "QueueTimeCap=60")
    assert capped["rates"]["day of waiting", "points"] == 60
    assert "lowest is worth more than any wait" in capped["markdown"]


def test_maui_compares_the_partitions_that_there_are(describe):
    conf = slurm_conf("PartitionName=debug", PriorityParameters="policy=maui")
    policy = "ClassWeight=1\nClass=debug Priority=1000\nClass=batch Priority=400\n"
    rates = describe(conf, policy=policy)["rates"]
    assert rates["highest partition", "seconds of waiting"] == 600 * 60


def test_names_stay_text(describe):
    name = "x`|<script>[a](b)*\\\x1b{{y}}"
    page = describe(slurm_conf(), DUMP.replace("biology", name))["markdown"]
    row = next(line for line in page.splitlines() if "script" in line)
    assert re.fullmatch(r"\| `[^`|<\x1b{]+` \| 40 \| 40% \|", row)


def test_a_file_without_settings_is_refused(program):
    done = program("policy", "-", stdin=DUMP, check=False)
    assert done.returncode == 1 and "name the slurm.conf as well" in done.stderr


LIMITED = """\
QOS - 'normal':MaxTRESPerUser=cpu=64,gres/gpu=2:MaxJobsPerUser=7:MaxWallDurationPerJob=90
QOS - 'grant':Flags=NoDecay:GrpTRESMins=cpu=1000:MinTRESPerJob=mem=2048
Cluster - 'orion':Fairshare=1:QOS='normal'
Parent - 'root'
Account - 'physics':Fairshare=60:GrpTRESMins=billing=50000:MaxJobs=4
Parent - 'physics'
User - 'ana':DefaultAccount='physics':MaxJobs=4
User - 'ben':DefaultAccount='physics':MaxJobs=9
"""


def test_every_limit_and_budget_is_shown(describe):
    report = describe(slurm_conf("PartitionName=gpu Nodes=g[1-2] QOS=grant MaxNodes=1"), LIMITED)
    assert {tuple(limit.values()) for limit in report["limits"]} == {
        ("QOS normal", "MaxTRESPerUser", "cpu", 64, False),
        ("QOS normal", "MaxTRESPerUser", "gres/gpu", 2, False),
        ("QOS normal", "MaxJobsPerUser", None, 7, False),
        ("QOS normal", "MaxWall", None, 90, False),
        ("QOS grant", "GrpTRESMins", "cpu", 1000, True),
        ("QOS grant", "MinTRESPerJob", "mem", 2048, False),
        ("account physics", "GrpTRESMins", "billing", 50000, True),
        ("account physics", "MaxJobs", None, 4, False),
        ("ben in physics", "MaxJobs", None, 9, False),
    }
    page = report["markdown"]
    assert ("| QOS `grant`, and every job in partition `gpu` | `GrpTRESMins cpu=1000` | "
            "1,000 CPU-minutes in all: a budget that never refills (NoDecay) |") in page
    assert "refills by half of what is spent in 14 days" in page
    assert "2 GPUs at once, for each user" in page and "`MaxNodes=1`" in page


def test_no_limit_is_cut_off_a_long_list(describe):
    users = "".join(f"User - 'u{number}':GrpJobs={number + 1}\n" for number in range(150))
    assert describe(slurm_conf(), DUMP + users)["markdown"].count("`GrpJobs=") == 150


@pytest.mark.parametrize("changes, said, unsaid", [
    ({"AccountingStorageEnforce": None}, "None is enforced", "jobs are stopped"),
    ({"AccountingStorageEnforce": "safe"}, "lasts to its time limit", "None is"),
    ({"PrivateData": "users"}, "Account `physics`", "`ben`"),
    ({"PrivateData": "usage"}, "QOS `grant`", "physics"),
])
def test_limits_are_told_as_far_as_they_hold_and_may_be_told(describe, changes, said, unsaid):
    report = describe(slurm_conf(**changes), LIMITED)
    assert said in report["markdown"]
    assert unsaid not in report["markdown"] + json.dumps(report["limits"])


def test_an_extract_has_no_defaults_stated_as_fact(program):
    extract = "PriorityType = priority/multifactor\nPriorityWeightFairShare = 1000\n"
    report = json.loads(program("policy", "--json", "-", stdin=extract).stdout)
    assert report["half_life_seconds"] is None and report["max_age_seconds"] is None
    for claim in ("7 days", "5 minutes", "Waiting does not", "Fair Tree"):
        assert claim not in report["markdown"]


def test_weights_alone_show_neither_flags_nor_times(program):
    extract = ("PriorityWeightAge=10\nPriorityWeightFairshare=50\nPriorityWeightJobSize=5\n"
               "PartitionName=a TRESBillingWeights=CPU=1,Mem=1G\n")
    page = program("policy", "-", stdin=extract).stdout
    for claim in ("7 days", "does not count", "More nodes", "add up", "| Part |"):
        assert claim not in page
    page = program("policy", "-", stdin=extract + "PriorityMaxAge=5-0\n").stdout
    assert "A day of waiting is worth 0.04 of FairShare" in page
