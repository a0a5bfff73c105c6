# SPDX-License-Identifier: GPL-2.0-or-later
"""`fairway lint` as a command: switches, JSON, and which files go together."""

import json

import pytest

from site_samples import DUMP, slurm_conf, write_site

TWO_MISTAKES = slurm_conf(PriorityMaxAge=7, FairShareDampeningFactor=5)


def rules_in(program, *arguments, **options):
    report = json.loads(program("lint", "--json", *arguments, check=False, **options).stdout)
    return [finding["rule"] for finding in report["findings"]]


def test_json(program):
    done = program("lint", "--json", "--from", "-", stdin=TWO_MISTAKES, check=False)
    report = json.loads(done.stdout)
    assert (report["schema"], done.returncode) == (1, 1)
    assert report["findings"][0] == {
        "file": "standard input", "line": 7, "severity": "warning", "rule": "minutes-not-days",
        "message": "PriorityMaxAge=7 is 7 minutes, not 7 days; write 7-0",
    }
    assert "sacctmgr dump" in report["unseen"][0]


def test_rules_are_switched_off_by_option(program):
    assert rules_in(program, "-", "--disable=minutes-not-days", stdin=TWO_MISTAKES) == [
        "dampening-unused"]
    both = "minutes-not-days,dampening-unused"
    assert program("lint", "--disable", both, "-", stdin=TWO_MISTAKES).stdout == ""


@pytest.mark.parametrize("name, words", [("free-gpu", "'free-gpus'?"), ("syntax", "cannot")])
def test_a_rule_that_cannot_be_switched_off(program, name, words):
    done = program("lint", "-", "--disable", name, stdin=TWO_MISTAKES, check=False)
    assert done.returncode == 2 and words in done.stderr


def test_a_comment_switches_a_rule_off_for_its_line_or_everywhere(program):
    comment = "# fairway-lint: disable=partition-priority"
    lines = f"PartitionName=a Priority=0 {comment}\nPartitionName=b Priority=0"
    assert rules_in(program, "-", stdin=slurm_conf(lines)) == ["partition-priority"]
    assert rules_in(program, "-", stdin=slurm_conf(f"{lines}\n{comment}")) == []


def test_a_finding_names_the_included_file(program, tmp_path):
    (tmp_path / "orion.conf").write_text("\nPriorityMaxAge=7\n")
    write_site(tmp_path, slurm_conf("Include %c.conf", PriorityMaxAge=None))
    done = program("lint", "slurm.conf", cwd=tmp_path, check=False)
    assert done.stdout.startswith("orion.conf:2: warning: ")


def test_part_of_a_file_is_not_blamed_for_the_rest(program):
    part = "PriorityWeightFairshare=1000\nPriorityWeightAge=1000\nPriorityWeightTRES=GRES/gpu=5\n"
    assert rules_in(program, "-", stdin=part) == []
    assert "needs-slurmdbd" in rules_in(program, "-", stdin="ClusterName=orion\n" + part)


def test_a_snapshot_gives_the_accounts_for_a_new_slurm_conf(program, tmp_path):
    dump = DUMP.replace("Fairshare=0", "Fairshare=1")
    snapshot = program("snapshot", "--from", "-", stdin=dump).stdout
    files = write_site(tmp_path, slurm_conf(PriorityMaxAge=7))
    assert sorted(rules_in(program, *files, "-", stdin=snapshot)) == [
        "minutes-not-days", "root-shares"]


def test_a_snapshot_shows_the_type_of_gpu_that_is_free(program):
    conf = slurm_conf("NodeName=h1 Gres=gpu:h100:4,gpu:k80:2\n"
                      "PartitionName=mixed Nodes=h1 TRESBillingWeights=CPU=1,GRES/gpu:h100=8",
                      AccountingStorageTRES="gres/gpu,gres/gpu:h100")
    snapshot = program("snapshot", "--from", "-", stdin=conf).stdout
    done = program("lint", "-", stdin=snapshot, check=False)
    assert "2 GPUs of partition 'mixed' with type 'k80' are free" in done.stdout


def test_saved_sshare_output(program):
    shares = ("Account|User|RawShares|RawUsage\nroot|||9\n root|root|1|0\n"
              " physics||60|9\n  physics|ana|1|9\n biology||40|0\n  biology|cat|1|0\n")
    assert rules_in(program, "-", stdin=shares) == ["root-shares"]


def test_it_says_what_a_partial_file_hides(program):
    shares = "Account|User|RawShares|RawUsage\nphysics|ana|1|9\n"
    assert "only part of the tree" in program("lint", "-", stdin=shares).stderr


def test_one_mistake_does_not_bury_the_others(program, tmp_path):
    dump = DUMP + "".join(f"Account - 'a{n}':GrpTRESMins=cpu=5\n" for n in range(50))
    files = write_site(tmp_path, slurm_conf(), dump)
    done = program("lint", *files, check=False)
    assert len(done.stdout.splitlines()) == 20 and "30 more of [budget-refills]" in done.stderr
    assert len(rules_in(program, *files)) == 50


def test_names_cannot_drive_the_terminal(program):
    done = program("lint", "-", stdin=DUMP + "User - 'd\x1b[2J':Fairshare=parent\n", check=False)
    assert "d\\x1b[2J" in done.stdout and "\x1b" not in done.stdout


@pytest.mark.parametrize("text, words", [
    ("", "is empty"), ("Dear all,\n", "of no known kind"), ("\x1f\x8b\x00\x00", "not UTF-8 text"),
])
def test_the_wrong_file_is_no_sound_file(program, text, words):
    done = program("lint", "-", stdin=text, check=False)
    assert done.returncode == 1 and words in done.stderr


def test_two_files_of_one_kind(program, tmp_path):
    files = write_site(tmp_path, slurm_conf())
    done = program("lint", *files, "-", stdin=slurm_conf(), check=False)
    assert done.returncode == 2 and "one at a time" in done.stderr
