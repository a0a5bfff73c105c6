# SPDX-License-Identifier: GPL-2.0-or-later
"""`fairway import maui` on files."""

import json
import os
from pathlib import Path

import pytest

import harness

SAMPLES = Path(__file__).with_name("maui")
QUEUES = (SAMPLES / "queues.cfg").read_text()
CAMPUS = (SAMPLES / "campus.cfg").read_text()


class Imported:
    def __init__(self, report, folder):
        self.settings = report["settings"]
        self.warnings = report["warnings"]
        self.folder = folder

    def lines(self, name="fairway.conf"):
        text = (self.folder / name).read_text()
        return [line for line in text.splitlines() if line and not line.startswith("#")]

    def setting(self, name):
        """The last of that name."""
        return [each for each in self.settings if each["name"] == name][-1]

    def fate(self, name):
        return self.setting(name)["fate"]

    def warned(self, rule):
        return {each["line"]: each["text"] for each in self.warnings if each["id"] == rule}


@pytest.fixture
def imported(program, tmp_path):
    def run(text, *options):
        source, out = tmp_path / "maui.cfg", tmp_path / "out"
        source.write_bytes(text if isinstance(text, bytes) else text.encode())
        result = program("import", "maui", source, "--out", out, "--force", "--json", *options)
        return Imported(json.loads(result.stdout), out)

    return run


@pytest.fixture
def refusal(program, tmp_path):
    def run(text, *options):
        (tmp_path / "maui.cfg").write_text(text)
        out = tmp_path / "refused"
        result = program("import", "maui", "maui.cfg", "-o", out, *options, cwd=tmp_path,
                         check=False)
        assert (result.returncode, result.stdout, out.exists()) == (1, "", False)
        return result.stderr

    return run


def test_each_cause_of_the_queues_trouble_is_named(imported):
    result = imported(QUEUES)
    assert "ClassWeight is 0" in result.warned("class-weight-missing")[10]
    assert result.fate("CLASSCFG[queue3] PRIORITY") == "no_effect"
    assert "defaultqueue adds up to -998" in result.warned("floor-hides-priority")[15]
    overtaking = result.warned("wait-overtakes")[0]
    assert "queue3 after 2000 minutes" in overtaking and "queue1 after 1000 minutes" in overtaking
    flags = result.warned("flags-ignored")
    assert "QFLAGS=" in flags[2] and "'IGNMAXJOB' is no flag" in flags[1]
    assert "defaultqueue has no HOSTLIST" in result.warned("class-takes-all-nodes")[15]
    assert "CLASSCFG[queue1] lacks HOSTLIST=" in result.warned("wrapped-line")[11]
    assert set(result.warned("wrapped-line")) == {11, 13}
    assert "TargetXFactorWeight is 0" in result.setting("QOSCFG[hi] XFTARGET")["note"]
    assert "QOS fast" in result.warned("qos-unreachable")[3]


def test_rejoining_and_a_class_weight_only_delay_the_overtaking(imported):
    result = imported(QUEUES + "CLASSWEIGHT 1\n", "--rejoin")
    assert "Class=queue1 Priority=1000 QDef=hi" in result.lines()
    assert "PartitionName=queue2 Nodes=node01,node02 DenyQos=low" in result.lines("slurm.conf.inc")
    assert "after 2999 minutes" in result.warned("wait-overtakes")[0]
    assert not result.warned("wrapped-line") and not result.warned("class-weight-missing")
    capped = imported(QUEUES + "CLASSWEIGHT 1\nQUEUETIMECAP 2000\n", "--rejoin")
    assert not capped.warned("wait-overtakes")


def test_every_setting_is_listed_with_a_reason(imported):
    result = imported(CAMPUS)
    lines = CAMPUS.splitlines()
    written = {at + 1 for at, line in enumerate(lines) if line and not line.startswith("#")}
    assert {each["line"] for each in result.settings} == written
    assert all(each["note"] for each in result.settings)
    assert "no_effect" not in {each["fate"] for each in result.settings}


