# SPDX-License-Identifier: GPL-2.0-or-later
"""The snapshot format: what it keeps and what it refuses."""

import json
from pathlib import Path

import pytest

from harness import run, small_tree
from snapshots import Asker, pending, snapshot

#: Taken under stock Slurm 22.05 by the first release. Never write it again: it is the promise
#: that old files keep opening.
SCHEMA_1 = Path(__file__).with_name("snapshot-schema-1.json")


def test_schema_1_gives_what_slurms_own_commands_showed(program):
    ask = Asker(program, SCHEMA_1.read_text())
    assert [(job["label"], job["priority"]) for job in ask.json("queue")["jobs"]] == [
        ("8", 41623), ("7", 40957), ("6", 50840), ("11+0", 100827), ("11+1", 100827),
        ("5_[1-9%2]", 70957), ("4", 60957), ("6", 50907), ("3", 30746), ("9", 0), ("10", 60726),
    ]
    job = ask.json("why", 3)["job"]
    assert [round(term["points"]) for term in job["terms"]] == [19, 30000, 292, 100, 333, 2]
    assert (job["limit"]["name"], job["limit"]["limit"], job["limit"]["used"]) == ("GrpTRES", 2, 2)
    assert ask.json("why")["associations"][0]["fair_share"] == pytest.approx(0.6)


def test_no_member_of_schema_1_is_lost(program):
    def kept(old, new):
        if isinstance(old, dict):
            return all(key in new and kept(old[key], new[key]) for key in old)
        if isinstance(old, list):
            return len(old) == len(new) and all(map(kept, old, new))
        return old == new

    again = json.loads(program("snapshot", "--from", SCHEMA_1).stdout)
    assert kept(json.loads(SCHEMA_1.read_text()), again)


TRES = [8, 4096, 0, 1, 8]
#: Members that the first release did not write, each with a value other than its default.
LATER = {
    "partitions": [{"name": "batch", "exclusive": True, "preempts_by_priority": True}],
    "whole_reservations": False,
    "nodes": [{
        "name": "n1", "state": "drained", "reason": "fan", "responding": False,
        "powered_down": True, "reserved": True, "in_maintenance": True, "weight": 3, "disk_mb": 9,
        "tres": TRES, "allocated": TRES, "features": ["ib"], "partitions": [0],
        "gres": [{"name": "gpu", "type": "a100", "count": 4, "allocated": 1}],
    }],
    "reservations": [{
        "name": "class", "start": 10, "end": 20, "repeats": "weekday", "nodes": "n[1-2]",
        "whole_nodes": False, "tres": TRES, "licences": "matlab:2", "partition": 0,
        "users": ["-ana"], "accounts": ["lab"], "groups": ["staff"], "maintenance": True,
        "flexible": True, "magnetic": True, "any_nodes": True, "floating": True,
    }],
    "licences": [{"name": "matlab", "total": 4, "used": 1, "reserved": 2}],
    "qos": [{
        "name": "normal", "limit_factor": 0.5, "preempts_by_priority": True,
        "usage_factor_safe": True, "relative": True, "deny_on_limit": True, "no_reserve": True,
        "enforces_usage_threshold": True, "requires_reservation": True, "lifts_max_time": True,
        "lifts_max_nodes": True, "lifts_min_nodes": True,
        "limits": {
            "grp_submit_jobs": 1, "grp_jobs_accrue": 2, "max_submit_jobs": 3, "max_jobs_accrue": 0,
            "max_submit_jobs_per_account": 5, "max_jobs_accrue_per_account": 6,
            "max_tres_per_node": {"cpu": 1}, "max_tres_mins_per_job": {"cpu": 2},
            "min_tres_per_job": {"cpu": 3}, "max_tres_run_mins_per_user": {"cpu": 4},
            "max_tres_run_mins_per_account": {"cpu": 5},
        },
    }],
    "jobs": [{
        "state": "running", "nodes": 2, "node_list": "n[1-2]", "required_nodes": "n1",
        "excluded_nodes": "n3", "reason_text": "Prolog", "licences": "matlab:1", "features": "ib",
        "array_throttle": 4,
    }],
}


