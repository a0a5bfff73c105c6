# SPDX-License-Identifier: GPL-2.0-or-later
"""No output holds a credential. Each planted one has "hunter" in it."""

import json

import pytest

from harness import small_tree
from simulation import ONE_NODE, Simulator, job
from snapshots import Asker, records, snapshot

SECRETS = {
    "AccountingStoragePass": "hunter1",
    "jobcomppass": "hunter2,hunter3",
    "StoragePass": "hunter4",
    "JobCompLoc": "https://elastic:hunter5@es.example.org/slurm?api_key=hunter6",
    "JobCompParams": "sasl.password=hunter7,flush_timeout=5",
    "AuthAltParameters": "jwt_key=hunter8",
    "CliFilterParameters": "login=hunter9",
    "SuspendProgram": "/bin/power -u admin -P hunter10",
    "BurstBufferUrl": "https://hooks.example.org/hunter11",
    "Licenses": "admin:hunter12@flex",
    "SchedulerParameters": "token=hunter13,enable_user_top,url=db://u:hunter,14@h,defer",
    "PriorityParameters": "Password=hunter15,calc_period=7,db=root:hunter16@h",
    "SelectTypeParameters": "CR_Core,client_secret=hunter17",
}
CONF = (
    "ClusterName=here\nPriorityType=priority/multifactor\nPriorityWeightAge=77\n"
    + "".join(f'{key}="{value}"\n' for key, value in SECRETS.items())
    + 'NodeName=n1 CPUs=4 Comment="bmc admin hunter18"\nPartitionName=p Nodes=n1 Default=YES\n'
)
REPORT = "Configuration data as of 2026-01-01T00:00:00\n" + "".join(
    f"{key:24}= {value}\n" for key, value in {"PriorityWeightAge": 77, **SECRETS}.items()
)
#: As the first release wrote it.
OLD_SNAPSHOT = snapshot(
    config=[{"key": key, "value": value} for key, value in SECRETS.items()],
    fairway_conf={"records": records("DbPassword=hunter19")},
    unseen=["fairway.conf:1: DbPassword=hunter19: there is no such key"],
)


def said(result):
    text = result.stdout + result.stderr
    assert text and "hunter" not in text.lower()
    return text


@pytest.mark.parametrize("source", [CONF, REPORT, OLD_SNAPSHOT], ids=["conf", "report", "snapshot"])
@pytest.mark.parametrize("command", [
    "snapshot", "snapshot --anonymise", "lint", "lint --json", "policy", "policy --json", "metrics",
])
def test_no_report_has_one(program, source, command):
    result = Asker(program, source).run(*command.split(), check=False)
    assert result.stdout
    said(result)


def test_a_snapshot_keeps_the_settings_that_reports_read(program, tmp_path):
    (tmp_path / "slurm.conf").write_text(CONF)
    dump = Asker(program, small_tree().load_file("here"))
    text = dump.text("snapshot", "--config", tmp_path / "slurm.conf")
    assert "hunter" not in text
    kept = {each["key"]: each["value"] for each in json.loads(text)["config"]}
    assert kept["SchedulerParameters"] == "token=...,enable_user_top,url=db://...,defer"
    assert kept["PriorityWeightAge"] == "77" and "JobCompLoc" not in kept
    assert "[user-top]" in Asker(program, text).run("lint", check=False).stdout


def test_a_snapshot_keeps_every_plain_setting(program):
    plain = {"MinJobAge": "300 sec", "SlurmctldHost[0]": "head(10.0.0.1)", "MaxArraySize": "1001",
             "StateSaveLocation": "/var/spool/slurm", "Licenses": "tool:20,other:1"}
    config = [{"key": key, "value": value} for key, value in plain.items()]
    assert Asker(program, snapshot(config=config)).json("snapshot")["config"] == config


