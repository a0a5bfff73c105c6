# SPDX-License-Identifier: GPL-2.0-or-later
"""`fairway import htcondor`. What a macro expands to is as condor_config_val 25.7.2 gives it."""

import json
import shutil
from pathlib import Path

import pytest

SITE = Path(__file__).parent / "htcondor"
ONE_CLUSTER = ' cluster="$cluster"'


class Imported:
    def __init__(self, report, folder):
        self.report = report
        self.warnings = {warning["id"] for warning in report["warnings"]}
        self.policy, self.slurm, script = (
            [line for line in (folder / name).read_text().splitlines() if line[:1] not in "#"]
            for name in ("fairway.conf", "slurm.conf.inc", "accounts.sh")
        )
        commands = [line[len("apply "):] for line in script if line.startswith("apply ")]
        assert all(ONE_CLUSTER in line.split(" set ")[0] for line in commands)
        self.accounts = [line.replace(ONE_CLUSTER, "") for line in commands]

    def fates(self, name):
        return [setting["fate"] for setting in self.report["settings"] if setting["name"] == name]


@pytest.fixture
def run(program, tmp_path):
    def run(source, *options, **more):
        if isinstance(source, str):
            (tmp_path / "condor_config").write_text(source)
            source = tmp_path / "condor_config"
        return program("import", "htcondor", source, "--out", tmp_path / "out", "--force", "--json",
                       *options, **more)

    return run


@pytest.fixture
def imported(run, tmp_path):
    return lambda *words, **more: Imported(json.loads(run(*words, **more).stdout), tmp_path / "out")


def whole_site(imported, folder=SITE):
    return imported(folder / "condor_config", "--userprio", folder / "userprio.txt", "--cpus", 24)


def test_a_site_becomes_three_files(imported):
    site = whole_site(imported)
    assert site.policy[:-4] == [
        "Version=1",
        "DefaultFactor=100",
        "Oversubscription=no",
        "Group=DEFAULT AcceptSurplus=yes",
        "Group=group_ATLAS DynamicQuota=0.5 Factor=10",
        "Group=group_ATLAS.pilot DynamicQuota=0.25 AcceptSurplus=no",
        "Group=group_ATLAS.prod DynamicQuota=0.75",
        "Group=group_CMS DynamicQuota=0.25",
    ]
    assert site.policy[-4] == "Group=group_OPS Quota=4 AcceptSurplus=no"
    assert site.policy[-3].startswith(
        "GroupSortExpr=\"ifThenElse(AccountingGroup =?= 'group_OPS', -10, "
        "ifThenElse(undefined =?= 8, -1, (AccountingGroup =?= '<none>' ?"
    )
    assert site.policy[-2:] == [
        "User=bo.li Account=group_cms Factor=10000 Ceiling=3", "User=cy Account=root Floor=2",
    ]
    assert site.slurm == [
        "PriorityType=priority/fairway",
        "PriorityParameters=policy=htcondor,calc_period=60",
        "PriorityDecayHalfLife=7-00:00:00",
        "AccountingStorageEnforce=associations,limits",
    ]
    assert site.accounts == [
        "add account name=group_atlas parent=root",
        "add account name=group_atlas.pilot parent=group_atlas",
        "add account name=group_atlas.prod parent=group_atlas",
        "add account name=group_cms parent=root",
        "add account name=group_ops parent=root",
        # A quarter of half of the 20 that the static quota leaves.
        "modify account where name=group_atlas.pilot set GrpTRES=cpu=2",
        "modify account where name=group_ops set GrpTRES=cpu=4",
        "add user name=ana account=group_atlas.prod",
        "add user name=bo.li account=group_cms",
        "modify user where name=bo.li account=group_cms set GrpTRES=cpu=3",
        "add user name=cy account=root",
        "add user name=dee account=group_ops",
    ]


