# SPDX-License-Identifier: GPL-2.0-or-later
"""Every report on a site with pools. The expected figures are worked out by hand."""

import json
import math

import pytest

from harness import Account, Tree, User
from simulation import HOUR, Simulator, job
from site_samples import slurm_conf
from snapshots import DAY, NOW, Asker, associations, pending, records, snapshot

ACCOUNTS = [Account("lab"), Account("art")]
#: Account, and usage in the default pool and in gpu. In all, lab is far over its share.
USAGE = {"ana": ("lab", 0, 9000), "ben": ("lab", 100, 0), "cat": ("art", 300, 600),
         "dan": ("art", 200, 0)}
#: Of 5 users with root, who has no shares and comes last.
RANKS = {"default": {"ana": 5, "ben": 4, "dan": 3, "cat": 2},
         "gpu": {"dan": 5, "cat": 4, "ben": 3, "ana": 2}}
POOLS = [{"name": "gpu", "partitions": ["a100"]}]
TRES = ["cpu", "mem", "energy", "node", "billing", "license/pool_gpu"]
PARTITIONS = [{"name": "batch", "is_default": True}, {"name": "a100"}]


def rows_of(usage, part):
    users = [User(name, row[0], usage=part(*row[1:])) for name, row in usage.items()]
    return associations(Tree(ACCOUNTS, users, root_shares=0))


def position(user):
    return 4 + list(USAGE).index(user)


def waiting(number, user, *pools):
    """With the terms of a weight of 1,000."""
    places = [{"partition": int(pool == "gpu"), "qos": 0, "priority": 200 * RANKS[pool][user],
               "terms": {"fair_share": 200 * RANKS[pool][user]}} for pool in pools]
    return pending(number, places[0]["priority"], partition=places[0]["partition"], user=user,
                   account=USAGE[user][0], association=position(user), placements=places,
                   eligible=NOW - DAY)


def site(usage=USAGE, parameters=None, flags=None, **parts):
    return snapshot(
        {"fair_share": 1000},
        {"parameters": {"pools": POOLS, **(parameters or {})}, "flags": flags or {}},
        **{"plugin": "priority/fairway", "shows_fairway": True, "tres": TRES, "caller": "ana",
           "partitions": PARTITIONS, "associations": rows_of(usage, lambda cpu, gpu: cpu + gpu),
           "pool_usage": {"by_pool": {"gpu": [
               row.get("usage", 0) for row in rows_of(usage, lambda cpu, gpu: gpu)]}},
           **parts})


def column(ask, pool, name="FairShare"):
    lines = ask.text("share", "-nPU", f"--pool={pool}", f"-oUser,{name}").splitlines()
    return {user: float(cell) if cell else None
            for user, cell in (line.split("|") for line in lines) if user != "root"}


def factors(pool):
    return {user: rank / 5 for user, rank in RANKS[pool].items()}


def conf_lines(*lines):
    return {"fairway_conf": {"file": "fairway.conf", "records": records(*lines)}}


@pytest.mark.parametrize("pool", RANKS)
def test_share_prints_one_pool(program, pool):
    ask = Asker(program, site())
    assert column(ask, pool.upper()) == factors(pool)
    assert column(ask, pool, "RawUsage") == {
        user: row[1 + (pool == "gpu")] for user, row in USAGE.items()}


@pytest.mark.parametrize("algorithm", ["fair_tree", "classic", "depth_oblivious"])
def test_a_pool_is_a_site_with_only_its_usage_and_shares(program, algorithm):
    flags = {"algorithm": algorithm}
    lines = conf_lines("Pool=gpu Account=LAB Shares=20", "User=cat Account=art Pool=gpu Shares=7",
                       "Pool=gpu User=cat Shares=3", "Pool=gpu User=ben Shares=parent")
    rows = rows_of(USAGE, lambda cpu, gpu: gpu)
    rows[2]["shares"], rows[position("cat")]["shares"] = 20, 7
    rows[position("ben")]["shares"] = 0x7fffffff
    alone = snapshot(settings={"flags": flags}, tres=TRES, associations=rows)
    assert Asker(program, site(flags=flags, **lines)).text("share", "-l", "--pool=gpu") == Asker(
        program, alone).text("share", "-l")


