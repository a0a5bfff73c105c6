# SPDX-License-Identifier: GPL-2.0-or-later
"""An import's accounts.sh on a slurmdbd that serves the clusters "test" and "other"."""

from pathlib import Path

import pytest

SAMPLES = Path(__file__).parents[1] / "program"
IMPORTS = {
    "maui": ["maui", SAMPLES / "maui" / "campus.cfg"],
    "htcondor": ["htcondor", SAMPLES / "htcondor" / "condor_config", "--cpus", 24,
                 "--userprio", SAMPLES / "htcondor" / "userprio.txt"],
}
FIELDS = "account,user,parentname,grpjobs,grptres,grptresrunmins,maxwall,maxtres,qos,defaultqos"


@pytest.fixture
def cluster(make_cluster):
    cluster = make_cluster(slurmd=False, logins=["ana", "ben", "bo.li", "dee"])
    cluster.sacctmgr("add cluster other")
    cluster.sacctmgr("add account physics,group_ops,art cluster=test,other GrpTRES=cpu=5000")
    cluster.sacctmgr("add user ana account=art cluster=test,other")
    return cluster


def holdings(cluster, name):
    return (cluster.sacctmgr(f"-nP show assoc where cluster={name} format={FIELDS}"), [
        line for line in
        cluster.sacctmgr("-nP show user withassoc format=cluster,user,defaultaccount").splitlines()
        if line.startswith(name)
    ])


def script(cluster, *words, stdin=""):
    cluster.fairway("import", *words, "--force", "-o", cluster.folder / "out", stdin=stdin)
    return cluster.folder / "out" / "accounts.sh"


@pytest.mark.parametrize("scheduler, options, arguments, changed, spared", [
    ("maui", [], [], "test", "other"),
    ("htcondor", [], [], "test", "other"),
    ("maui", ["--cluster", "Other"], [], "other", "test"),
    ("htcondor", ["--cluster", "test"], ["other"], "other", "test"),
])
def test_one_cluster_is_changed(cluster, scheduler, options, arguments, changed, spared):
    before = holdings(cluster, spared)
    path = script(cluster, *IMPORTS[scheduler], *options)
    for _ in range(2):
        assert cluster.run(path, *arguments, env={"SLURM_CLUSTERS": spared}).stderr == ""
    assert holdings(cluster, spared) == before
    rows = holdings(cluster, changed)[0]
    if scheduler == "maui":
        assert "physics||root|100|cpu=40|" in rows and "root|root||20|cpu=64|" in rows
    else:
        assert "group_ops||root||cpu=4|" in rows and "group_cms|bo.li|" in rows


def test_a_qos_that_another_cluster_may_use_is_not_changed(cluster):
    def limits():
        return set(cluster.sacctmgr("-nP show qos format=name,grpjobs").split())

    cluster.sacctmgr("add qos theirs GrpJobs=900")
    text = "".join(f"QOSCFG[{name}] MAXJOB=N\n" for name in ("DEFAULT", "theirs", "ours"))
    result = cluster.run(script(cluster, "maui", "-", stdin=text.replace("=N", "=3")), check=False)
    assert result.returncode == 1 and "QOS theirs may serve other clusters" in result.stderr
    assert limits() == {"normal|", "theirs|900", "ours|3"}

    path = script(cluster, "maui", "-", stdin=text.replace("=N", "=5"))
    cluster.run(path, "other", check=False)
    cluster.sacctmgr("modify account where name=art cluster=other set QOS+=ours")
    cluster.run(path, check=False)
    assert limits() == {"normal|", "theirs|900", "ours|3"}

    cluster.run("sacctmgr", "-i", "modify", "qos", "theirs", "set", "Description=imported for test")
    cluster.run(path, check=False)
    assert limits() == {"normal|", "theirs|5", "ours|3"}


def test_nothing_is_changed_for_a_cluster_that_is_not_there(cluster):
    before = cluster.sacctmgr("-nP show transactions")
    path = script(cluster, *IMPORTS["maui"])
    for arguments in (["nowhere"], ["test,other"], ["test", "other"]):
        result = cluster.run(path, *arguments, check=False)
        assert result.returncode == 1 and "Nothing was changed" in result.stderr
    assert cluster.sacctmgr("-nP show transactions") == before


def test_the_local_cluster_is_found_while_slurmctld_is_down(cluster):
    cluster.stop_controller()
    cluster.configure({"MessageTimeout": 2})
    before = holdings(cluster, "other")
    cluster.run(script(cluster, "maui", "-", stdin="ACCOUNTCFG[physics] MAXPROC=4\n"))
    assert "physics||root||cpu=4|" in holdings(cluster, "test")[0]
    assert holdings(cluster, "other") == before