@pytest.mark.parametrize("line, written, fate", [
    ("USERWEIGHT 010", "UserWeight=8", "mapped"),
    ("USERWEIGHT=0x10", "UserWeight=16", "mapped"),
    ("USERWEIGHT[0] = 1.9 # comment", "UserWeight=1", "mapped"),
    ("USERWEIGHT \\\n\n  -7", "UserWeight=-7", "mapped"),
    ("PROCWEIGHT -1", "ProcWeight=-1", "approximated"),
    ("CREDWEIGHT 30%", "CredWeight=10", "approximated"),
    ("DIRECTSPECWEIGHT 3", "CredWeight=3", "mapped"),
    ("SERVICETARGETWEIGHT 3", "ServiceWeight=3", "mapped"),
    ("SERVICEWCAP 50", "ServiceCap=50", "mapped"),
    ("FSINTERVAL 86400", "FSInterval=1-00:00:00", "mapped"),
    ("FSINTERVAL 12:30", "FSInterval=12:30:00", "mapped"),
    ("XFMINWCLIMIT 1:02:03:04", "XFMinWCLimit=1-02:03:04", "mapped"),
    ("FSDEPTH 30", "FSDepth=24", "mapped"),
    ("FSPOLICY DEDICATEDPES%", "FSRelative=yes", "mapped"),
    ("FSPOLICY UTILIZEDPS", "FSPolicy=DedicatedPS", "not_mappable"),
    ("REJECTNEGPRIOJOBS TRUE", "EnableNegJobPriority=yes", "not_mappable"),
    ("JOBPRIOACCRUALPOLICY ALWAYS", "WaitFrom=eligible", "approximated"),
    ("USERCFG[ Ana ] FSTARGET=10.0-", "User=ana FSTarget=10-", "mapped"),
    ("USERCFG[ana] FSTARGET=5^", "User=ana FSTarget=none", "not_mappable"),
    ("USERCFG[ana] QLIST=a:b,1-2&", "User=ana QList=a,b,1,2&", "approximated"),
    ("GROUPCFG[Staff] CLASSWEIGHT=4", "Group=Staff ClassWeight=4", "mapped"),
    ("QOSCFG[DEFAULT] QTTARGET=4:00:00", "QOS=DEFAULT QTTarget=04:00:00", "approximated"),
    ("QOSXFWEIGHT[DEFAULT] 5", "QOS=DEFAULT XFWeight=5", "mapped"),
    ("SYSCFG QLIST=normal", "UnrequestedQOS=maui_default", "mapped"),
])
def test_values_are_read_as_maui_reads_them(imported, line, written, fate):
    others = "FSPOLICY ON\nFSUSERWEIGHT 1\nTARGETQUEUETIMEWEIGHT 1\n"
    result = imported(others + line)
    assert written in result.lines()
    assert result.settings[3]["fate"] == fate


@pytest.mark.parametrize("line, reason", [
    ("queuetimeweight 5", "capitals only: QUEUETIMEWEIGHT"),
    ("QUEUETIMEWIEGHT 5", "did you mean 'QUEUETIMEWEIGHT'"),
    ("SERVWEIGHT 5", "it reads SERVICEWEIGHT"),
    ("RESOURCEWEIGHT 5", "it reads RESWEIGHT"),
    ("USAGEWEIGHT 5", "always 0"),
    ("PROCWEIGHT many", "not a whole number"),
    ("PROCWEIGHT", "no value"),
    ("  PROCWEIGHT 5", "indented"),
    ("FSPOLICY PSDEDICATED", "Maui reads DEDICATEDPS"),
    ("FSINTERVAL 1-12:00:00", "not a time"),
    ("USERCFG[ana] priority=5", "capitals only: PRIORITY"),
    ("USERCFG[ana] PRIORITY = 5", "no space"),
    ("USERCFG[ana] PRIORITY= 5", "no space"),
    ("USERCFG [ana] PRIORITY=5", "brackets"),
    ("USERCFG[ana] XFTARGET=5", "does not know"),
    ("CLASSCFG[batch] FLAGS=PREEMPTEE", "JOBFLAGS="),
])
def test_what_did_nothing_in_maui_is_named(imported, line, reason):
    result = imported(f"USERWEIGHT 1\n{line}\n")
    assert [each["fate"] for each in result.settings] == ["mapped", "no_effect"]
    assert reason in result.settings[1]["note"]
    assert result.lines() == ["Version=1", "UserWeight=1"]


IN_LONG = 'apply modify user where name=ana partition=long cluster="$cluster" set '