def test_every_setting_gets_a_fate(imported):
    site = whole_site(imported)
    assert all(setting["note"] for setting in site.report["settings"])
    for name, fates in {
        "GROUP_NAMES": ["mapped", "mapped"],
        "BIG_SHARE": ["mapped"],
        "SLOT_WEIGHT": ["mapped"],
        "GROUP_QUOTA_group_OPS": ["no_effect", "mapped"],
        "GROUP_QUOTA_DYNAMIC_group_OPS": ["no_effect"],
        "GROUP_QUOTA_DYNAMIC_group_ALICE": ["no_effect"],
        "PRIORITY_HALFLIFE": ["no_effect", "no_effect"],
        "GROUP_PRIO_FACTOR_group_ATLAS": ["approximated"],
        "MATLAB_LIMIT": ["approximated"],
        "PREEMPTION_REQUIREMENTS": ["not_mappable"],
        "CONDOR_HOST": ["not_mappable"],
        "nice-user.cy@example.org": ["not_mappable"],
    }.items():
        assert site.fates(name) == fates, name
    assert site.warnings == {
        "factor-not-inherited", "factor-orders-no-groups", "file-moved", "group-without-parent",
        "sort-attribute-undefined", "template-not-read",
    }


@pytest.mark.parametrize("resave", [
    lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    lambda text: text.replace(" = ", "\t=\N{NO-BREAK SPACE}").replace("\n", " \n").encode(),
], ids=["notepad", "pasted"])
def test_files_saved_otherwise_give_the_same(imported, tmp_path, resave):
    clean = whole_site(imported)
    copy = shutil.copytree(SITE, tmp_path / "copy")
    for path in filter(Path.is_file, copy.rglob("*")):
        path.write_bytes(resave(path.read_text()))
    other = whole_site(imported, copy)
    for part in ("policy", "slurm", "accounts"):
        assert getattr(other, part) == getattr(clean, part)


@pytest.mark.parametrize("text, factor", [
    ("F = 5\nf = 6", 6),
    ("F = 2 * $(HOUR) + $(minute)", 7260),
    ("F = $(NEGOTIATOR_INTERVAL) + $(VANILLA) + $(MaxVacateTime)", 665),
    ("MINUTE = 7\nF = $(MINUTE)", 7),
    ("if $(IsSchedd)\nF = 2\nelif defined HOSTNAME\nF = 3\nendif", 3),
    ("NEGOTIATOR_ARGS = -local-name CM\nF = 5\nCM.F = $(F)1\ncm.F = $(CM.F)2\nX.F = 3", 512),
    ("NEGOTIATOR.F = 5\nF = 6\nSCHEDD.F = 7", 5),
    ("F = 5\nNEGOTIATOR.F = $(F)0", 50),
    ("F = $(F:7)1\nF = 2$(f)", 271),
    ("F = $(K_$(L))\nL = x\nK_x = 8", 8),
    ("P =\nF = $(P:$(Q))\nQ = 9", 9),
    ("N = 7/2.0\nF = $INT(N)$REAL(N)", 33.5),
    ("F = 1\\\n   2", 12),
    ("F = 4 \\\n\nG = 1", 4),
    ("# a comment \\\nF = 3", 3),
    ("F : 11\n[section]", 11),
    ("F @=x\n 2 *\n # note\n 3\n@x", 6),
    ("P =\nif defined P\nF = 2\nelif ! defined Q\nF = 3\nelse\nF = 4\nendif", 3),
    ("F = 2\nif false\n if true\n F = 3\n else\n F = 4\n endif\nendif", 2),
    ("if version < 8.1.6\nF = 2\nelif $(UNSET)\nF = 3\nelse\nF = 4\nendif", 4),
])
def test_syntax(imported, text, factor):
    assert imported(f"DEFAULT_PRIO_FACTOR = $(F)\n{text}\n").policy[1] == f"DefaultFactor={factor}"


def test_files_are_read_in_htcondors_order(imported, tmp_path):
    (tmp_path / "d").mkdir()
    for name, digit in {"part": 2, "d/a": 4, "d/b": 5, "d/b~": 0, "d/.c": 0, "local": 6}.items():
        (tmp_path / name).write_text(f"F = $(F){digit}\n")
    result = imported(
        "DEFAULT_PRIO_FACTOR = $(F)\nLOCAL_CONFIG_FILE = $(CONFIG_ROOT)/local\nF = 1\n"
        f"LOCAL_CONFIG_DIR = {tmp_path}/d\ninclude : part\ninclude ifexist : none\nF = $(F)3\n"
    )
    assert (result.policy[1], result.warnings) == ("DefaultFactor=123456", set())


