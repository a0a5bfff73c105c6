# SPDX-License-Identifier: GPL-2.0-or-later
"""`fairway metrics` on files. promtool must accept all that it prints."""

import json
import math
import re
from pathlib import Path

import pytest

import harness

SAVED = (Path(__file__).parent / "sshare" / "fair_tree.txt").read_text()
NOW = 1_700_000_000


def metrics(program, source, *words):
    """The values by series, without the prefix and the cluster."""
    text = program("metrics", "--from", "-", *words, stdin=source).stdout
    verdict = harness.run("promtool", "check", "metrics", stdin=text)
    assert verdict.stdout + verdict.stderr == ""
    pairs = [line.rsplit(" ", 1) for line in text.splitlines() if not line.startswith("#")]
    series = {re.sub('^fairway_|cluster="[a-z]*",?', "", key): float(value) for key, value in pairs}
    assert len(series) == len(pairs), "a series came twice"
    return series


def of(account, user=""):
    return f'{{account="{account}",user="{user}",partition=""}}'


def snapshot(parameters, *conf):
    """ana runs one job of 4 CPUs. She has two more waiting, and bob has one."""
    def job(number, user, state, **more):
        return {
            "id": number, "user": user, "account": "lab" if user == "ana" else "dept",
            "association": 2 if user == "ana" else 4, "partition": 0, "state": state, "cpus": 4,
            "billing": 4, "time_limit": 3600, "tres": [4, 0, 0, 1, 4], **more,
        }

    def waiting(number, user):
        return job(number, user, "eligible", reason="Priority", priority=1000 - number,
                   eligible=NOW - 600 // number, placements=[{"partition": 0}])

    return json.dumps({
        "schema": 1, "kind": "fairway snapshot", "cluster": "test",
        "taken": NOW, "has_jobs": True,
        "settings": {"weights": {"fair_share": 1000}, "parameters": parameters},
        "capacity": {"nodes": 1, "cpus": 24, "usable_cpus": 24},
        "partitions": [{"name": "batch", "tres": [24, 0, 0, 1, 24]}],
        "fairway_conf": {"records": [
            [dict(zip(("key", "value"), word.split("="))) for word in line.split()] for line in conf
        ]},
        "associations": [
            {"account": "root"},
            {"account": "lab", "parent": 0},
            {"account": "lab", "user": "ana", "parent": 1, "is_user": True},
            {"account": "dept", "parent": 0},
            {"account": "dept", "user": "bob", "parent": 3, "is_user": True},
        ],
        "jobs": [job(1, "ana", "running", start=NOW), waiting(2, "ana"), waiting(3, "ana"),
                 waiting(4, "bob")],
    })


def test_the_figures_are_those_of_sshare(program):
    series = metrics(program, SAVED)
    assert series["fair_share" + of("startrek", "spock")] == 0.230769
    assert series["usage_billing_seconds" + of("startrek")] == 40079089
    assert series["level_fair_share" + of("hogwarts", "potter")] == math.inf
    assert "shares" + of("physics", "bob") not in series
    assert series['source_complete{part="tree"}'] == 1
    assert series['source_complete{part="queue"}'] == 0


def test_jobs_are_counted_by_owner_and_reason(program):
    series = metrics(program, snapshot({}))
    ana = '{account="lab",user="ana"}'
    names = ("running_jobs", "eligible_jobs", "billing_rate", "longest_wait_seconds")
    assert [series[name + ana] for name in names] == [1, 2, 4, 300]
    assert series["best_priority" + ana] == 998
    assert series['pending_jobs{reason="Priority"}'] == 3
    assert series['weight{factor="fair_share"}'] == 1000


def test_users_and_jobs_can_be_left_out(program):
    series = metrics(program, snapshot({}), "--no-users")
    assert series['eligible_jobs{account="lab",user=""}'] == 2 and "ana" not in str(series)
    assert "_jobs" not in str(metrics(program, snapshot({}), "--no-jobs"))


def test_interleave_puts_the_idle_user_first(program):
    series = metrics(program, snapshot({"interleave": True}))
    assert (series["interleave_best_factor" + of("dept", "bob")]
            > series["interleave_best_factor" + of("lab", "ana")]
            > series["interleave_worst_factor" + of("lab", "ana")])


def test_htcondor_has_quotas_and_user_priorities(program):
    conf = ("Group=lab DynamicQuota=0.25", "Group=dept DynamicQuota=0.75")
    series = metrics(program, snapshot({"policy": "htcondor"}, *conf))
    names = ("quota", "in_use", "demand", "allocation")
    assert [series[f'htcondor_{name}_cpus{{group="lab"}}'] for name in names] == [6, 4, 12, 6]
    assert series["htcondor_effective_priority" + of("dept", "bob")] == 500


def test_maui_has_weights_and_targets_and_says_that_it_lacks_the_windows(program):
    conf = ("FSWeight=20", "Account=lab FSTarget=25")
    series = metrics(program, snapshot({"policy": "maui"}, *conf))
    assert series['maui_weight{component="fair share"}'] == 20
    assert series['maui_target_ratio{kind="account",name="lab"}'] == 0.25
    assert series['source_complete{part="windows"}'] == 0


@pytest.mark.parametrize("name, label", [
    ('k"} 1 {x="', r'k\"} 1 {x=\"'), ("k\\", r"k\\"), ("k\udcff", r"k\\xff"),
])
def test_a_name_stays_a_label(program, name, label):
    series = metrics(program, SAVED.replace("kirk", name))
    assert series["usage_billing_seconds" + of("startrek", label)] == 1761930


def test_names_that_were_cut_alike_stay_apart(program):
    series = metrics(program, SAVED.replace("kirk", "captain_+").replace("picard", "captain_+"))
    found = [value for key, value in series.items() if re.match("usage_billing.*captain", key)]
    assert found == [1761930, 38237843]


def test_json_has_null_for_infinity(program):
    report = json.loads(program("metrics", "--json", "--from", "-", stdin=SAVED).stdout)
    assert report["schema"] == 1
    assert report["metrics"]["fairway_level_fair_share"]["samples"][0] == {
        "labels": {"account": "root", "user": "root", "partition": ""}, "value": None,
    }


def test_a_dump_has_no_usage_and_names_no_policy(program):
    series = metrics(program, "Cluster - 'c'\nParent - 'root'\nUser - 'ana':Fairshare=3\n")
    assert {key.split("{")[0] for key in series} == {
        "info", "source_complete", "shares", "shares_ratio"}
    assert 'info{plugin="",slurm_version="",policy="",algorithm="",interleave=""}' in series
