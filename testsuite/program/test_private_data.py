# SPDX-License-Identifier: GPL-2.0-or-later
"""`metrics` and `policy` leave out what PrivateData hides, from a snapshot that root took."""

import json

import pytest

from harness import small_tree
from snapshots import Asker, pending, records, snapshot

WEIGHT = "AccountingStorageType=accounting_storage/slurmdbd\nPriorityWeightFairshare=1\n"
RULES = {
    "multifactor": (),
    "htcondor": ("Group=physics DynamicQuota=0.5", "User=carla Account=physics Factor=3",
                 "GroupSortExpr=AccountingGroup=='physics'"),
    "maui": ("FSPolicy=DedicatedPS UserWeight=1 GroupWeight=1 AccountWeight=1 ClassWeight=1",
             "User=carla Priority=4 FSTarget=5", "Account=physics Priority=3 FSTarget=25",
             "Group=physics Priority=2 FSTarget=5", "Class=bigmem Priority=1 FSTarget=5"),
}


def site(private, policy):
    return snapshot(
        {"fair_share": 1000, "age": 100, "size": 10},
        {"parameters": {"policy": policy, "interleave": policy == "multifactor"}},
        config=[{"key": "PrivateData", "value": private},
                {"key": "AccountingStorageType", "value": "accounting_storage/slurmdbd"}],
        capacity={"nodes": 7, "cpus": 777, "usable_cpus": 777}, partitions=[{"name": "bigmem"}],
        fairway_conf={"records": records(*RULES[policy])},
        associations=[
            {"account": "root", "usage": 31337},
            {"account": "physics", "parent": 0, "usage": 31337},
            {"account": "physics", "user": "carla", "is_user": True, "parent": 1, "usage": 31337},
        ],
        jobs=[pending(1, 5, association=2, user="carla", account="physics", reason="Resources")],
    )


def published(ask, *options):
    return "".join(
        ask.text(command, *form, *options)
        for command in ("metrics", "policy") for form in ([], ["--json"])
    )


@pytest.mark.parametrize("policy", RULES)
@pytest.mark.parametrize("private, hidden, shown", [
    ("jobs", ["_jobs", "Resources", "demand", "in_use", "_best_factor"], ["carla", "31337"]),
    ("usage", ["31337", "fairway_shares", "real_priority", "`carla`", "`physics`"], ["_jobs"]),
    ("Usage,Jobs", ["31337", "carla", "physics", "_jobs"], ["bigmem"]),
    ("users", ["carla"], ["physics", "_jobs"]),
    ("accounts", ["physics", "31337"], ["_jobs"]),
    ("nodes", ["777", "388", "whole node"], ["carla", "bigmem"]),
    ("partition", ["bigmem"], ["carla"]),
    ("all", ["31337", "carla", "physics", "_jobs", "777", "bigmem"], ["fairway_info"]),
])
def test_what_is_private_is_left_out_and_named(program, policy, private, hidden, shown):
    ask = Asker(program, site(private, policy))
    text = published(ask)
    assert [word for word in hidden if word in text] == []
    assert [word for word in shown if word not in text] == []
    for command in ("metrics", "policy"):
        assert "Left out under PrivateData" in ask.text(command)
    assert published(ask, "--include-private") == published(Asker(program, site("none", policy)))


def test_the_gauges_say_which_part_is_incomplete(program):
    def complete(private):
        gauges = Asker(program, site(private, "multifactor")).json("metrics")["metrics"]
        return {each["labels"]["part"] for each in gauges["fairway_source_complete"]["samples"]
                if each["value"]}

    assert complete("events,reservations,cloud") == {"tree", "queue", "settings"}
    assert complete("usage") == {"queue", "settings"}
    assert complete("jobs") == {"tree", "settings"}


def test_the_setting_counts_from_either_file(program, tmp_path):
    conf = tmp_path / "slurm.conf"
    conf.write_text(WEIGHT + "PrivateData=usage\n")
    dump = Asker(program, small_tree().load_file("here"))
    for command in ("metrics", "policy"):
        assert "startrek" in dump.text(command, "--config", conf, "--include-private")
        assert "startrek" not in dump.text(command, "--config", conf)
    conf.write_text(WEIGHT)
    page = json.loads(Asker(program, site("usage", "multifactor")).text("policy", conf, "--json"))
    assert "physics" not in page["markdown"]
