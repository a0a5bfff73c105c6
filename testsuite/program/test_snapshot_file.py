# SPDX-License-Identifier: GPL-2.0-or-later
"""The snapshot format: what it keeps, what it hides and what it refuses."""

import json
from pathlib import Path

import pytest

from harness import small_tree
from snapshots import Asker, associations, pending, snapshot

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


FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "powershell": lambda text: text.encode("utf-16"),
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
    ("\n\n" + snapshot()[:-9], ":3: the snapshot is cut short"),
    (snapshot().replace(', "taken"', '\n"taken"'), ":2: this is not valid JSON"),
    (snapshot() + "\n" + snapshot(), ":2: "),
    (snapshot(jobs=[pending(1, 5, cpus=-1)]), "jobs[0].cpus must be a whole number"),
    (snapshot(jobs=[pending(1, 5, qos=7)]), "jobs[0].qos is a position outside its table"),
    (snapshot(associations=[{}, {"parent": 1}]), "associations[1].parent must be"),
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


def secret_site(policy, *lines):
    """Every name that must not survive has "secret" in it."""
    rows = [{"account": "root"}, {"account": "secret", "parent": 0},
            {"account": "secret.cms", "parent": 1},
            {"account": "secret.cms", "user": "secretana", "partition": "secretpart",
             "is_user": True, "parent": 2}]
    records = [[dict(zip(("key", "value"), word.split("=", 1))) for word in line.split()]
               for line in lines]
    return snapshot(
        settings={"parameters": {"policy": policy}}, cluster="secret", caller="secretana",
        fairway_conf={"file": "/secret/fairway.conf", "records": records}, associations=rows,
        partitions=[{"name": "secretpart"}], groups={"424242": "secretgroup"},
        qos=[{"name": "secretqos", "preempts": ["secretlow"]}, {"name": "secretlow"}],
        config=[{"key": "SlurmctldHost[0]", "value": "secret"},
                {"key": "PreemptMode", "value": "OFF"}],
        unseen=["/secret/fairway.conf is broken."],
        jobs=[pending(1, 10 ** 9 if policy == "htcondor" else 1234, association=3, name="secret",
                      user="secretana", account="secret.cms", reservation="secret1,secret2",
                      user_id=424242, group_id=424242, cpus=2)],
    )


@pytest.mark.parametrize("lines, keeps_tables", [
    (("maui", "CredWeight=1 UserWeight=1 GroupWeight=1 QOSWeight=1 ClassWeight=1 AccountWeight=1",
      "User=SecretAna Priority=1000 QList=secretqos,secretgone^", "Group=secretgroup Priority=200",
      "QOS=secretqos Priority=30", "Class=secretpart Priority=3", "Account=secret.cms Priority=1",
      "User=DEFAULT QDef=secretlow"), True),
    (("htcondor", "Group=secret Quota=10", "Group=secret.cms Quota=5",
      "User=secretana Account=secret.cms Factor=3",
      'GroupSortExpr=ifThenElse(AccountingGroup=="secret.cms",1,2)'), True),
    (("htcondor", "Group=secret Quota=10", 'GroupSortExpr=regexp("^secr",AccountingGroup)'), False),
    (("maui", "Secret=secret"), False),
])
def test_anonymising_leaves_no_name_and_the_same_answer(program, lines, keeps_tables):
    named = Asker(program, secret_site(*lines))
    text = named.text("snapshot", "--anonymise")
    assert "secr" not in text.lower() and "424242" not in text and "PreemptMode" in text
    assert json.loads(text).get("has_tables", True) == keeps_tables
    if keeps_tables:
        before, after = (ask.json("why", 1)["job"] for ask in (named, Asker(program, text)))
        assert [term["points"] for term in after["terms"]] == [
            term["points"] for term in before["terms"]
        ]
        figures = [[c for c in " ".join(job["notes"]).split() if c[0].isdigit()]
                   for job in (before, after)]
        assert figures[0] == figures[1] != []


def test_anonymising_keeps_the_ranks(program):
    named = Asker(program, snapshot(associations=associations(small_tree()), caller="spock"))
    anonymous = Asker(program, named.text("snapshot", "--anonymize"))
    assert anonymous.json("why")["verdict"].startswith(
        "user3 in account1 has FairShare 0.500000, rank 4 from the bottom of 8"
    )
