# SPDX-License-Identifier: GPL-2.0-or-later
"""With real jobs running, usage ends within 0.1% of the closed form, and TRESRunMins at 0."""

import random
import shutil
import signal
import time

import pytest

from harness import FAIRWAY, STOCK, Nodes, mounts, wait_until
from plugin.books import Books, payers_tree, wait_saved
from plugin.view import plugin_errors

HOUR = 3600
CHECKPOINT = "priority_fairway_checkpoint"
JOURNAL = "priority_fairway_journal"


@pytest.fixture(scope="module")
def cluster(make_module_cluster):
    mounts.make_mounts_private()
    return make_module_cluster(
        tree=payers_tree(), nodes=[Nodes(cpus=4000, memory=1000000)], backup=True,
        # A command that meets a backup on standby sleeps for half of SlurmctldTimeout.
        settings={
            "PriorityDecayHalfLife": HOUR // 60, "Licenses": "tool:20", "SlurmctldTimeout": 20,
        },
    )


@pytest.fixture
def books(cluster):
    """Afterwards, the root has the sum of all users."""
    if not cluster.slurmdbd.running:
        cluster.start_slurmdbd()
    cluster.backup.kill()
    if not cluster.controller.running or cluster.config.plugin != FAIRWAY:
        cluster.swap_plugin(FAIRWAY)
    cluster.hail_nodes()
    books = Books(cluster, HOUR)
    yield books
    books.end_all()
    usage = cluster.association_usage()
    users = sum(each.raw for key, each in usage.items() if key[1])
    assert usage["root", ""].raw == pytest.approx(users, abs=0.2)


def start_jobs(books, payers, count):
    """Batch jobs of two users, with enough CPUs that a lost second shows in TRESRunMins."""
    users = [next(payers), next(payers)]
    jobs = [books.submit(users[index % 2], 60 + index) for index in range(count)]
    books.run_for(1)
    return jobs


def test_swap_to_stock_and_back(cluster, books, payers):
    jobs = start_jobs(books, payers, 6)
    cluster.cancel(jobs.pop())
    for plugin in (STOCK, FAIRWAY, STOCK, FAIRWAY):
        cluster.swap_plugin(plugin)
        books.check(fresh=False)
        cluster.cancel(jobs.pop())
    assert "another plugin has run since the checkpoint" in cluster.log()
    books.settle()


def test_kill_at_20_seeded_moments(cluster, books, payers):
    """Fourteen are steps of the first saves after a start, and six are between saves."""
    rng = random.Random(9)
    jobs = start_jobs(books, payers, 12)
    wait_saved(cluster)
    steps = [*range(1, 11), *rng.sample(range(11, 16), 4)]
    rng.shuffle(steps)
    for moment in range(6):
        time.sleep(rng.uniform(0, 0.6))
        # Its end may or may not be saved. If not, slurmctld ends it again, later.
        cluster.run("scancel", jobs.pop())
        time.sleep(rng.uniform(0, 0.6))
        cluster.kill_controller()
        for step in steps[moment::6]:
            cluster.crash_while_saving(step)
        cluster.start_controller()
    books.settle()


def test_kill_between_the_last_save_of_usage_and_the_checkpoint(cluster, books, payers):
    """A primary finds the same when it starts before the backup has finished handing back."""
    start_jobs(books, payers, 2)
    usual = cluster.config
    cluster.restart(
        {"PriorityParameters": "calc_period=600"}, controller_env={"DECAY_DIE_SAVED": "1"},
        preload=[cluster.services.library("decay_thread")],
    )
    wait_until(lambda: time.time() > cluster.last_cycle() + 1.1, "time that no cycle has charged")
    assert cluster.controller.stop() == -signal.SIGKILL
    cluster.config = usual
    cluster.restart()
    books.settle()


def test_an_ended_job_is_paid_though_slurmctld_forgets_it(cluster, books, payers):
    """Only the journal knows of it."""
    name = next(payers)
    earlier = cluster.copy_state()
    cluster.start_controller()
    cluster.hail_nodes()
    job = books.allocate(name, 100)
    books.run_for(1)
    cluster.cancel(job)
    books.check()
    owed = books.owed(then := cluster.last_cycle())[name, name]
    cluster.kill_controller()
    for each in cluster.state_dir.glob("job_state*"):
        each.unlink()
    shutil.copy(earlier / "job_state", cluster.state_dir)
    cluster.configure({"FirstJobId": job + 1})
    cluster.start_controller()
    assert job not in cluster.jobs()
    owed *= 2 ** ((then - cluster.last_cycle()) / HOUR)
    assert cluster.association_usage()[name, name].raw == pytest.approx(owed, rel=1e-3)