def test_rounding_breaks_no_tie_in_the_default_pool(program):
    usage = {"ana": ("lab", 0.1, 1e9 + 0.7), "ben": ("lab", 0.1, 0), "cat": ("art", 0, 0.3),
             "dan": ("art", 0, 0)}
    assert 0.1 + (1e9 + 0.7) - (1e9 + 0.7) != 0.1
    whole = json.loads(site(usage))
    whole["associations"][position("cat")]["usage"] += 1e-6
    assert column(Asker(program, json.dumps(whole)), "default") == {
        "cat": 1, "dan": 1, "ana": 0.6, "ben": 0.6}


def test_an_account_keeps_the_usage_of_its_deleted_users(program):
    whole = json.loads(site())
    for at in (0, 2):
        whole["associations"][at]["usage"] += 5000
        whole["pool_usage"]["by_pool"]["gpu"][at] += 1000
    ask = Asker(program, json.dumps(whole))
    for pool, usage in (("default", 4100), ("gpu", 10000)):
        assert f" lab|{usage}\n" in ask.text("share", "-P", "-oAccount,RawUsage", "--pool", pool)


@pytest.mark.parametrize("source, words", [
    (site(tres=TRES[:5]), "set AccountingStorageTRES=license/pool_gpu in slurm.conf"),
    (site(parameters={"pools": [{"name": "gpus", "partitions": ["a100"]}]},
          tres=[*TRES[:5], "license/pool_gpus"]), "did you mean 'gpus'"),
    (snapshot(config=[{"key": "PriorityParameters", "value": "pool=gpu:a100"}]),
     "slurmctld does not run Fairway"),
    (snapshot(config=[{"key": "PriorityParameters", "value": "pool=gpu:a100,policy=maui"}]),
     "policy=maui has no pools"),
    (site(**conf_lines("Pool=gpu Account=lab Shares=-1")), "Shares=-1: write a whole number"),
], ids=["no TRES", "a slip", "stock", "maui", "a bad line"])
def test_share_says_why_there_is_no_such_pool(program, source, words):
    assert words in Asker(program, source).failure("share", "--pool=gpu")


def test_without_fairway_conf_only_the_terms_tell(program):
    ask = Asker(program, site(has_pool_shares=False, jobs=[waiting(1, "ana", "gpu")]))
    assert column(ask, "gpu") == {"ana": 0.4, "ben": None, "cat": None, "dan": None}
    assert set(column(ask, "gpu", "RawShares").values()) == {None}
    assert ask.json("forecast", "-u", "ben", "--pool=gpu")["now"]["fair_share"] is None
    assert "fairway_pool_shares" not in ask.text("metrics")


def test_saved_sshare_output_has_the_pools_in_minutes(program, tmp_path):
    (tmp_path / "slurm.conf").write_text(slurm_conf(
        "PartitionName=a100", PriorityParameters="pool=gpu:a100",
        AccountingStorageTRES="license/pool_gpu"))
    # ana has used only the pool, and sshare cuts off 59 of her seconds.
    table = ("Account|User|RawShares|RawUsage|GrpTRESRaw\nroot|||9059|cpu=9,license/pool_gpu=150\n"
             " root|ana|1|9059|cpu=9,license/pool_gpu=150\n"
             " root|ben|1|0|cpu=0,license/pool_gpu=0\n")
    share = ("share", "-nPU", "-oUser,RawUsage,FairShare", "--config", tmp_path / "slurm.conf")
    done = Asker(program, table).run(*share, "--pool=default")
    assert done.stdout == "ana|0|1.000000\nben|0|1.000000\n" and "whole minutes" in done.stderr
    assert Asker(program, table).text(*share, "--pool=gpu").startswith("ana|9000|0.500000\n")
    without = "".join(line.rpartition("|")[0] + "\n" for line in table.splitlines())
    done = Asker(program, without).run(*share, "--pool=gpu")
    assert done.stdout == "ana||\nben||\n" and "GrpTRESRaw" in done.stderr
    assert "--config" in Asker(program, table).failure("share", "--pool=gpu")
    # JSON has seconds.
    usage = {**USAGE, "ana": ("lab", 0, 9059)}
    saved = Asker(program, site(usage)).text("share", "--json")
    assert "ana|9059|" in Asker(program, saved).text(*share, "--pool=gpu")


