# SPDX-License-Identifier: GPL-2.0-or-later
"""Each pool is ranked as stock ranks a site that has only its usage and shares, and is charged
for the time that its partitions' jobs run.

FAIRWAY_POOL_SEEDS=N tries N sites.
"""

import os
import random

import pytest

from harness import (
    FAIRWAY, PARENT, STOCK, Account, Nodes, Tree, User, readings, slurm_release, state, wait_until,
)
from plugin.books import next_checkpoint, wait_saved
from plugin.crash_site import crash
from plugin.random_site import random_config, submit_random_job
from plugin.refund_site import is_recorded, refund
from plugin.view import plugin_errors

ALGORITHMS = [None, "NO_FAIR_TREE", "DEPTH_OBLIVIOUS"]
#: The partition in which each pool's jobs wait.
WAITS_IN = {"default": "long", "quick": "short", "big": "fat"}
FIGURES = ["NormShares", "RawUsage", "NormUsage", "EffectvUsage", "FairShare"]
COLUMNS = ["-aP", "-o", ",".join(["Account,User,Partition,RawShares,LevelFS", *FIGURES])]


def tres_ids(cluster):
    listing = cluster.sacctmgr("-nP show tres format=name,id")
    return {name: int(number) for name, number in (line.split("|") for line in listing.split())}


def draw_usage(rng, users):
    """Each account's first user has some, so that no two accounts tie."""
    firsts = {user.account: user for user in reversed(users)}.values()
    return {
        user: round(10 ** rng.uniform(2, 9), 3)
        * (user.usage > 0 and (user in firsts or rng.random() < 0.6))
        for user in users
    }


def draw_shares(rng, tree):
    """By account and user, the shares in a pool and those of the tree."""
    accounts = [each for each in tree.accounts if each.shares not in (0, PARENT)]
    users = [each for each in tree.users if not each.partition]
    return {
        **{(it.name, ""): (rng.randrange(1, 500), it.shares) for it in rng.sample(accounts, 2)},
        **{(it.account, it.name): (rng.choice([0, 40]), it.shares) for it in rng.sample(users, 2)},
    }


def set_shares(cluster, shares, which):
    for (account, user), both in shares.items():
        whose = f"user {user} where account={account}" if user else f"account {account}"
        words = f"-i modify {whose} set fairshare={both[which]}"
        cluster.run("sacctmgr", *words.split(), check=both[0] != both[1])


def figures_of(table, algorithm):
    """Only Fair Tree has a LevelFS. From 25.11 sshare gives an account no FairShare."""
    names = ["RawShares", *FIGURES, *["LevelFS"] * (algorithm is None)]
    return {
        (*key, name): float(row[name]) if row[name] not in ("", PARENT) else -1
        for key, row in readings.parse_shares(table).items() for name in names
        if key[1] or name != "FairShare" or slurm_release() < (25, 11)
    }


def differences(ours, stocks, tolerance):
    assert ours.keys() == stocks.keys()
    return {
        key: (ours[key], stocks[key]) for key in stocks
        if ours[key] != pytest.approx(stocks[key], abs=tolerance, rel=1e-7)
    }


def terms_in(cluster, pool):
    return {
        (row["job"], row.get("qos"), name): float(row[name] or 0) for row in cluster.sprio()
        for name in ("priority", "fairshare") if row["partition"] == WAITS_IN[pool]
    }