@pytest.mark.parametrize("name", [CHECKPOINT, JOURNAL])
def test_a_damaged_file_of_our_own(cluster, books, payers, name):
    start_jobs(books, payers, 2)
    cluster.stop_controller()
    logged = len(plugin_errors(cluster))
    data = bytearray((cluster.state_dir / name).read_bytes())
    if name == CHECKPOINT:
        data[len(data) // 2] ^= 1
    else:
        data += b"a torn record"
    (cluster.state_dir / name).write_bytes(data)
    cluster.start_controller()
    assert name in " ".join(plugin_errors(cluster)[logged:])
    books.settle()


def test_backup_takes_over_and_hands_back(cluster, books, payers):
    """First each gives way in good order, and then each dies."""
    jobs = start_jobs(books, payers, 6)
    wait_saved(cluster)
    cluster.start_backup()
    for crash in (False, True):
        if crash:
            cluster.kill_controller()
        cluster.take_over()
        books.check()
        cluster.cancel(jobs.pop())
        if crash:
            cluster.backup.kill()
        cluster.start_controller()
        books.check()
        cluster.cancel(jobs.pop())
    books.settle()


def test_slurmdbd_down_while_running(cluster, books, payers):
    jobs = start_jobs(books, payers, 4)
    cluster.slurmdbd.kill()
    cluster.cancel(jobs.pop())
    books.check()
    cluster.start_slurmdbd()
    cluster.cancel(jobs.pop())
    books.settle()


def test_slurmdbd_down_at_the_start(cluster, books, payers):
    jobs = start_jobs(books, payers, 4)
    cluster.stop_controller()
    cluster.slurmdbd.stop()
    cluster.start_controller()
    cluster.cancel(jobs.pop())
    books.check()
    cluster.start_slurmdbd()
    # slurmctld replaces all its associations when slurmdbd is back, and then knows this one.
    cluster.sacctmgr("add account latecomer")
    wait_until(lambda: ("latecomer", "") in cluster.association_usage(), "slurmdbd's tree")
    cluster.cancel(jobs.pop())
    books.settle()


def test_state_folder_full_or_read_only(cluster, books, payers):
    jobs = start_jobs(books, payers, 4)
    saved = cluster.copy_state()
    troubles = {mounts.full: "No space left on device", mounts.read_only: "Read-only file system"}
    with mounts.small_file_system(cluster.state_dir):
        shutil.copytree(saved, cluster.state_dir, dirs_exist_ok=True)
        cluster.start_controller()
        for trouble, cause in troubles.items():
            recoveries = cluster.log().count("state is being saved again")
            with trouble(cluster.state_dir):
                wait_until(lambda: cause in " ".join(plugin_errors(cluster)), "the error")
                cluster.cancel(jobs.pop())
            wait_until(
                lambda: cluster.log().count("state is being saved again") > recoveries, "recovery"
            )
            books.check()
        cluster.kill_controller()
        cluster.start_controller()
        books.settle()
        saved = cluster.copy_state()
    cluster.rewind(saved)


def test_a_tres_is_added(cluster, books, payers):
    """After a crash, so that the checkpoint and the journal are of the old layout."""
    jobs = start_jobs(books, payers, 3)
    wait_saved(cluster)
    cluster.cancel(jobs.pop())
    cluster.kill_controller()
    cluster.configure({"AccountingStorageTRES": "license/tool"})
    cluster.start_controller()
    cluster.hail_nodes()
    name = next(payers)
    books.allocate(name, 20, "--licenses=tool:20")
    books.run_for(4)
    books.settle()
    usage = cluster.association_usage()
    assert usage[name, name].tres_minutes["license/tool"] >= 1
    assert usage[name, name].tres_run_minutes["license/tool"] == 0
    for key in books.reserved(0):
        assert usage[key].tres_minutes["cpu"] == pytest.approx(usage[key].raw // 60, abs=1)