def test_why_takes_a_job_in_each_of_its_pools(program):
    jobs = [waiting(1, "ana", "gpu", "default"), waiting(2, "cat", "gpu"),
            waiting(3, "dan", "default")]
    ask = Asker(program, site(jobs=jobs))
    assert [(row["id"], row["pool"]) for row in ask.json("queue")["jobs"]] == [
        (1, "default"), (2, "gpu"), (3, "default"), (1, "gpu")]
    text = ask.text("why", 1)
    assert "FairShare 1.000000 in the default pool, rank 5" in text
    assert "also waits in pool gpu, where its fair-share term is 400" in text
    assert "ana in lab ranks below cat in art in pool gpu. The accounts" in ask.text("why", 1, 2)
    assert "usage in pool gpu, and that of job 3 from the usage in the default" in ask.text(
        "why", 2, 3)


@pytest.mark.parametrize("partition, turns", [(1, True), (0, False)])
def test_only_what_runs_in_a_pool_turns_a_lead_there(program, partition, turns):
    runs = {"id": 9, "user": "cat", "account": "art", "association": position("cat"),
            "state": "running", "partition": partition, "billing": 10, "start": NOW,
            "time_limit": DAY}
    jobs = [waiting(1, "ana", "gpu"), waiting(2, "cat", "gpu"), runs]
    after = Asker(program, site(jobs=jobs)).json("why", 1, 2)["turns_after_seconds"]
    # art passes lab after (9000 - 600) / 10 seconds, and a week's half-life hardly counts.
    assert after == (pytest.approx(840, abs=2) if turns else None)


def test_why_gives_a_standing_in_each_pool(program):
    ask = Asker(program, site())
    pools = ask.json("why", "--user", "ben")["pools"]
    assert [(one["pool"], one["partitions"], one["associations"][0]["fair_share"])
            for one in pools] == [("default", ["batch"], 0.8), ("gpu", ["a100"], 0.6)]
    assert "(partition a100):\nana in lab has FairShare 0.400000 in pool gpu" in ask.text("why")
    account = ask.json("why", "--account", "lab", "--pool", "gpu")
    assert [one["pool"] for one in account["pools"]] == ["gpu"]
    assert account["accounts"][0]["usage"] == 9000
    assert "nobody" in ask.failure("why", "--user", "nobody")


def test_forecast_follows_the_pool_of_the_job(program):
    ask = Asker(program, site(jobs=[waiting(1, "cat", "gpu")]))
    for options, pool, usage in ((["-u", "cat"], "default", 300), (["-j", 1], "gpu", 600),
                                 (["-u", "cat", "--pool", "gpu"], "gpu", 600)):
        report = ask.json("forecast", *options)
        assert (report["pool"], report["now"]["usage"]) == (pool, usage)
        assert report["now"]["fair_share"] == factors(pool)["cat"]
    assert "cannot run in the default pool" in ask.failure("forecast", "-j", 1, "--pool=default")


def test_verify_holds_each_term_to_its_pool(program):
    jobs = [waiting(1, "ana", "gpu", "default"), waiting(2, "cat", "gpu")]
    report = Asker(program, site(jobs=jobs)).json("verify")
    assert (report["jobs"]["compared"], report["differences"]) == (2, [])
    jobs[1] = {**waiting(2, "cat", "default"), "partition": 1}
    jobs[1]["placements"][0]["partition"] = 1
    done = Asker(program, site(jobs=jobs)).run("verify", "--json", check=False)
    (odd,) = json.loads(done.stdout)["differences"]
    assert (odd["pool"], odd["controller"], odd["fairway"], done.returncode) == ("gpu", 400, 800, 1)


def test_verify_sees_pools_that_exceed_the_whole(program):
    whole = json.loads(site())
    whole["pool_usage"]["by_pool"]["gpu"][position("dan")] = 500
    done = Asker(program, json.dumps(whole)).run("verify", "--json", check=False)
    assert [(one["user"], one["figure"]) for one in json.loads(done.stdout)["differences"]] == [
        ("dan", "RawUsage")]


