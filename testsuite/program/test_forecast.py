# SPDX-License-Identifier: GPL-2.0-or-later
"""`fairway forecast` on files. Expected values are closed forms."""

import json
import math
from pathlib import Path

import pytest

SAVED = Path(__file__).parent / "sshare"
DAY = 86400
#: The usage that a rate of 1 tends to under a half-life of 14 days.
MEAN_LIFE = 14 * DAY / math.log(2)

SLURM_CONF = """\
PriorityType=priority/multifactor
PriorityDecayHalfLife=14-0
PriorityFlags=MAX_TRES
AccountingStorageTRES=gres/gpu
NodeName=n[1-4] CPUs=64 RealMemory=262144 Gres=gpu:4
PartitionName=batch Nodes=ALL Default=YES DefaultTime=60 TRESBillingWeights=CPU=1.0,Mem=0.25G
PartitionName=gpu Nodes=ALL TRESBillingWeights=CPU=1.0,GRES/gpu=20
"""


def forecast(program, *words, saved="fair_tree"):
    source = ["--from", SAVED / f"{saved}.txt", "--half-life", "14-0"]
    return json.loads(program("forecast", "--json", *source, *words).stdout)


def course(report, name, figure):
    points = next(each for each in report["courses"] if each["name"] == name)["points"]
    return [point[figure] for point in points]


@pytest.mark.parametrize("saved", ["fair_tree", "classic"])
def test_when_do_i_recover_if_everybody_stops(program, saved):
    report = forecast(program, "-u", "picard", "--others", "stop", "--days", 280, saved=saved)
    printed = 0.076923 if saved == "fair_tree" else 0.557023
    assert course(report, "stop", "fair_share") == pytest.approx([printed] * 29, abs=1e-6)
    assert "never" in report["verdict"] and "others' new usage" in report["verdict"]
    assert "Everyone else runs nothing from now on." in report["assumptions"]


def test_when_do_i_recover_if_the_others_go_on(program):
    report = forecast(program, "-u", "picard", "--days", 84)
    usage = course(report, "stop", "usage")
    assert usage == pytest.approx([38237843 * 2 ** (-3 * step / 14) for step in range(29)])
    # startrek passes hogwarts once picard's usage is under 8028212 - 1761930 - 79315.
    passes = math.ceil(14 * math.log2(38237843 / 6186967) / 3)
    assert course(report, "stop", "rank")[passes - 1:passes + 1] == [13, 9]
    assert report["courses"][0]["first_gain_seconds"] == passes * 3 * DAY
    assert course(report, "keep going", "usage") == pytest.approx([38237843] * 29)
    assert "recent average" in report["assumptions"][0]


def test_usage_counts_half_after_14_days_and_a_quarter_after_28(program):
    usage = course(forecast(program, "-u", "hermione"), "stop", "usage")
    assert usage[::14] == pytest.approx([8028212, 8028212 / 2, 8028212 / 4])


def test_a_job_is_charged_while_it_runs_and_then_fades(program):
    report = forecast(program, "-u", "potter", "-c", 10, "-t", "14-0")
    usage = course(report, "run the job", "usage")
    assert usage[::14] == pytest.approx([0, 5 * MEAN_LIFE, 2.5 * MEAN_LIFE])
    assert report["job"]["total"] == 10 * 14 * DAY


PARTITIONED = """\
Account|User|Partition|RawShares|NormShares|RawUsage|EffectvUsage|FairShare
root||||0.000000|9000|1.000000|
 sea|||1|1.000000|9000|1.000000|
  sea|noor|wide|0|0.000000|0|0.000000|0.333333
  sea|noor|short|1|0.500000|0|0.000000|1.000000
  sea|piet||1|0.500000|9000|1.000000|0.666667
"""


@pytest.mark.parametrize("words, partition, other", [
    ("", "short", "sea on wide (FairShare 0.333333)"),
    ("-A sea", "short", "sea on wide"),
    ("-p wide", "wide", "sea on short (FairShare 1.000000)"),
])
def test_without_a_default_the_best_association_is_taken(program, words, partition, other):
    report = json.loads(program("forecast", "--json", "--from", "-", "-u", "noor", *words.split(),
                                stdin=PARTITIONED).stdout)
    assert report["partition"] == partition and other in " ".join(report["notes"])


def test_the_default_partition_chooses_the_association(program, tmp_path):
    conf = tmp_path / "slurm.conf"
    conf.write_text("NodeName=n1\nPartitionName=short Nodes=n1\n"
                    "PartitionName=wide Nodes=n1 Default=YES\n")
    text = program("forecast", "--from", "-", "--config", conf, "-u", "noor", stdin=PARTITIONED)
    assert text.stdout.startswith("noor in sea on partition wide")


