# SPDX-License-Identifier: GPL-2.0-or-later
"""Parts and copies of a site's settings: what they lack is unknown, and no finding rests on it."""

import json

import pytest

from site_samples import DUMP, HARDWARE, SETTINGS, slurm_conf

HEADING = "Configuration data as of 2026-05-04T10:00:00\n"
ENDING = "\nSlurmctld(primary) at head is UP\n"
WEIGHTS = ["Age", "Assoc", "FairShare", "JobSize", "Partition", "QOS", "TRES"]
BUDGET = DUMP + "Account - 'grant':GrpTRESMins=cpu=600000\n"


def report(**settings):
    return "".join(f"{key:<23} = {value}\n" for key, value in settings.items())


@pytest.fixture
def lint(program, tmp_path):
    """The findings as (severity, rule), and all that was not seen. The first text is slurm.conf."""
    def run(*texts):
        names = ["slurm.conf", "second"][:len(texts)]
        for name, text in zip(names, texts):
            (tmp_path / name).write_text(text)
        done = json.loads(program("lint", "--json", *names, cwd=tmp_path, check=False).stdout)
        found = [(one["severity"], one["rule"]) for one in done["findings"]]
        return found, " ".join(done["unseen"])

    return run


PARTS = {
    "no age": ["$ scontrol show config | grep Fair\n" + report(PriorityWeightFairShare=5000)],
    "no fair share": [report(PriorityType="priority/multifactor", PriorityWeightAge=5000)],
    "cut short": [HEADING + report(AccountingStorageEnforce="none", ClusterName="orion"), DUMP],
    "named cluster": [report(ClusterName="orion", PriorityWeightFairShare=5000) + ENDING],
    "dots": ["ClusterName=orion\n...\nPriorityWeightFairshare=5000\n"],
    "grep of the file": ["[root@head ~]# grep -E 'Cluster|Fair' slurm.conf\n"
                         "ClusterName=orion\nPriorityWeightFairshare=5000\n[root@head ~]#\n"],
    "no flags": [report(FairShareDampeningFactor=5, PriorityWeightFairShare=5000)],
    "no reset period": [report(PriorityDecayHalfLife="00:00:00", PriorityWeightFairShare=5000)],
    "no half-life": ["PriorityWeightFairshare=5000\nPartitionName=long MaxTime=30-0\n"],
    "no size weight": [report(PriorityFavorSmall="Yes", PriorityType="priority/multifactor")],
    "no QOS weight": ["PriorityType=priority/multifactor\n", "QOS - 'a':Priority=5\n" + DUMP],
    "no partition weight": ["PriorityType=priority/multifactor\n"
                            "PartitionName=a PriorityJobFactor=5\nPartitionName=b\n"],
    "no scheduler": ["PriorityParameters=calc_period=5\n"],
    "no PluginDir": ["PriorityType=priority/multifactor\nPriorityParameters=interleave\n"],
    "no PreemptType": ["PreemptMode=REQUEUE\nPartitionName=a Priority=9 PreemptMode=OFF\n"
                       "PartitionName=b\n"],
    "no policy": ["PriorityType=priority/fairway\n", "Group=physics AcceptSurplus=yes\n"],
    "some partitions": ["PriorityParameters=policy=maui\nPartitionName=a\n",
                        "ClassWeight=1\nClass=b Priority=5\n"],
    "spaces lost": ["AccountingStorageEnforce = none\nPriorityFlags =\n"],
}


@pytest.mark.parametrize("name", PARTS)
def test_a_setting_that_a_part_lacks_is_unknown(lint, name):
    found, unseen = lint(*PARTS[name])
    assert found == [] and "only part" in unseen


def test_a_part_is_checked_for_what_it_has(lint, program):
    assert lint(report(PriorityWeightAge=0, PriorityWeightFairShare=5000))[0] == [
        ("warning", "age-weight-zero")]
    assert lint(report(AccountingStorageType="(null)", PriorityWeightAge=5000))[0] == [
        ("warning", "needs-slurmdbd")]
    assert lint(report(PriorityWeightAge=5000), BUDGET)[0] == [("note", "budget-refills")]
    assert lint(report(PriorityWeightAge=0))[0] == [("note", "age-weight-zero")]
    zeros = {f"PriorityWeight{name}": 0 for name in WEIGHTS} | {"PriorityWeightTRES": "(null)"}
    assert lint(report(**zeros))[0] == [("note", "first-come")]
    assert "only part" in program("lint", "-", stdin=report(PriorityWeightAge=5000)).stderr


@pytest.mark.parametrize("settings, warns", [
    ({"PriorityMaxAge": "00:07:00", "PriorityWeightFairShare": 5000}, True),
    ({"PriorityMaxAge": "00:30:00", "PriorityWeightFairShare": 5000}, True),
    ({"PriorityDecayHalfLife": "00:14:00", "PriorityWeightFairShare": 5000}, True),
    ({"PriorityMaxAge": "00:07:00", "PriorityWeightAge": 5000}, False),
    ({"PriorityMaxAge": "00:30:00", "PriorityDecayHalfLife": "02:00:00",
      "PriorityWeightFairShare": 5000}, False),
])
def test_scontrol_hides_a_bare_number(lint, settings, warns):
    assert lint(report(**settings))[0] == [("warning", "minutes-not-days")] * warns