def test_interleave_has_a_queue_for_each_pool(program):
    jobs = [waiting(1, "ana", "gpu", "default"), waiting(2, "cat", "gpu"),
            waiting(3, "cat", "default"), waiting(4, "ben", "gpu")]
    report = Asker(program, site(parameters={"interleave": True}, jobs=jobs)).json("metrics")
    best = {(one["labels"]["user"], one["labels"]["pool"]): one["value"]
            for one in report["metrics"]["fairway_interleave_best_factor"]["samples"]}
    assert best == pytest.approx({
        ("ana", "default"): 1, ("cat", "default"): 1 / 2,
        ("cat", "gpu"): 1, ("ben", "gpu"): 2 / 3, ("ana", "gpu"): 1 / 3})


def test_metrics_and_the_page_keep_private_data(program):
    lines = conf_lines("Pool=gpu Account=art Shares=3", "Pool=gpu User=ana Shares=2")
    ask = Asker(program, site(**lines))
    assert 'user="ben",partition="",pool="default"} 0.8\n' in ask.text("metrics")
    page = ask.text("policy")
    assert "The pool `gpu` has `a100`." in page and "| `art` | 3 | 75" in page and "`ana`" in page
    private = [{"key": "PrivateData", "value": "usage,partitions"},
               {"key": "AccountingStorageType", "value": "accounting_storage/slurmdbd"}]
    ask = Asker(program, site(config=private, **lines))
    for text in (ask.text("metrics"), ask.text("policy", "--json")):
        assert not any(name in text for name in ('"ana"', "`ana`", '"art"', "`art`", "a100"))


def test_an_anonymised_snapshot_gives_the_same_figures(program):
    config = [{"key": "PriorityParameters", "value": "pool=gpu:a100,refund=NODE_FAIL"},
              {"key": "AccountingStorageTRES", "value": "license/pool_gpu"}]
    ask = Asker(program, site(config=config, parameters={"refund_states": ["NODE_FAIL"]},
                              **conf_lines("Pool=gpu Account=lab Shares=100")))
    hidden = ask.text("snapshot", "--anonymise")
    assert not any(name in hidden for name in ("gpu", "a100", '"lab"'))
    assert "pool=pool1:partition2,refund=NODE_FAIL" in hidden and '["NODE_FAIL"]' in hidden
    ranks = list(column(ask, "gpu").values())
    assert list(column(Asker(program, hidden), "pool1").values()) == ranks == [0.8, 1, 0.4, 0.6]


TWO_KINDS = """\
NodeName=n1 CPUs=4
NodeName=g1 CPUs=4
PartitionName=batch Nodes=n1 Default=YES
PartitionName=a100 Nodes=g1
PriorityType=priority/fairway
PriorityWeightFairshare=1000
"""
#: ana has used GPUs and ben a few CPUs, when both wait for the CPUs that cat holds.
TRACE = [job(0, 4 * HOUR, user="ana", partition="a100"),
         job(0, HOUR, user="ben", partition="batch"),
         job(HOUR, 4 * HOUR, user="cat", partition="batch"),
         job(2 * HOUR, user="ben", partition="batch"), job(3 * HOUR, user="ana", partition="batch")]


@pytest.mark.parametrize("more", ["", ",interleave"])
def test_simulate_tries_a_pool_that_has_no_tres_yet(program, tmp_path, more):
    simulate = Simulator(program, tmp_path)
    for parameters, first in (("calc_period=60", 3), ("pool=gpu:a100", 4)):
        starts = simulate.starts(TRACE, conf=f"{TWO_KINDS}PriorityParameters={parameters}{more}\n")
        assert starts[first] < starts[7 - first]


def test_a_sweep_judges_all_runs_by_pool(program, tmp_path):
    simulate = Simulator(program, tmp_path)
    without, pooled = simulate.report(TRACE, "--vary=pool=,gpu:a100", conf=TWO_KINDS)["runs"]
    for run in (without, pooled):
        assert [(one["overall"]["name"], one["overall"]["jobs"]) for one in run["pools"]] == [
            ("default", 4), ("gpu", 1)]
        assert math.isclose(run["pools"][1]["overall"]["share_received"], 4 / 11)
        assert run["overall"]["fairness"] == run["pools"][0]["overall"]["fairness"] < 1
    assert any("license/pool_gpu" in note for note in pooled["notes"])
    # With no shares in the default pool, ana goes last again.
    starts = simulate.starts(TRACE, "--vary=pool=gpu:a100",
                             "--vary=fairway.conf:Pool:default:User:ana:Shares=0", conf=TWO_KINDS)
    assert starts[3] < starts[4]