def test_later_members_are_kept(program):
    saved = Asker(program, snapshot(**LATER)).json("snapshot")
    assert {key: saved.get(key) for key in LATER} == LATER


def test_free_text_loses_its_credentials(program):
    text = "see https://ana:hunter2@wiki/n1"
    source = snapshot(nodes=[{"reason": text}], jobs=[pending(1, 5, reason_text=text)])
    saved = Asker(program, source).text("snapshot")
    assert saved.count("see https:") == 2 and "hunter2" not in saved


def test_an_unknown_list_is_not_an_empty_one(program):
    empty = {"nodes": [], "reservations": [], "licences": []}
    assert empty.items() <= Asker(program, snapshot(**empty)).json("snapshot").items()
    assert not empty.keys() & Asker(program, SCHEMA_1.read_text()).json("snapshot").keys()


def test_a_name_in_another_encoding_does_not_spoil_the_file(program, tmp_path):
    path = tmp_path / "saved.json"
    path.write_text(snapshot(jobs=[pending(1, 5, name="X")]).replace("X", "é"), "latin-1")
    assert json.loads(program("snapshot", "--from", path).stdout)["jobs"][0]["name"] == "\ufffd"


FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "no-break spaces": lambda text: text.replace("\n", "\n\u00a0").encode(),
    "sorted by jq": lambda text: json.dumps(json.loads(text), indent="\t", sort_keys=True).encode(),
    "newer member": lambda text: text.replace('"taken"', '"later":[{}],"taken"').encode(),
    "in a bug report": lambda text: f"It fails on this:\n```json\n{text}```\n".encode(),
    "pasted with prompts": lambda text: f"$ cat monday.json\n{text}ana@login:~$ \n".encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_file_as_people_save_it_reads_like_the_clean_one(program, tmp_path, form):
    path = tmp_path / "saved.json"
    path.write_bytes(FORMS[form](SCHEMA_1.read_text()))
    clean = program("snapshot", "--from", SCHEMA_1).stdout
    assert program("snapshot", "--from", path).stdout == clean


@pytest.mark.parametrize("text, message", [
    ("", "is empty"),
    ("hello\n", "is of no known kind"),
    ("Group=lab Quota=4\n", "is a fairway.conf; --from takes"),
    ('{"schema": 1, "jobs": []}', "not a snapshot"),
    (snapshot(schema=2), "has schema 2, and this release reads up to 1"),
    ("\n\n" + snapshot()[:-9], ":3: the JSON is cut short"),
    (snapshot().replace(', "taken"', '\n"taken"'), ":2: this is not valid JSON"),
    (snapshot() + "\n" + snapshot(), ":2: "),
    (snapshot(jobs=[pending(1, 5, cpus=-1)]), "jobs[0].cpus must be a whole number"),
    (snapshot(jobs=[pending(1, 5, qos=7)]), "jobs[0].qos is a position outside its table"),
    (snapshot(associations=[{}, {"parent": 1}]), "associations[1].parent must be"),
    (snapshot(nodes=[{}, {"state": "idle"}]), 'nodes[1].state must be one of "up"'),
    (snapshot(nodes=[{"partitions": [1]}]), "nodes[0].partitions must hold positions"),
    (snapshot(nodes=[{"allocated": [1]}]), "nodes[0].allocated must have one number for each"),
    (snapshot(nodes=4), "nodes must be an array"),
    (snapshot(reservations=[{"partition": 1}]), "reservations[0].partition is a position outside"),
    (snapshot(licences=[{"total": -1}]), "licences[0].total must be a whole number"),
    (snapshot(qos=[{"limit_factor": -1}]), "qos[0].limit_factor must be from 0"),
    (snapshot(unseen=100_001 * ["gap"]), "the limit of 100000 entries in 'unseen'"),
    (snapshot(later=json.loads("[" * 20 + "]" * 20)), "nested too deeply"),
], ids=lambda value: value[:30])
def test_a_broken_file_gets_its_cause(program, text, message):
    assert message in Asker(program, text).failure("snapshot")