@pytest.mark.parametrize("heading", [
    "# condor_config_val $CondorVersion: 25.7.2 $", "# Configuration from machine: cm",
])
def test_the_output_of_condor_config_val_has_the_local_files_in_it(imported, tmp_path, heading):
    (tmp_path / "local").write_text("DEFAULT_PRIO_FACTOR = 2 * $(DEFAULT_PRIO_FACTOR)\n")
    dump = f"{heading}\nLOCAL_CONFIG_FILE = local\nDEFAULT_PRIO_FACTOR = 2 * 1000\n"
    assert imported(dump).policy[1] == "DefaultFactor=2000"


def test_a_folder_and_standard_input(imported):
    assert "Group=group_OPS Quota=4 AcceptSurplus=no" in imported(SITE / "config.d").policy
    assert imported(Path("-"), stdin="GROUP_NAMES = a").policy[1:] == ["Group=a"]


def test_nothing_is_run_and_no_name_becomes_a_command(imported, tmp_path):
    touch = f"touch {tmp_path}/ran"
    result = imported(
        f"include command : {touch}\ninclude : {touch} |\nLOCAL_CONFIG_FILE = {touch} |\n"
        "GROUP_NAMES = a, b;id, `id`, c'd, -x, root\nGROUP_ACCEPT_SURPLUS = true\n"
    )
    assert not (tmp_path / "ran").exists()
    assert result.warnings == {"program-not-run", "group-name-unusable"}
    assert result.accounts == ["add account name=a parent=root"]


@pytest.mark.parametrize("text, warning, groups", [
    ("GROUP_NAMES = a, \\\n# c\n b", "comment-in-value", ["a", "b"]),
    ("GROUP_NAMES = a, \\\n# b\nX = 1", "comment-in-value", ["a"]),
    ("GROUP_NAMES = a # was: b\nGROUP_QUOTA_b = 1", "comment-after-value", ["a", "b"]),
    ("GROUP_NAMES = a $(MORE)", "macro-undefined", ["a"]),
    ("GROUP_NAMES = a\ninclude : absent", "file-missing", ["a"]),
    ("GROUP_NAMES = a", "group-never-runs", ["a"]),
    ("GROUP_NAMES = a\nGROUP_QUOTA_DYNAMIC_a = 1", "pool-size-unknown", ["a"]),
    ("GROUP_NAMES = a.b a\nGROUP_QUOTA_a = 5", "oversubscription", ["a", "a.b"]),
    ("GROUP_NAMES = a\nGROUP_SORT_EXPR = random()", "sort-expression-unusable", ["a"]),
    ("GROUP_NAMES = a\nGROUP_SORT_EXPR = 1\nGROUP_AUTOREGROUP = 1", "regroup-ignores-sort",
     ["DEFAULT", "a"]),
])
def test_warnings(imported, text, warning, groups):
    result = imported(text)
    assert warning in result.warnings
    assert [line.split()[0][6:] for line in result.policy if line.startswith("Group=")] == groups


@pytest.mark.parametrize("daemon", [
    "GPUS = $(NEGOTIATOR)\nDAEMON_LIST = $(DAEMON_LIST) GPUS",
    'TWO = /usr/sbin/condor_negotiator\nTWO_ARGS = "-f -local-name gpus"',
    "",
], ids=["by the daemon's name", "by its local name", "by its settings alone"])
def test_a_second_negotiator_is_named_and_not_imported(imported, daemon):
    result = imported(
        "GROUP_NAMES = a\nGROUP_QUOTA_a = 5\nGPUS.GROUP_NAMES = a, ml, ml.x\n"
        "GPUS.GROUP_QUOTA_a = 1\nGROUP_QUOTA_ml.x = 3\nGPUS.PRIORITY_HALFLIFE = 60\n"
        f"GROUP_QUOTA_gone = 1\nSCHEDD.GROUP_NAMES = b\n{daemon}\n"
    )
    assert result.policy[1:] == ["Group=a Quota=5"]
    (warning,) = result.report["warnings"]
    assert warning["id"] == "second-negotiator" and warning["text"].startswith("gpus ")
    notes = {each["line"]: (each["fate"], each["note"]) for each in result.report["settings"]}
    for line in (3, 4, 5, 6):
        assert notes[line][0] == "not_mappable" and "second negotiator" in notes[line][1]
    assert notes[7][0] == notes[8][0] == "no_effect"


