# SPDX-License-Identifier: GPL-2.0-or-later
"""Real jobs fill Maui's fair-share windows, which then outlast each fault."""

import shutil
import time

import pytest

from harness import FAIRWAY, STOCK, Account, Tree, User, mounts, wait_until
from plugin.books import wait_saved

DAY = 86400
CPUS = 8
#: Processor-seconds that somebody else has used.
OTHERS = 10_000

# A waiting job's priority is 1e9 times the part of all usage that is not its credentials'.
RULES = "FSPolicy=DedicatedPS FSInterval=1-00:00:00 QueueTimeWeight=0\n" + "".join(
    f"FS{kind}Weight=2000000\n{kind}=DEFAULT FSTarget=100\n"
    for kind in ("User", "Group", "Account", "QOS", "Class")
)


class Meter:
    """Compares the usage in the windows, read from a priority, with what the jobs' times give."""

    def __init__(self, cluster):
        self.cluster = cluster
        self.probe = cluster.submit("--begin=now+1000days", user="ana")
        self.owed = 0

    def used(self):
        self.cluster.wait_cycle()
        return OTHERS * (1e9 / self.cluster.job(self.probe).priority - 1)

    def start(self):
        self.cluster.hail_nodes()
        job = self.cluster.allocate(f"--ntasks={CPUS} --time=30-0", user="ana")
        self.cluster.wait_cycle()
        return job

    def end(self, job, stepped=0):
        self.cluster.cancel(job)
        ran = self.cluster.job(job)
        assert ran.end - stepped > ran.start
        self.owed += CPUS * (ran.end - stepped - ran.start)

    def check(self):
        assert self.used() == pytest.approx(self.owed, abs=0.01)


@pytest.fixture(scope="module")
def meter(make_module_cluster):
    mounts.make_mounts_private()
    history = f"Window={int(time.time())} Total={OTHERS} Length=00:00:01\n"
    return Meter(make_module_cluster(
        tree=Tree([Account("lab")], [User("ana", "lab")]), backup=True, clock_speed=1,
        settings={"PriorityParameters": "policy=maui,calc_period=1", "Licenses": "tool:1"},
        files={"fairway.conf": RULES + history},
    ))


def test_restart_and_reconfigure(meter):
    job = meter.start()
    meter.cluster.restart()
    meter.cluster.reconfigure()
    meter.end(job)
    meter.check()


def test_kill_also_during_a_save(meter):
    ended, running = meter.start(), meter.start()
    meter.end(ended)
    wait_saved(meter.cluster, meter.probe)
    meter.cluster.kill_controller()
    for step in (1, 3, 5):
        meter.cluster.crash_while_saving(step)
    meter.cluster.start_controller()
    meter.end(running)
    meter.check()


def test_kill_and_a_removed_usage_file(meter):
    """Slurm's usage starts afresh, and the windows go on from the checkpoint."""
    cluster = meter.cluster
    cluster.restart()
    ended, running = meter.start(), meter.start()
    meter.end(ended)
    wait_saved(meter.cluster, meter.probe)
    cluster.kill_controller()
    for each in cluster.state_dir.glob("assoc_usage*"):
        each.unlink()
    logged = len(cluster.log())
    # From 25.05 slurmctld starts without the file only if it is told to.
    cluster.start_controller("-i")
    assert "set aside" in cluster.log()[logged:]
    meter.end(running)
    meter.check()


def test_swap_to_stock_and_back(meter):
    cluster = meter.cluster
    ended, running = meter.start(), meter.start()
    cluster.swap_plugin(STOCK)
    meter.end(ended)
    cluster.swap_plugin(FAIRWAY)
    meter.end(running)
    meter.check()


def test_slurmdbd_down_while_running_and_at_the_start(meter):
    cluster = meter.cluster
    first, second = meter.start(), meter.start()
    cluster.slurmdbd.kill()
    meter.end(first)
    cluster.restart()
    meter.end(second)
    meter.check()
    cluster.start_slurmdbd()
    # slurmctld replaces all its associations when slurmdbd is back, and then knows this one.
    cluster.sacctmgr("add account latecomer")
    wait_until(lambda: ("latecomer", "") in cluster.association_usage(), "slurmdbd's tree")
    meter.check()


def test_a_tres_is_added_after_a_kill(meter):
    ended, running = meter.start(), meter.start()
    meter.end(ended)
    wait_saved(meter.cluster, meter.probe)
    meter.cluster.kill_controller()
    meter.cluster.configure({"AccountingStorageTRES": "license/tool"})
    meter.cluster.start_controller()
    meter.end(running)
    meter.check()


def test_backup_takes_over_and_hands_back(meter):
    cluster = meter.cluster
    job = meter.start()
    cluster.start_backup()
    cluster.take_over()
    cluster.wait_cycle()
    cluster.start_controller()
    cluster.backup.kill()
    meter.end(job)
    meter.check()


def test_state_folder_full_or_read_only(meter):
    cluster = meter.cluster
    saved = cluster.copy_state()
    with mounts.small_file_system(cluster.state_dir):
        shutil.copytree(saved, cluster.state_dir, dirs_exist_ok=True)
        cluster.start_controller()
        for count, trouble in enumerate((mounts.full, mounts.read_only)):
            job = meter.start()
            with trouble(cluster.state_dir):
                wait_until(lambda: cluster.log().count("cannot save state") > count, "the error")
                meter.end(job)
            wait_until(lambda: cluster.log().count("being saved again") > count, "the recovery")
        wait_saved(meter.cluster, meter.probe)
        cluster.kill_controller()
        cluster.start_controller()
        meter.check()
        saved = cluster.copy_state()
    cluster.rewind(saved)


def test_a_broken_file_keeps_the_policy_and_its_windows(meter):
    cluster = meter.cluster
    good = cluster.config.files
    job = meter.start()
    cluster.restart(files={"fairway.conf": "FSDepth=many\n"})
    assert "fairway.conf:1: FSDepth=many" in cluster.log()
    meter.end(job)
    meter.check()
    cluster.configure(files=good)


def test_clock_steps(meter):
    clock = meter.cluster.clock
    job = meter.start()
    for step in (2 * DAY, -DAY):
        clock.step(step)
        meter.cluster.wait_cycle()
    meter.end(job, stepped=DAY)
    # The step that the plugin sees is rounded to a second.
    used = meter.used()
    assert used == pytest.approx(meter.owed, abs=2 * CPUS)

    clock.step(365 * DAY)
    meter.cluster.wait_cycle()
    assert meter.cluster.job(meter.probe).priority == 1
    clock.step(-365 * DAY)
    assert meter.used() == pytest.approx(used, abs=0.01)