def test_ranks_count_as_in_why(program):
    # sshare's FairShare of 0.076923 is 1 / 13.
    source = ["--from", SAVED / "fair_tree.txt", "--user", "picard"]
    for command in ("why", "forecast"):
        assert "rank 1 from the bottom of 13" in program(command, *source).stdout
    now = forecast(program, "-u", "picard")["now"]
    assert (now["rank_from_bottom"], now["rank"]) == (1, 13)


def test_more_shares_count_at_once(program):
    report = forecast(program, "-u", "spock", "--account-shares", 1000, "--shares", 2)
    assert course(report, "more shares", "rank")[0] == 2
    assert course(report, "more shares", "level_fs")[0] == pytest.approx(0.5 * 40079089 / 79315)


@pytest.mark.parametrize("words, rate, seconds", [
    ("--cpus 1 --mem 64G", 16, 3600),
    ("--cpus 32 --mem 64G --time 1-0", 32, DAY),
    ("--nodes 2 --mem 64G --time 1:30:00", 32, 5400),
    ("-p gpu -N 2 -c 8 --gres gpu:2", 80, DAY),
])
def test_what_will_this_job_cost(program, words, rate, seconds):
    result = program("forecast", "--json", "--from", "-", *words.split(), stdin=SLURM_CONF)
    bill = json.loads(result.stdout)["job"]
    assert (bill["billing_rate"], bill["total"]) == (rate, rate * seconds)


def test_a_reset_clears_what_came_before_it(program, tmp_path):
    conf = tmp_path / "slurm.conf"
    conf.write_text("PriorityDecayHalfLife=0\nPriorityUsageResetPeriod=WEEKLY\n")
    report = json.loads(program(
        "forecast", "--json", "--from", SAVED / "fair_tree.txt", "--config", conf, "-u", "picard"
    ).stdout)
    usage = course(report, "stop", "usage")
    assert set(usage) == {38237843, 0} and usage[14] == 0
    assert any("clears all usage" in sentence for sentence in report["assumptions"])


def without_other_users(name):
    """What plain `sshare` shows to kirk."""
    rows = (SAVED / f"{name}.txt").read_text().splitlines(keepends=True)
    return "".join(row for row in rows if row.split("|")[1] in ("", "User", "kirk"))


@pytest.mark.parametrize("saved, figures, hidden", [
    ("fair_tree", ["level_fs", "account_level_fs"], "fair_share"),
    ("classic", ["fair_share"], "rank"),
])
def test_part_of_the_tree_gives_what_it_can(program, saved, figures, hidden):
    whole = forecast(program, "-u", "kirk", saved=saved)
    part = json.loads(program("forecast", "--json", "-u", "kirk", "--half-life", "14-0", "--from",
                              "-", stdin=without_other_users(saved)).stdout)
    for figure in figures:
        assert course(part, "stop", figure) == pytest.approx(course(whole, "stop", figure))
    assert set(course(part, "stop", hidden)) == {None}
    assert any("lacks some associations" in note for note in part["notes"])


def test_the_report_has_a_chart_a_table_and_its_assumptions(program):
    text = program("forecast", "--from", SAVED / "fair_tree.txt", "-u", "ana", "-c", 64).stdout
    assert text.startswith("ana in physics: FairShare 0.769231, rank 10 from the bottom of 13\n")
    assert "is billed 64 a second: 5,529,600 billing-seconds (1,536 billing-hours) in 1 day" in text
    chart = [line[12:] for line in text.splitlines() if line[10:12] == " |"]
    assert len(chart) == 11 and all(any(line[at:at + 1].strip() for line in chart)
                                    for at in range(57))
    assert "\nin 14 days " in text and "does not give the half-life" in text
    assert "ana has 2 associations" in text and "Also: chemistry (FairShare" in text
    assert "\x1b" not in text


@pytest.mark.parametrize("words, status, message", [
    ("-u spok", 1, "did you mean 'spock'?"),
    ("-u ana -A fysics", 1, "did you mean 'physics'?"),
    ("-u ana --gres a:b:c:1", 2, "NAME[:TYPE][:COUNT]"),
    ("--job 7", 1, "no job 7"),
    ("-u ana --days 0", 2, "from 1 second to"),
    ("-u ana --days 1e9", 2, "from 1 second to"),
    ("-u ana --time soon", 2, "not 'soon'"),
    ("-u ana --mem lots", 2, "--mem"),
    ("-u ana --others sleep", 2, "average, running or stop"),
    ("-u ana --shares 2147483647", 2, "at most"),
])
def test_a_bad_question_gets_its_cure(program, words, status, message):
    result = program("forecast", "--from", SAVED / "fair_tree.txt", *words.split(), check=False)
    assert result.returncode == status and message in result.stderr