@pytest.mark.parametrize("text, command", [
    ("CLASSCFG[long] MAXPROC[USER]=8,16", "modify_qos class_long MaxTRESPerUser=cpu=16"),
    ("USERCFG[DEFAULT] MAXNODE[CLASS:long]=2", "modify_qos class_long MaxTRESPerUser=node=2"),
    ("CLASSCFG[long] PRIORITY=1\nCLASSCFG[DEFAULT] MAXJOB[ACCT]=3",
     "modify_qos class_long MaxJobsPerAccount=3"),
    ("USERCFG[DEFAULT] QLIST=hi MAXJOB[QOS:hi]=3", "modify_qos hi MaxJobsPerUser=3"),
    ("CLASSCFG[long] MAXPROC[USER:Ana]=5", IN_LONG + "GrpTRES=cpu=5"),
    ("USERCFG[Ana] MAXPS[CLASS:long]=600", IN_LONG + "GrpTRESRunMins=cpu=10"),
    ("CLASSCFG[long] MAXMEM=9\nUSERCFG[ana] MAXJOB[CLASS]=2", IN_LONG + "GrpJobs=2"),
    ("USERCFG[DEFAULT] MAXPROC=4\nCLASSCFG[long] MAXPROC[USER:ana]=5", IN_LONG + "GrpTRES=cpu=4"),
])
def test_a_limit_on_a_pair_of_credentials_is_written(imported, text, command):
    result = imported(text)
    assert command in result.lines("accounts.sh")
    pair = next(each for each in result.settings if each["name"].endswith("]"))
    assert pair["fate"] in ("mapped", "approximated")


@pytest.mark.parametrize("text, reason", [
    ("CLASSCFG[long] MAXPROC[GROUP:staff]=5", "Unix groups"),
    ("SYSCFG QLIST=hi\nQOSCFG[hi] MAXPROC[USER:ana]=5", "a QOS of its own"),
    ("CLASSCFG[long] MAXPROC[ACCT:lab]=5", "only a user has an association in a partition"),
    ("CLASSCFG[long] MAXJOB[QOS:hi]=5", "one QOS in one partition"),
    ("CLASSCFG[long] MAXPS[USER]=5", "from Slurm 24.05"),
    ("CLASSCFG[long] MAXPROC[USER]=4 MAXPROC[USER:ana]=5", "limits each user to 4"),
    ("CLASSCFG[long] MAXNODE=9 MAXNODE[USER:ana]=5", "MAXNODE of class long replaces"),
])
def test_a_pair_that_slurm_cannot_limit_is_told_why(imported, text, reason):
    result = imported(text)
    assert result.settings[-1]["fate"] == "not_mappable" and reason in result.settings[-1]["note"]
    assert not any(line.endswith("=5") for line in result.lines("accounts.sh"))


def test_the_last_setting_wins_and_a_credentials_lines_merge(imported):
    result = imported(
        "USERWEIGHT 1\nUSERWEIGHT 2\nUSERWEIGHT x\n"
        "USERCFG[ana] PRIORITY=1 QDEF=hi\nUSERCFG[ana] PRIORITY=5\n"
    )
    assert {"UserWeight=2", "User=ana Priority=5 QDef=hi"} <= set(result.lines())
    assert result.settings[0]["note"].endswith("maui.cfg:2 sets it again")


def test_an_included_file_comes_last(imported, tmp_path):
    (tmp_path / "weights.cfg").write_text("PROCWEIGHT 2")
    result = imported("#INCLUDE weights.cfg\n#INCLUDE lost.cfg\n# INCLUDE x\nPROCWEIGHT 1\n")
    assert "ProcWeight=2" in result.lines()
    assert list(result.warned("include-missing")) == [2]


@pytest.mark.parametrize("save", [
    lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    lambda text: text.replace(" ", "\u00a0"),
    lambda text: text.replace(" ", "\t").rstrip(),
    lambda text: "".join(f"    {line} \n" for line in text.splitlines()),
    lambda text: "$ cat maui.cfg\n" + text,
], ids=["windows", "no-break", "tabs", "indented", "prompt"])
def test_a_file_as_people_save_it_gives_the_same_result(imported, save):
    def files(result):
        return {path.name: path.read_text() for path in result.folder.iterdir()}

    clean = files(imported(CAMPUS))
    assert files(imported(save(CAMPUS))) == clean


