# SPDX-License-Identifier: GPL-2.0-or-later
"""testsuite/policies/toy under a real slurmctld."""

import json

import pytest

from harness import Account, Build, Tree, User


@pytest.mark.toy
def test_a_policy_of_one_folder_ranks_real_jobs(make_cluster, monkeypatch):
    build = Build.from_environment().program.parent
    monkeypatch.setenv("FAIRWAY_PROGRAM", str(build / "fairway-toy"))
    monkeypatch.setenv("FAIRWAY_PLUGIN_DIR", str(build / "toy-plugin"))
    cluster = make_cluster(
        tree=Tree([Account("lab")], [User("ana", "lab")]), slurmd=False,
        settings={"PriorityParameters": "policy=toy,calc_period=1"},
        files={"fairway.conf": "PointsPerCPU=25\n"},
    )
    narrow, wide = (cluster.submit(f"--cpus-per-task={cpus}", user="ana") for cpus in (1, 3))
    cluster.wait_cycle()
    assert (cluster.job(narrow).priority, cluster.job(wide).priority) == (26, 76)

    terms = json.loads(cluster.fairway("why", wide, "--json").stdout)["job"]["terms"]
    assert [(term["name"], term["points"]) for term in terms] == [("base", 1), ("cpus", 75)]
