# SPDX-License-Identifier: GPL-2.0-or-later
"""The ten faults of doc/faults.md. On Slurm 22.05 each case is also seen to trip stock."""

import shutil
import struct

import pytest

from harness import FAIRWAY, STOCK, Account, CommandError, Nodes, Tree, User, state, wait_until
from plugin.books import Books, payers_tree
from plugin.view import View, plugin_errors

HOUR = 3600
PLUGINS = [FAIRWAY, pytest.param(STOCK, marks=pytest.mark.slurm(before="23.2"))]


def two_accounts(b_shares=1):
    usage = {"a1": 10, "a2": 90, "b1": 30 * b_shares, "b2": 70 * b_shares}
    return Tree(
        [Account("a"), Account("b", shares=b_shares)],
        [User(name, name[0], usage=amount) for name, amount in usage.items()],
    )


@pytest.fixture(scope="module")
def idle_site(make_module_cluster):
    cluster = make_module_cluster(plugin=STOCK, tree=two_accounts(), slurmd=False, hurry_stock=True)
    return cluster, cluster.copy_state()


def fair_shares(cluster):
    shares = cluster.shares()
    return [float(shares[name[0], name]["FairShare"]) for name in ("a1", "b1", "b2", "a2")]


@pytest.mark.parametrize("plugin", PLUGINS)
def test_fault_1_tied_accounts(idle_site, plugin):
    cluster, saved = idle_site
    cluster.configure({"PriorityFlags": None}, plugin=plugin)
    cluster.rewind(saved)
    if plugin == STOCK:
        # It goes through one account and then the other, in either order.
        assert fair_shares(cluster) in ([0.8, 0.6, 0.2, 0.6], [0.6, 0.8, 0.6, 0.2])
    else:
        assert fair_shares(cluster) == [0.8, 0.6, 0.4, 0.2]


@pytest.mark.parametrize("plugin", PLUGINS)
def test_fault_3_switching_the_algorithm(idle_site, plugin):
    cluster, saved = idle_site
    cluster.configure({"PriorityFlags": "NO_FAIR_TREE"}, plugin=STOCK)
    cluster.rewind(saved)
    after_restart = View.of(cluster)

    cluster.configure({"PriorityFlags": None}, plugin=plugin)
    cluster.rewind(saved)
    cluster.reconfigure({"PriorityFlags": "NO_FAIR_TREE"})
    cluster.cycle()
    norm_shares = cluster.shares()["a", "a1"]["NormShares"]
    if plugin == STOCK:
        assert norm_shares == "0.500000"
    else:
        assert norm_shares == "0.166667"
        View.of(cluster).assert_like(after_restart)


def test_fault_1_ratios_tie_despite_rounding(idle_site):
    cluster, _ = idle_site
    cluster.sacctmgr("modify account b set fairshare=7")
    cluster.kill_controller()
    cluster.configure({"PriorityFlags": None}, plugin=FAIRWAY)
    cluster.seed_usage(two_accounts(b_shares=7).users)
    cluster.start_controller()
    found = fair_shares(cluster)
    cluster.sacctmgr("modify account b set fairshare=1")
    assert found == [0.8, 0.6, 0.4, 0.2]


@pytest.fixture(scope="module")
def cluster(make_module_cluster):
    return make_module_cluster(
        tree=payers_tree(), nodes=[Nodes(cpus=2000)], clock_speed=1, hurry_stock=True,
        settings={"PriorityDecayHalfLife": 60},
    )


@pytest.fixture(scope="module", params=PLUGINS)
def plugin(request):
    return request.param


@pytest.fixture
def books(cluster, plugin):
    enforce = {"AccountingStorageEnforce": "limits,qos"}
    as_wanted = cluster.config.plugin == plugin and cluster.controller.running
    if not as_wanted or cluster.setting("AccountingStorageEnforce") != "limits,qos":
        cluster.restart(enforce, plugin=plugin)
    cluster.hail_nodes()
    books = Books(cluster, HOUR)
    yield books
    if cluster.controller.running:
        books.end_all()


def charged_and_owed(books, name):
    now = books.cluster.last_cycle()
    return books.cluster.association_usage()[name, name].raw, books.owed(now)[name, name]


def running_minutes(cluster, name):
    return cluster.association_usage()[name, name].tres_run_minutes["cpu"]


def test_fault_2_decay_of_new_usage(cluster, plugin, books, payers):
    """An hour passes between two cycles, at a half-life of an hour."""
    name = next(payers)
    books.allocate(name, 100)
    cluster.stop_controller()
    cluster.clock.step(HOUR)
    cluster.start_controller()
    if plugin == STOCK:
        charged, owed = charged_and_owed(books, name)
        assert charged / owed == pytest.approx(0.69, abs=0.02)
    else:
        books.check(tolerance=1e-6)


def test_fault_4_kill(cluster, plugin, books, payers):
    name = next(payers)
    books.allocate(name, 100)
    cluster.restart()
    began = cluster.last_cycle()
    wait_until(lambda: cluster.last_cycle() >= began + 2, "two seconds of use")
    cluster.kill_controller()
    cluster.start_controller()
    if plugin == STOCK:
        books.end_all()
        charged, owed = charged_and_owed(books, name)
        assert charged < owed - 150
    else:
        books.settle()