def test_no_result_of_a_replay_has_one(program, tmp_path):
    simulate = Simulator(program, tmp_path)
    assert "StoragePass=..." in said(simulate([job()], "--report=page.html", conf=CONF))
    said(simulate([job()], "--json", conf=CONF))
    simulate([job()], "--array=sweep", conf=CONF)
    simulate([job()], "--array=sweep", "--task=0", conf=CONF)
    for name in ("page.html", "sweep/sweep.sbatch", "sweep/task-0.json"):
        assert "hunter" not in (tmp_path / name).read_text()


def test_nor_has_the_merge_of_a_sweep_that_saved_one(program, tmp_path):
    simulate = Simulator(program, tmp_path)
    for more in ([], ["--task=0"]):
        simulate([job()], "--array=sweep", *more, conf=ONE_NODE + "Planted=here\n")
    task = tmp_path / "sweep" / "task-0.json"
    entries = '"StoragePass=hunter1","Comment=bmc hunter2 (NodeName n1)","MaxNodes=2 (NodeName n1)"'
    task.write_text(task.read_text().replace('"Planted=here"', entries))
    text = said(program("simulate", "--merge", task.parent))
    assert "Comment=... (NodeName n1); MaxNodes=2 (NodeName n1)" in text


@pytest.mark.parametrize("text", [
    "ClusterName=a\nJobCompPass=my hunter\n",
    "ClusterName=a\nJobCompPass hunter\n",
    "ClusterName=a\nJobCompPass=\nhunter\n",
    "ClusterName=a\nJobCompPass: hunter\n",
    "ClusterName=a\nInclude https://u:hunter@h/nodes.conf\n",
    "ClusterName=a\nPriorityWeightAge=1JobCompPass=hunter\n",
    "ClusterName=a\nPriorityMaxAge=ftp://u:hunter" + 50 * "r" + "@h\n",
    "Configuration data as of now\nJobCompLoc              = http://u:\nhunter@h\nMinJobAge = 1\n",
])
@pytest.mark.parametrize("command", ["snapshot", "lint"])
def test_a_message_about_a_broken_line_has_none(program, command, text):
    result = Asker(program, text).run(command, check=False)
    assert result.returncode == 1 and "standard input:" in said(result)


@pytest.mark.parametrize("policy", ["htcondor", "maui"])
def test_nor_has_one_about_a_line_in_the_wrong_file(program, tmp_path, policy):
    (tmp_path / "slurm.conf").write_text(f"ClusterName=a\nPriorityParameters=policy={policy}\n")
    (tmp_path / "fairway.conf").write_text("StoragePass=hunter\n")
    assert "StoragePass" in said(program("lint", tmp_path / "slurm.conf", check=False))
    said(program("snapshot", "--from", tmp_path / "slurm.conf"))
    said(program("simulate", "fairway.conf", "-c", "slurm.conf", cwd=tmp_path, check=False))


@pytest.mark.parametrize("scheduler, text, shown", [
    ("maui", "USERWEIGHT 1\nCLIENTCFG[AM:bank] CSKEY=hunter1 CSALGO=HMAC\nKEY hunter2\n"
             "AMCFG[bank] SERVER=gold://maui:hunter3@bank\nUSERCFG[passos] MAXPE=17\n", "17"),
    ("htcondor", "GROUP_NAMES = group_compass b\nP = hunter1\nP = hunter2\nDB_PASSWORD = $(P)\n"
                 "if false\nX = hunter3\nendif\ninclude command : curl -u a:hunter4 h\n"
                 "LOCAL_CONFIG_FILE = https://a:hunter5@h/x\nPREEMPT = Busy\n", "group_compass b"),
])
def test_an_imports_report_has_none(program, tmp_path, scheduler, text, shown):
    for more in ([], ["--json"]):
        assert shown in said(program("import", scheduler, "-", "-o", tmp_path, *more, stdin=text))
    assert not any("hunter" in path.read_text() for path in tmp_path.iterdir())