@pytest.mark.parametrize("seed", range(1, 1 + int(os.environ.get("FAIRWAY_POOL_SEEDS", 1))))
def test_each_pool_is_stocks_site_with_only_its_usage_and_shares(make_cluster, seed):
    rng = random.Random(seed)
    config = random_config(rng)
    usage = {pool: draw_usage(rng, config.tree.users) for pool in WAITS_IN}
    shares = {pool: draw_shares(rng, config.tree) for pool in WAITS_IN} | {"quick": {}}
    lines = [
        f"Pool={pool} Account={account} {f'User={user}' * bool(user)} Shares={both[0]}\n"
        for pool in shares for (account, user), both in shares[pool].items()
    ]
    cluster = make_cluster(
        config, slurmd=False, files={**config.files, "fairway.conf": "".join(lines)},
        settings={
            **config.settings, "PriorityWeightAge": 0,
            "PriorityParameters": "pool=quick:short,pool=big:fat+open",
            "AccountingStorageTRES": "gres/fpga,license/pool_quick,license/pool_big",
        },
    )
    for _ in range(24):
        submit_random_job(cluster, rng)
    saved = cluster.copy_state()
    ids, carriers = cluster.association_ids(), tres_ids(cluster)

    def start(plugin, algorithm, rows):
        by_id = {ids[it.account, it.name, it.partition]: rows(it) for it in config.tree.users}
        state.write_pool_usage(saved, by_id, cluster.clock.now())
        # Without an earlier cycle, stock's first would skip the jobs.
        state.write_last_decay(saved, *[int(cluster.clock.now()) - 5] * 2)
        is_late = plugin == STOCK and algorithm == "DEPTH_OBLIVIOUS"
        cluster.configure({"PriorityFlags": algorithm}, plugin=plugin, hurry_stock=is_late)
        cluster.rewind(saved)
        if is_late:
            cluster.shares()
            cluster.wait_cycle()
        # These get their terms on submission, not from a cycle.
        for user in config.tree.users[3:12:4]:
            cluster.submit(f"-A{user.account} -pshort,long,fat -t5", user=user.name)

    def pooled(user):
        parts = {carriers[f"pool_{pool}"]: usage[pool][user] for pool in ("quick", "big")}
        return usage["default"][user] + sum(parts.values()), parts

    ours = {}
    for algorithm in ALGORITHMS:
        start(FAIRWAY, algorithm, pooled)
        for pool in WAITS_IN:
            table = cluster.fairway("share", "--pool", pool, *COLUMNS).stdout
            ours[pool, algorithm] = figures_of(table, algorithm), terms_in(cluster, pool)
    assert plugin_errors(cluster) == []

    for pool in WAITS_IN:
        set_shares(cluster, shares[pool], 0)
        for algorithm in ALGORITHMS:
            start(STOCK, algorithm, lambda user: (usage[pool][user], {}))
            figures, terms = ours[pool, algorithm]
            stocks = figures_of(cluster.run("sshare", *COLUMNS).stdout, algorithm)
            assert differences(figures, stocks, 1.1e-6) == {}, (pool, algorithm)
            assert differences(terms, terms_in(cluster, pool), 1) == {}, (pool, algorithm)
            assert len(set(terms.values())) > 8
        set_shares(cluster, shares[pool], 1)


TREE = Tree([Account("lab")], [User(name, "lab") for name in ("ana", "ben", "cem", "dai", "eva")])
#: A second is then a whole number of the minutes in which Slurm shows TRES usage.
CPUS = 60


@pytest.fixture(scope="module")
def cluster(make_module_cluster):
    return make_module_cluster(
        tree=TREE, nodes=[Nodes(cpus=1000)],
        partitions=[
            "cpu Nodes=ALL Default=YES", "gpu Nodes=ALL TRESBillingWeights=CPU=2",
            "cpu_wait Nodes=ALL State=DOWN", "gpu_wait Nodes=ALL State=DOWN",
        ],
        settings={"AccountingStorageEnforce": "associations"},
    )


def use(cluster, parameters, **parts):
    cluster.restart({
        "PriorityParameters": f"calc_period=600,{parameters}",
        "AccountingStorageTRES": "license/pool_gpu,license/pool_more",
    }, **parts)
    cluster.hail_nodes()


def run(cluster, user, partition):
    """Returns its seconds, once they are charged."""
    before = cluster.association_usage()["lab", user].raw
    job = cluster.allocate(f"-c{CPUS} -t60 -p{partition}", user=user)
    cluster.clock.wait_past(cluster.job(job).start + 1)
    cluster.cancel(job)
    wait_until(lambda: cluster.association_usage()["lab", user].raw > before, "the charge")
    return cluster.job(job).end - cluster.job(job).start


def pool_usage(cluster, user, pool="gpu"):
    return 60 * cluster.association_usage()["lab", user].tres_minutes[f"license/pool_{pool}"]