def test_fault_8_restart_during_a_suspension(cluster, plugin, books, payers):
    def suspend_across_a_restart():
        name = next(payers)
        job = books.allocate(name, 600)
        books.run_for(1)
        cluster.scontrol(f"suspend {job}")
        cluster.restart()
        cluster.scontrol(f"resume {job}")
        books.end_all()
        return name

    def leaks():
        name = suspend_across_a_restart()
        cluster.cycle()
        return running_minutes(cluster, name) > 0

    if plugin == STOCK:
        # How much stock leaks depends on where the seconds fall, and now and then it is nothing.
        assert any(leaks() for _ in range(3))
    else:
        suspend_across_a_restart()
        books.check()


def test_fault_9_time_limit_cut_below_the_elapsed_time(cluster, plugin, books, payers):
    name = next(payers)
    books.allocate(name, 100)
    cut = books.allocate(name, 100)
    cluster.stop_controller()
    cluster.clock.step(600)
    cluster.start_controller()
    cluster.scontrol(f"update JobId={cut} TimeLimit=1")
    cluster.run("scancel", cut, check=False)
    cluster.wait_state(cut, "CANCELLED", "TIMEOUT")
    if plugin == STOCK:
        own = books.reserved(cluster.wait_cycle())[name, name]
        assert running_minutes(cluster, name) < own - 500
    else:
        books.check()
        books.settle()


def test_fault_10_short_job_without_limits(cluster, plugin, books, payers):
    """The job starts and ends between two cycles, which are an hour apart."""
    name = next(payers)
    rare = {"AccountingStorageEnforce": "qos", "PriorityCalcPeriod": 60, "PriorityParameters": None}
    usual = {key: cluster.setting(key) for key in rare}
    cluster.restart(rare, hurry_stock=False)
    cluster.hail_nodes()
    books.allocate(name, 1000)
    books.run_for(1)
    books.end_all()
    cluster.restart(usual | {"AccountingStorageEnforce": "qos"}, hurry_stock=True)
    if plugin == STOCK:
        charged, owed = charged_and_owed(books, name)
        assert charged == 0 and owed > 900
    else:
        books.check()
        books.check()


def stamp(seconds):
    return struct.pack(">qq", seconds, seconds)


#: What becomes of priority_last_decay_ran, under the number of the fault.
DAMAGE = {
    "5-truncated": lambda good: good[:11],
    "6-empty": lambda good: b"",
    "6-missing": lambda good: None,
    "6-zeroed": lambda good: stamp(0),
    "7-one": lambda good: stamp(1),
    "7-all-ff": lambda good: stamp(-1),
    "7-future": lambda good: stamp(struct.unpack(">q", good[:8])[0] + 10**8),
}


@pytest.fixture(scope="class")
def busy_site(make_module_cluster):
    """Two jobs have run for ten minutes when slurmctld stops, and one of them has ended."""
    cluster = make_module_cluster(
        tree=payers_tree(2), nodes=[Nodes(cpus=200)], clock_speed=1,
        settings={"PriorityDecayHalfLife": 60},
    )
    books = Books(cluster, HOUR)
    books.allocate("payer0", 100)
    ended = books.allocate("payer1", 100)
    cluster.stop_controller()
    cluster.clock.step(600)
    cluster.start_controller()
    cluster.cancel(ended)
    return cluster, books, cluster.copy_state()


class TestDamagedDecayFile:
    @staticmethod
    def start_damaged(cluster, saved, damage, with_checkpoint):
        copy = shutil.copytree(saved, cluster.folder / "damaged")
        try:
            file = copy / state.LAST_DECAY
            data = DAMAGE[damage](file.read_bytes())
            for each in [file, *([] if with_checkpoint else copy.glob("priority_fairway*"))]:
                each.unlink()
            if data is not None:
                file.write_bytes(data)
            cluster.rewind(copy)
        finally:
            shutil.rmtree(copy)

    @pytest.mark.parametrize("with_checkpoint", [True, False], ids=["checkpoint", "no-checkpoint"])
    @pytest.mark.parametrize("damage", DAMAGE)
    def test_faults_5_to_7(self, busy_site, damage, with_checkpoint):
        cluster, books, saved = busy_site
        logged = len(plugin_errors(cluster))
        cluster.configure(plugin=FAIRWAY)
        self.start_damaged(cluster, saved, damage, with_checkpoint)
        assert state.LAST_DECAY in " ".join(plugin_errors(cluster)[logged:])
        # assoc_usage alone is dated when it is written, a moment after the last charge.
        books.check(tolerance=1e-6 if with_checkpoint else 1e-2, fresh=False)

    @pytest.mark.slurm(before="23.2")
    @pytest.mark.parametrize("damage", ["5-truncated", "6-empty", "7-one"])
    def test_faults_5_to_7_in_stock(self, busy_site, damage):
        cluster, books, saved = busy_site
        cluster.configure(plugin=STOCK)
        if damage == "5-truncated":
            with pytest.raises(CommandError, match="fatal: Incomplete priority last decay"):
                self.start_damaged(cluster, saved, damage, with_checkpoint=False)
            return
        self.start_damaged(cluster, saved, damage, with_checkpoint=False)
        if damage == "6-empty":
            charged, owed = charged_and_owed(books, "payer0")
            assert charged > 1.5 * owed
        else:
            charged, owed = charged_and_owed(books, "payer1")
            assert charged == 0 and owed > 10000