@pytest.mark.parametrize("above", [
    "# saved on Monday\n", "# from: head, where Age=0\n\n#\n", "Our settings:\n", "```\n",
    "# scontrol show config\n", "ana@login:~$ SLURM_CONF=/x scontrol show config\n",
])
@pytest.mark.parametrize("heading", [HEADING, ""])
def test_what_stands_round_a_report_changes_nothing(lint, above, heading):
    body = report(**SETTINGS | {"PriorityWeightAge": 0, "PriorityFlags": ""})
    plain = lint(heading + body + ENDING)
    assert plain[0] == [("warning", "age-weight-zero")] and "only part" not in plain[1]
    commented = body.replace("\nPriorityType", "\n# the plugin:\nPriorityType")
    assert lint(above + heading + commented + ENDING + "# end\n") == plain
    assert lint("".join(f"> {line}\n" for line in (heading + body + ENDING).split("\n"))) == plain


def test_a_file_shown_with_cat_is_whole(lint):
    text = slurm_conf(PriorityWeightAge=None)
    assert lint(f"ana@login:~$ cat slurm.conf\n{text}ana@login:~$\n") == lint(text)


@pytest.mark.parametrize("named, lies_at", [
    ("/no/such/etc/nodes.conf", "nodes.conf"), ("/no/such/conf.d/nodes.conf", "conf.d/nodes.conf"),
    ("/no/such/%c.conf", "orion.conf"), ("../shared/nodes.conf", "nodes.conf"),
])
def test_an_include_is_found_beside_a_copy(program, tmp_path, named, lies_at):
    (tmp_path / "copy/conf.d").mkdir(parents=True)
    (tmp_path / "copy" / lies_at).write_text(HARDWARE)
    (tmp_path / "copy/slurm.conf").write_text(slurm_conf().replace(HARDWARE, f"Include {named}\n"))
    done = program("lint", "copy/slurm.conf", cwd=tmp_path)
    assert done.stdout == "" and f"copy/{lies_at} was read in its place" in done.stderr
    assert "`batch` (default)" in program("policy", "copy/slurm.conf", cwd=tmp_path).stdout


def test_the_rest_is_checked_without_an_include(lint):
    found, unseen = lint("ClusterName=orion\nInclude /no/such/slurm.conf\nPriorityMaxAge=7\n")
    assert found == [("error", "missing-include"), ("warning", "minutes-not-days")]
    assert "only part" in unseen


@pytest.mark.parametrize("first_line, is_whole", [("", False), ("ClusterName=orion\n", True)])
def test_all_commands_agree_on_what_is_whole(lint, program, tmp_path, first_line, is_whole):
    found, _ = lint(f"{first_line}PriorityType=priority/fairway\nPriorityWeightAge=9\n{HARDWARE}")
    (tmp_path / "jobs.txt").write_text(
        "JobID|User|Account|Partition|Submit|Start|End|NCPUS|Timelimit\n"
        "1|ana|lab|batch|2026-01-05T08:00:00|2026-01-05T08:00:00|2026-01-05T09:00:00|1|02:00:00\n")
    replay = program("simulate", "jobs.txt", "-c", "slurm.conf", cwd=tmp_path)
    page = program("policy", "slurm.conf", cwd=tmp_path).stdout
    assert (("warning", "needs-slurmdbd") in found) == is_whole
    assert ("no weight without" in replay.stdout + replay.stderr) == is_whole
    assert ("Only part" not in page) == is_whole


def test_metrics_has_no_gauge_for_a_setting_that_a_part_lacks(program):
    text = program("metrics", "--from", "-", stdin=report(PriorityWeightAge=5000)).stdout
    assert 'factor="age"} 5000' in text and 'part="settings"} 0' in text
    assert "half_life" not in text and 'factor="qos"' not in text


def test_the_words_of_a_ticket_round_a_report_change_nothing(lint):
    settings = report(PriorityWeightAge=0) + "\nand also\n" + report(PriorityWeightFairShare=5000)
    found, _ = lint(f"Hello,\n\n{settings}\nAny idea?\nThanks,\nAna\n")
    assert found == [("warning", "age-weight-zero")]


@pytest.mark.parametrize("line, refused", [
    ("PartitionName=a TRESBillingWeights=CPU=1.0, Mem=0.125G", True),
    ("PartitionName=a TRESBillingWeights=CPU=1 GRES/gpu=8 Nodes=ALL", True),
    ('PartitionName=a TRESBillingWeights="CPU=1," \\\n Node=2', True),
    ("PriorityWeightTRES=CPU=1000, Mem=2000", True),
    ("PartitionName=a TRESBillingWeights=CPU=1, Nodes=ALL", False),
    ("DefMemPerCPU=4G", True),
    ("MaxMemPerNode=64000MB", True),
    ("MaxMemPerNode=UNLIMITED", False),
])
def test_a_list_that_a_space_cuts_and_a_size_with_a_unit_are_refused(lint, line, refused):
    assert (("error", "bad-value") in lint(f"PriorityWeightQOS=0\n{line}\n")[0]) == refused