def test_a_part_of_the_files_does_not_show_that_a_quota_did_nothing(imported):
    assert imported("GROUP_QUOTA_a = 5").fates("GROUP_QUOTA_a") == ["not_mappable"]


def test_no_limit_stands_in_the_way_of_autoregroup(imported):
    result = imported("GROUP_NAMES = a a.x b\nGROUP_QUOTA_a = 5\nGROUP_QUOTA_b = 6\n"
                      "GROUP_AUTOREGROUP_a.x = true")
    assert result.accounts[3:] == ["modify account where name=b set GrpTRES=cpu=6"]


def test_userprio_with_an_ad_for_each_submitter(imported, tmp_path):
    ads = tmp_path / "ads"
    ads.write_text('$ condor_userprio -modular -l\nName = "ana@x"\nPriorityFactor = 5.0\n\n'
                   'Floor = 2\nName = "bo@x"\n\nName = "ana@y"\n')
    result = imported("", "--userprio", ads)
    assert result.policy[1:] == ["User=ana Account=root Factor=5", "User=bo Account=root Floor=2"]
    assert result.fates("ana@y") == ["not_mappable"]


DOUBLINGS = "".join(f"M{at} = $(M{at + 1})$(M{at + 1})\n" for at in range(40)) + "M40 = "


@pytest.mark.parametrize("text, line, message", [
    ("GROUP_NAMES = a,\n  b", 2, "end the line before with \\"),
    ("GROUP_NAMES = a\nGROUP_QUOTA_a = 5 # five", 2, "give the comment its own line"),
    ("GROUP_NAMES = a\nGROUP_QUOTA_DYNAMIC_a = 25", 2, "give a number from 0 to 1, not '25'"),
    ("GROUP_NAMES = a\nGROUP_QUOTA_a = TOTAL / 2", 2, "give a number"),
    ("GROUP_NAMES = a\nGROUP_ACCEPT_SURPLUS = maybe", 2, "True or False"),
    ("\nX @=end\n1", 2, "add the line '@end'"),
    ("\nif true", 2, "add endif"),
    ("PRIORITY_HALFLIFE = 2 * $(DAY)", 1, "the macro 'DAY' is not set"),
    ("GROUP_NAMES = a\nGROUP_QUOTA_a = $(DETECTED_CPUS)", 2, "depends on the negotiator's host"),
    ("GROUP_NAMES = a\nGROUP_QUOTA_a = $(N)\nN = $(NUM_CPUS:8) + 4", 2, "'NUM_CPUS' depends on"),
    ("endif", 1, "belongs to no if"),
    ("if sunny\nendif", 1, "give defined NAME"),
    ("error : set a password", 1, "HTCondor stops here"),
    ("PRIORITY_HALFLIFE = $RANDOM_CHOICE(1,2)", 1, "condor_config_val"),
    ("GROUP_NAMES = $(A)\nA = $(B)\nB = $(A)", 1, "loop"),
    ("include : condor_config", 1, "loop"),
    ("GROUP_NAMES = $(M0)\n" + DOUBLINGS + 100 * "x", 1, "more than 4 MiB"),
    ("GROUP_NAMES = " + " ".join(f"g{at}" for at in range(10001)), 1, "more than 10000 groups"),
], ids=lambda value: str(value)[:24])
def test_bad_input_is_refused_with_line_and_cure(run, tmp_path, text, line, message):
    result = run(text, check=False)
    assert result.returncode == 1
    assert f"condor_config:{line}: " in result.stderr and message in result.stderr
    assert not (tmp_path / "out").exists()


def test_an_empty_file_is_refused(run):
    assert "has no settings" in run("# to do\n", check=False).stderr


def test_the_table_of_userprio_is_refused_with_the_right_command(run, tmp_path):
    (tmp_path / "table").write_text("User Name   Effective Priority\nana@x   500.00\n")
    assert "-allusers -long" in run("", "--userprio", tmp_path / "table", check=False).stderr
