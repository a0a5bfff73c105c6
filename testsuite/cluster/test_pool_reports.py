# SPDX-License-Identifier: GPL-2.0-or-later
"""The reports on a real cluster with a pool. sprio's terms are the expected figures."""

import json
import shutil

import pytest

from both_sources import COMMANDS, MODULE
from harness import FAIRWAY, STOCK, Account, Tree, User, wait_until

WEIGHT = 100000
TREE = Tree(
    [Account("lab_cpu", shares=10), Account("lab_gpu", shares=20), Account("art", shares=10)],
    [User("ana", "lab_cpu"), User("ben", "lab_cpu"), User("ana", "lab_gpu"), User("cat", "art"),
     User("dan", "art")],
    qos={"free": "UsageFactor=0"})
#: A second of a CPU is many minutes of usage, so that Slurm's commands can tell the users apart.
PARTITIONS = ["batch Nodes=ALL Default=YES TRESBillingWeights=CPU=600",
              "a100 Nodes=ALL TRESBillingWeights=CPU=600"]
POOL_OF = {"batch": "default", "a100": "gpu"}
SETTINGS = {"PriorityParameters": "calc_period=1,pool=gpu:a100",
            "AccountingStorageTRES": "license/pool_gpu"}
SHARES = {"fairway.conf": "Pool=gpu Account=lab_cpu Shares=20\n"}
OWNERS = [("lab_cpu", "ana"), ("lab_cpu", "ben"), ("art", "cat"), ("art", "dan")]


@pytest.fixture(scope="module")
def cluster(make_module_cluster):
    cluster = make_module_cluster(tree=TREE, partitions=PARTITIONS, settings=SETTINGS, files=SHARES)
    runs = [cluster.allocate(options, user=user) for user, options in (
        ("ana", "-A lab_gpu -p a100 -c 40"), ("ben", "-p batch -c 1"), ("cat", "-p a100 -c 2"),
        ("dan", "-p batch -c 9"))]
    cluster.wait_cycle()
    cluster.wait_cycle()
    cluster.cancel(*runs)
    cluster.allocate("-q free -c 64", user="dan")
    for account, user in OWNERS:
        cluster.submit(f"-A {account} -p batch,a100", user=user)
    cluster.wait_cycle()
    return cluster


def terms(cluster, pool):
    return {row["user"]: float(row["fairshare"]) / WEIGHT for row in cluster.sprio()
            if POOL_OF[row["partition"]] == pool}


def table(cluster, pool, column="FairShare", **options):
    done = cluster.fairway("share", "-anP", "--pool", pool, f"-oAccount,User,{column}", **options)
    rows = (line.strip().split("|") for line in done.stdout.splitlines())
    return {(account, user): float(cell) for account, user, cell in rows if cell}


def report(cluster, *words, **options):
    return json.loads(cluster.fairway(*words, "--json", **options).stdout)


@pytest.mark.parametrize("source", [MODULE, COMMANDS], ids=["module", "commands"])
def test_the_reports_agree_with_sprio(cluster, source):
    assert terms(cluster, "gpu") != terms(cluster, "default")
    why = report(cluster, "why", user="ben", env=source)
    standings = {one["pool"]: one for one in why["pools"]}
    for pool in POOL_OF.values():
        expected = pytest.approx(terms(cluster, pool), abs=1e-5)
        shown = table(cluster, pool, env=source)
        assert {user: shown[account, user] for account, user in OWNERS} == expected
        future = report(cluster, "forecast", "--pool", pool, user="ben", env=source)
        for figure in (standings[pool]["associations"][0], future["now"]):
            assert figure["fair_share"] == pytest.approx(shown["lab_cpu", "ben"], abs=1e-6)
    verified = report(cluster, "verify", env=source)
    assert (verified["jobs"]["compared"], verified["differences"]) == (len(OWNERS), [])