def test_a_file_past_the_limit_is_refused(program, tmp_path):
    path = tmp_path / "huge.json"
    with path.open("wb") as sparse:
        sparse.truncate(513 << 20)
    result = program("snapshot", "--from", path, check=False)
    assert result.returncode == 1 and "512 MiB" in result.stderr


def test_a_dump_and_a_slurm_conf_make_one_snapshot(program, tmp_path):
    conf = tmp_path / "slurm.conf"
    conf.write_text("ClusterName=here\nPriorityWeightAge=77\nNodeName=n[1-4] CPUs=8\n")
    saved = Asker(program, small_tree().load_file("here")).json("snapshot", "--config", conf)
    assert (saved["settings"]["weights"]["age"], saved["capacity"]["cpus"]) == (77, 32)
    assert "spock" in [row.get("user") for row in saved["associations"]]
    assert "own settings" in Asker(program, snapshot()).failure(
        "snapshot", "--config", conf, status=2
    )


def many(entry, count):
    return ",".join([entry] * count)


def long_snapshot(member):
    return snapshot(partitions=[{}])[:-1].replace(', "qos": [{"name": "normal"}]', "") + (
        f", {member}}}"
    )


def within_memory(program, megabytes, *arguments):
    return run("prlimit", f"--as={megabytes << 20}", program.path, *arguments, check=False)


#: Each fills about 12 MB.
DEGENERATE = {
    "empty jobs": ('"jobs": [%s]', "{}"),
    "running jobs": ('"jobs": [%s]', '{"state":"running"}'),
    "padded jobs": ('"jobs": [%s]', "{}" + 40 * " "),
    "empty associations": ('"associations": [%s]', "{}"),
    "children": ('"associations": [{}, %s]', '{"parent":0}'),
    "empty limits": ('"associations": [{}, %s]', '{"parent":0,"limits":{},"used":{}}'),
    "nodes": ('"nodes": [%s]', "{}"),
    "placements": ('"jobs": [{"placements": [%s]}]', "{}"),
    "placements of many": ('"jobs": [%s]', '{"placements":[%s]}' % many("{}", 1000)),
    "named qos": ('"qos": [%s]', '{"name":"abcdef"}'),
    "qos": ('"qos": [%s]', "{}"),
    "config": ('"config": [%s]', "{}"),
    "records": ('"fairway_conf": {"records": [%s]}', "[{}]"),
    "sentences": ('"unseen": [%s]', '""'),
    "unknown member": ('"later": [%s]', "[[[[]]]]"),
}


@pytest.mark.parametrize("kind", DEGENERATE)
def test_empty_entries_are_refused_before_they_take_much_memory(program, tmp_path, kind):
    frame, entry = DEGENERATE[kind]
    path = tmp_path / "empty.json"
    path.write_text(long_snapshot(frame % many(entry, 12_000_000 // (len(entry) + 1))))
    result = within_memory(program, 256, "snapshot", "--from", path)
    assert (result.returncode, result.stdout) == (1, "")
    assert "all but empty" in result.stderr


def test_so_is_a_share_of_sshare_that_never_ends(program):
    text = '{"shares": {"total_shares": 1, "shares": [{"a": [%s]}]}}' % many("{}", 100_000)
    assert "all but empty" in Asker(program, text).failure("snapshot")


def test_a_long_snapshot_of_short_rows_opens(program):
    rows = [{"account": "root"}] + [
        {"account": "a", "user": f"u{at}", "parent": 0, "is_user": True, "limits": {"max_jobs": 1}}
        for at in range(60_000)
    ]
    jobs = [pending(at + 1, 5) for at in range(60_000)]
    saved = Asker(program, snapshot(associations=rows, jobs=jobs)).json("snapshot")
    assert (len(saved["associations"]), len(saved["jobs"])) == (60_001, 60_000)


@pytest.mark.parametrize("megabytes", [40, 56, 72, 88, 104])
def test_running_out_of_memory_is_said_in_words(program, tmp_path, megabytes):
    path = tmp_path / "large.json"
    path.write_text(long_snapshot('"later": [%s]' % many('{"a":"0123456789abcdefg"}', 500_000)))
    result = within_memory(program, megabytes, "snapshot", "--from", path)
    assert result.returncode == 1 and result.stderr.startswith("fairway: out of memory; ")
