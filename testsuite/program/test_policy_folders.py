# SPDX-License-Identifier: GPL-2.0-or-later
"""A policy is one folder and one line. testsuite/policies/toy is such a folder."""

import functools
import json
import os
import re
from pathlib import Path

import pytest

import harness
from harness.build import CHECKOUT
from simulation import HOUR, ONE_NODE, Simulator, job
from snapshots import Asker, associations, pending, records, snapshot

BUILD = harness.Build.from_environment().program.parent
POLICIES = [folder.name for folder in (CHECKOUT / "src/policies").iterdir() if folder.is_dir()]
CONF = ONE_NODE + """ClusterName=test
PriorityType=priority/fairway
PriorityParameters=policy=toy
PartitionName=batch Nodes=ALL Default=YES
"""


def test_no_code_outside_a_policy_names_it():
    assert len(POLICIES) >= 3
    for path in [*CHECKOUT.glob("src/**/*.?pp"), *CHECKOUT.glob("plugins/**/*.?pp")]:
        others = "|".join(name for name in POLICIES if name not in path.relative_to(CHECKOUT).parts)
        named = rf'\b({others})::|::({others})\b|policies/({others})/|[=!]= "({others})"'
        assert not re.search(named, path.read_text()), path


def test_only_policies_are_compiled_with_policies_headers():
    commands = json.loads((BUILD / "compile_commands.json").read_text())
    seeing = {
        Path(entry["file"]) for entry in commands
        for folder in re.findall(r"-I(\S+)", entry["command"]) if Path(folder, "policies").is_dir()
    }
    assert seeing
    assert [path for path in seeing if not {"policies", "testsuite"} & set(path.parts)] == []


@pytest.fixture
def toy(tmp_path):
    (tmp_path / "slurm.conf").write_text(CONF)
    (tmp_path / "fairway.conf").write_text("PointsPerCPU=25\n")
    return functools.partial(
        harness.run, BUILD / "fairway-toy", cwd=tmp_path, env={**os.environ, "TZ": "UTC"}
    )


@pytest.fixture
def ask(toy):
    tree = harness.Tree([harness.Account("lab")], [harness.User("ana", "lab")])
    return Asker(toy, snapshot(
        settings={"parameters": {"policy": "toy"}}, associations=associations(tree),
        fairway_conf={"file": "fairway.conf", "records": records("PointsPerCPU=25")},
        jobs=[pending(1, priority=101, cpus=4)],
    ))


@pytest.mark.toy
def test_why_takes_its_priority_apart(ask):
    terms = ask.json("why", 1)["job"]["terms"]
    assert [(term["name"], term["points"]) for term in terms] == [("base", 1), ("cpus", 100)]
    assert "would get priority 26" in ask.text("why", "--user", "ana")


@pytest.mark.toy
def test_metrics_has_its_gauge_and_no_other_policys(ask):
    gauges = ask.json("metrics")["metrics"]
    assert gauges["fairway_toy_points_per_cpu"]["samples"][0]["value"] == 25
    assert "fairway_weight" not in gauges


@pytest.mark.toy
def test_the_page_describes_it(toy):
    assert "Each CPU earns 25 points." in toy("policy", "slurm.conf").stdout


@pytest.mark.toy
@pytest.mark.parametrize("text, found", [
    ("PointsPerCPU=25", []), ("PointsPerCPU=0", ["toy-ties"]), ("FSWeight=1", ["policy-file"]),
])
def test_lint_checks_its_file_by_its_own_rules(toy, tmp_path, text, found):
    (tmp_path / "fairway.conf").write_text(text)
    report = json.loads(toy("lint", "slurm.conf", "--json", check=False).stdout)
    assert [finding["rule"] for finding in report["findings"]] == found


@pytest.mark.toy
def test_the_simulator_starts_the_wider_job_first(toy, tmp_path):
    trace = [job(cpus=4), job(submit=10, cpus=3), job(submit=20, cpus=4)]
    assert Simulator(toy, tmp_path).starts(trace, conf=CONF) == [0, 2 * HOUR, HOUR]


def test_the_product_does_not_have_it(program):
    found = program("lint", "-", stdin=CONF, check=False).stdout
    assert "ignoring 'policy=toy': the policies are multifactor, htcondor and maui" in found