def test_history_keeps_the_newest_windows(imported, refusal, tmp_path):
    stats = tmp_path / "stats"
    stats.mkdir()
    assert "no FS.* file" in refusal("FSPOLICY ON", "--history", stats)
    for window in range(30):
        (stats / f"FS.{window * 43200}").write_text(
            "# heading\nuser   Ana  600.500\nacct lab 0.000\nclass default 7\nsched NONE 1000.000\n"
        )
    result = imported("FSPOLICY ON", "--history", stats)
    assert sum("Total=1000" in line for line in result.lines()) == 24
    assert result.lines()[-2:] == [
        "Window=1252800 User=ana Usage=600.5", "Window=1252800 Class=default_class Usage=7",
    ]
    (stats / "FS.1252800").write_text("user ana\n")
    assert "FS.1252800:1: expected" in refusal("FSPOLICY ON", "--history", stats)


def test_names_never_become_commands(program, imported, tmp_path):
    odd = ["$(touch${IFS}made)", "`touch made`", "a;touch made", "a,root", "o'x", "-i", "\x1b[2J"]
    result = imported("".join(f"USERCFG[{name}] MAXJOB=1\n" for name in odd) + "".join(
        f"USERCFG[ana] ADEF={name} QDEF={name}\n" for name in odd[:2]
    ) + "CLASSCFG[c] HOSTLIST=$(x)\nACCOUNTCFG[Lab] MAXJOB=2\nACCOUNTCFG[lab] MAXJOB=3\n")
    assert {each["fate"] for each in result.settings[:len(odd)]} == {"not_mappable"}
    assert "rename one" in result.setting("ACCOUNTCFG[lab] MAXJOB")["note"]
    assert "$(" not in "".join(result.lines("slurm.conf.inc"))

    recorder = tmp_path / "sacctmgr"
    recorder.write_text(
        '#!/bin/sh\nif [ "$1" = -i ]; then echo "$*" >> calls; else echo c; fi\n'
    )
    recorder.chmod(0o755)
    env = {"PATH": f"{tmp_path}:{os.defpath}"}
    shown = program("import", "maui", "maui.cfg", "-o", "out", env=env, cwd=tmp_path).stdout
    assert "\x1b" not in shown and not (tmp_path / "calls").exists()
    harness.run(result.folder / "accounts.sh", "c", env=env, cwd=tmp_path)
    assert (tmp_path / "calls").read_text().splitlines() == [
        "-i add account name=lab cluster=c", "-i add account name=users cluster=c",
        "-i add user name=ana account=users cluster=c",
        "-i modify account where name=lab cluster=c set GrpJobs=2",
    ]
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize("text, message", [
    ("", "maui.cfg: no line sets a parameter of Maui's"),
    ("ClusterName=test\n", "name a maui.cfg"),
    ("USERWEIGHT 1\nUSERCFG[ana PRIORITY=1\n", "maui.cfg:2: a [ needs its ]"),
    ("USERWEIGHT 1\n#INCLUDE ./maui.cfg\n", "maui.cfg:2: maui.cfg has been read already"),
    ("#INCLUDE x\n" * 101, "maui.cfg:101: more than the limit of 100"),
    ("USERWEIGHT 1\n" * 250_001, "limit of 500000 words"),
    ("#" * (8 * 2**20 + 1), "limit of 8 MiB"),
    ("".join(f"QOSCFG[q{at}] PRIORITY=1\n" for at in range(256)), ":256: more than the limit"),
], ids=["empty", "other", "bracket", "loop", "includes", "words", "size", "qos"])
def test_bad_input_is_refused_and_nothing_is_written(refusal, text, message):
    assert message in refusal(text)


def test_edited_files_are_not_replaced_without_force(program, tmp_path):
    command = ("import", "maui", "-", "--out", tmp_path)
    assert "Mapped (1)" in program(*command, stdin="PROCWEIGHT 1").stdout
    program(*command, stdin="PROCWEIGHT 1")
    (tmp_path / "accounts.sh").write_text("mine")
    assert "--force" in program(*command, stdin="PROCWEIGHT 2", check=False).stderr
    assert "ProcWeight=1" in (tmp_path / "fairway.conf").read_text()
    assert (tmp_path / "accounts.sh").read_text() == "mine"


def test_wrong_usage(program, tmp_path):
    for words in (["moab", "x"], ["htcondor", "x", "--rejoin"]):
        assert program("import", *words, "-o", tmp_path, check=False).returncode == 2


@pytest.mark.parametrize("name", ["a,b", "", "$(x)"])
def test_the_cluster_is_one_name(program, tmp_path, name):
    result = program("import", "maui", "-", "-o", tmp_path, "--cluster", name, check=False)
    assert result.returncode == 2 and "one cluster" in result.stderr