def test_the_pools_add_up_to_sshare(cluster):
    default, gpu = (table(cluster, pool, "RawUsage") for pool in POOL_OF.values())
    assert default["lab_gpu", "ana"] == gpu["lab_cpu", "ben"] == 0
    for account, user in OWNERS:
        whole = float(cluster.shares()[account, user]["RawUsage"])
        assert default[account, user] + gpu[account, user] == whole


def test_verify_catches_a_term_of_another_pool(cluster):
    saved = json.loads(cluster.fairway("snapshot").stdout)
    places = next(job["placements"] for job in saved["jobs"]
                  if len({place["priority"] for place in job.get("placements", [])}) == 2)
    places[0]["partition"], places[1]["partition"] = places[1]["partition"], places[0]["partition"]
    done = cluster.fairway("verify", "--json", "--from=-", stdin=json.dumps(saved), check=False)
    assert [one["figure"] for one in json.loads(done.stdout)["differences"]] == ["FAIRSHARE"]
    assert done.returncode == 1


@pytest.mark.parametrize("source", [MODULE, COMMANDS], ids=["module", "commands"])
def test_a_host_without_fairway_conf_says_so(cluster, tmp_path, source):
    env = {**source, "SLURM_CONF": shutil.copy(cluster.environment()["SLURM_CONF"], tmp_path)}
    assert "fairway.conf is missing" in cluster.fairway("share", "--pool=gpu", env=env).stderr
    assert table(cluster, "gpu", "RawShares", env=env) == {}
    shown = {user: factor for (_, user), factor in table(cluster, "gpu", env=env).items()}
    assert shown == pytest.approx(terms(cluster, "gpu"), abs=1e-5)


def test_a_doubled_account_keeps_its_history_in_the_pool(cluster):
    """The manual's steps."""
    history = table(cluster, "gpu", "RawUsage")["lab_gpu", ""]
    before = table(cluster, "default", "RawUsage")["lab_cpu", ""]
    job = cluster.submit("-A lab_gpu -p a100", user="ana")
    cluster.scontrol(f"update job {job} Account=lab_cpu")
    cluster.sacctmgr("modify account lab_gpu set Parent=lab_cpu")
    cluster.sacctmgr("modify account lab_gpu set Fairshare=0 GrpSubmitJobs=0")
    wait_until(lambda: table(cluster, "gpu", "RawUsage")["lab_cpu", ""] == history > 0, "the move")
    assert table(cluster, "default", "RawUsage")["lab_cpu", ""] == before
    cluster.wait_cycle()
    gpu = terms(cluster, "gpu")
    assert gpu["ben"] == gpu["ana"] < gpu["cat"]
    assert report(cluster, "verify")["jobs"]["compared"] == len(OWNERS) + 1
    cluster.cancel(job)


def test_under_stock_no_pool_is_in_force_and_its_usage_stays(cluster):
    usage, expected = table(cluster, "gpu", "RawUsage"), terms(cluster, "gpu")
    cluster.swap_plugin(STOCK)
    assert "does not run Fairway" in cluster.fairway("share", "--pool=gpu", check=False).stderr
    assert any("pool gpu into force" in line for line in report(cluster, "verify")["verdict"])
    cluster.swap_plugin(FAIRWAY)
    assert (table(cluster, "gpu", "RawUsage"), terms(cluster, "gpu")) == (usage, expected)


def test_under_private_data_a_user_sees_only_their_own(cluster):
    cluster.reconfigure({"PrivateData": "usage,jobs"})
    cluster.wait_cycle()
    for source in (MODULE, COMMANDS):
        assert table(cluster, "gpu", user="cat", env=source) == {
            ("art", "cat"): pytest.approx(terms(cluster, "gpu")["cat"], abs=1e-5)}
        assert table(cluster, "gpu", "RawUsage", user="cat", env=source) == {
            ("art", "cat"): table(cluster, "gpu", "RawUsage")["art", "cat"]}
        assert report(cluster, "verify", user="cat", env=source)["passed"]
