# SPDX-License-Identifier: GPL-2.0-or-later
"""`fairway groups` on files. The cluster tests have it with jobs."""

import json
import math

import pytest

from harness import Account, Tree, User
from snapshots import Asker, associations, pending, snapshot

#: Ten CPUs held for long, at a half-life of a day.
USAGE = round(10 * 86400 / math.log(2))

SSHARE = f"""Account|User|RawShares|RawUsage
root|||{USAGE}
 atlas||1|{USAGE}
  atlas|ana|1|{USAGE}
  atlas|bo|1|0
"""
SLURM_CONF = """ClusterName=test
PriorityType=priority/fairway
PriorityParameters=policy=htcondor
PriorityDecayHalfLife=1-0
NodeName=n[1-3] CPUs=8
PartitionName=batch Nodes=ALL
"""
POLICY = "Group=atlas DynamicQuota=0.5 Factor=20\nGroup=cms Quota=4\nUser=bo Floor=2\n"


@pytest.fixture
def groups(program, tmp_path):
    for name, text in {"sshare": SSHARE, "slurm.conf": SLURM_CONF, "fairway.conf": POLICY}.items():
        (tmp_path / name).write_text(text)
    source = ["--from", tmp_path / "sshare", "--config", tmp_path / "slurm.conf"]
    return lambda *words, **more: program("groups", *source, *words, **more)


def test_quotas_and_priorities_need_no_cluster(groups):
    report = json.loads(groups("--json").stdout)
    assert report["schema"] == 1
    assert [(group["name"], group["quota"], group["allocation"]) for group in report["groups"]] == [
        ("<none>", 10, None), ("atlas", 10, None), ("cms", 4, None),
    ]
    [ana] = report["users"]
    assert (ana["real_priority"], ana["effective_priority"]) == pytest.approx((10, 200))
    assert any("no jobs" in note for note in report["notes"])


def test_the_table_lists_the_best_user_first(groups):
    rows = [line.split() for line in groups("--all").stdout.splitlines()]
    assert ["atlas", "50%", "no", "10.00", "10.00"] in rows
    assert [row[:5] for row in rows if row[1:2] in (["ana"], ["bo"])] == [
        ["atlas", "bo", "10.00", "0.50", "20"], ["atlas", "ana", "200.00", "10.00", "20"],
    ]
    assert "ana" not in groups("--quotas").stdout


def test_a_mistyped_user_gets_a_suggestion(groups):
    assert "did you mean 'ana'" in groups("--user", "anna", check=False).stderr


def test_a_policy_can_be_tried_where_another_is_in_force(groups, tmp_path):
    (tmp_path / "slurm.conf").write_text(SLURM_CONF.replace("policy=htcondor", "interleave"))
    refused = groups(check=False)
    assert refused.returncode == 1 and "--policy FILE" in refused.stderr
    tried = groups("--json", "--policy", "-", stdin="Group=atlas Quota=7")
    assert json.loads(tried.stdout)["groups"][1]["quota"] == 7


def test_a_job_with_a_fixed_priority_is_no_demand_in_groups_or_metrics(program):
    """The plugin gives such a job to its policy as blocked."""
    tree = Tree([Account("lab")], [User("ana", "lab")])
    ask = Asker(program, snapshot(
        settings={"parameters": {"policy": "htcondor"}}, associations=associations(tree),
        jobs=[pending(1, 5, cpus=10, association=3),
              pending(2, 9, cpus=10, association=3, fixed_priority=True)],
    ))
    assert ask.json("groups")["groups"][0]["requested"] == 10
    [demand] = ask.json("metrics")["metrics"]["fairway_htcondor_demand_cpus"]["samples"]
    assert demand["value"] == 10