def test_what_is_ignored_is_logged_by_name_and_a_new_tres_reaches_deleted_users(cluster):
    gone = run(cluster, "dai", "cpu")
    wait_until(
        lambda: cluster.run("sacctmgr", "-i", "delete", "user", "dai", check=False).returncode == 0,
        "slurmdbd to hear of the job's end",
    )
    cluster.restart({"PriorityParameters": "pool=gpu:gpu"})
    assert "AccountingStorageTRES=license/pool_gpu" in plugin_errors(cluster)[-1]

    use(cluster, "pool=gpu:gpu+gpuu,pool=more:gpu")
    unknown, shared = plugin_errors(cluster)[-2:]
    assert "gpuu" in unknown and "partition gpu is in pools gpu and more" in shared
    seconds = run(cluster, "cem", "gpu")
    wait_until(
        lambda: cluster.run("sacctmgr", "-i", "delete", "user", "cem", check=False).returncode == 0,
        "slurmdbd to hear of the job's end",
    )
    wait_until(lambda: ("lab", "cem") not in cluster.association_usage(), "the deletion")
    for plugin in (STOCK, FAIRWAY):
        cluster.swap_plugin(plugin)
        assert pool_usage(cluster, "") == 2 * CPUS * seconds
        assert cluster.association_usage()["lab", ""].raw == CPUS * (2 * seconds + gone)


def test_a_running_job_follows_its_partition_from_pool_to_pool_and_through_a_crash(cluster):
    use(cluster, "")
    job = cluster.allocate(f"-c{CPUS} -t60 -pgpu", user="ana")
    times = [cluster.job(job).start]
    for parameters in ("pool=gpu:gpu", "pool=more:gpu", ""):
        cluster.clock.wait_past(times[-1] + 1)
        if parameters == "pool=more:gpu":
            wait_saved(cluster)
            crash(cluster)
        with next_checkpoint(cluster):
            cluster.reconfigure({"PriorityParameters": f"calc_period=600,{parameters}"})
        times.append(int(cluster.clock.now()))
    cluster.cancel(job)
    cluster.restart()
    ran = cluster.job(job)
    assert cluster.association_usage()["lab", "ana"].raw == 2 * CPUS * (ran.end - ran.start)
    parts = [pool_usage(cluster, "ana", pool) / (2 * CPUS) for pool in ("gpu", "more")]
    assert all(part >= 1 for part in parts) and sum(parts) < ran.end - ran.start
    assert sum(parts) <= times[3] - times[0] - 1

    wait_until(lambda: is_recorded(cluster, job, ran.start), "slurmdbd to hear of the end")
    refund(cluster, ran)
    assert [pool_usage(cluster, "ana", pool) for pool in ("gpu", "more")] == [0, 0]


def test_interleave_deals_each_pool_apart_and_a_bad_file_keeps_the_shares(cluster):
    use(cluster, "interleave,pool=gpu:gpu+gpu_wait")
    run(cluster, "eva", "gpu")
    run(cluster, "ben", "cpu")
    for user in ("eva", "ben"):
        cluster.submit("-pcpu_wait,gpu_wait -t5", user=user)

    def leaders():
        rows = sorted(cluster.sprio(), key=lambda row: int(row["fairshare"]))
        assert len({(row["partition"], row["fairshare"]) for row in rows}) == 4
        return {row["partition"]: row["user"] for row in rows}

    cluster.restart()
    assert leaders() == {"cpu_wait": "eva", "gpu_wait": "ben"}
    for text in ("Pool=gpu User=ben Shares=0\n", "Pool=gpu User=ben Shares=many\n"):
        cluster.restart(files={"fairway.conf": text})
        assert leaders() == {"cpu_wait": "eva", "gpu_wait": "eva"}
    assert "keeping the last good shares" in plugin_errors(cluster)[-1]

    use(cluster, "policy=htcondor,pool=gpu:gpu", files={"fairway.conf": "Version=1\n"})
    assert "pool=gpu:gpu" in plugin_errors(cluster)[-1] and "htcondor" in plugin_errors(cluster)[-1]
