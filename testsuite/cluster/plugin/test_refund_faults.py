# SPDX-License-Identifier: GPL-2.0-or-later
"""A refund applies exactly once, or not at all, whatever befalls slurmctld and its files."""

import os
import shutil
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import FAIRWAY, STOCK, mounts, state, wait_until
from job_table import records
from plugin.books import wait_saved
from plugin.crash_site import crash, raw, start_site, wait_journal
from plugin.refund_site import changes, cost, ended_job, is_recorded, refund
from plugin.view import plugin_errors


@pytest.fixture(scope="module")
def cluster(make_module_cluster):
    mounts.make_mounts_private()
    return start_site(make_module_cluster, {"SlurmctldTimeout": "20"}, backup=True)


@pytest.fixture(scope="module")
def job(cluster):
    """Each test refunds a little more of it."""
    ran = ended_job(cluster)
    wait_saved(cluster)
    return ran


def assert_refunded(cluster, job, percent):
    left = pytest.approx(cost(job) * (1 - percent / 100), abs=0.011)
    assert raw(cluster, "arts", "cem") == left and raw(cluster, "arts") == left
    assert cluster.qos_usage()["normal"].raw == left


def test_a_forgotten_job_gets_nothing_back_for_the_time_that_slurmctld_was_down(make_cluster):
    cluster = start_site(make_cluster)
    other = ended_job(cluster)
    forgotten = cluster.job(cluster.allocate("-c10 -t60", user="cem"))
    wait_until(lambda: records(cluster, forgotten.id), "slurmdbd to hear of the start")
    wait_journal(cluster)
    cluster.kill_controller()
    cluster.clock.wait_past(time.time() + 4)
    # Without this file, the job's record is ended at the restart in any release.
    (cluster.state_dir / "node_state").unlink(missing_ok=True)
    cluster.start_controller("-c")
    wait_until(lambda: is_recorded(cluster, forgotten.id, forgotten.start), "the job's record")
    assert raw(cluster, "arts", "cem") >= cost(other) + 10
    refund(cluster, forgotten)
    assert raw(cluster, "arts", "cem") == cost(other)


def test_a_kill_at_each_stage_of_saving(cluster, job):
    """The command first reads the usage. Its second request is the refund."""
    usual = cluster.config
    crashing = [cluster.services.library("decay_thread")]
    recorded = set()
    for percent, step in enumerate([2, 6, 7, 9, 12, 16, 20], 1):
        cluster.restart(
            preload=crashing, controller_env={"DECAY_COUNT_FROM": "2", "DECAY_DIE_AT": str(step)}
        )
        with ThreadPoolExecutor() as pool:
            command = pool.submit(refund, cluster, job, percent, check=False)
            wait_until(lambda: not cluster.controller.running, f"step {step}")
            cluster.kill_controller()
            cluster.config = usual
            cluster.start_controller()
        succeeded = command.result().returncode == 0
        recorded.add(succeeded)
        assert_refunded(cluster, job, percent - 1 + succeeded)
        refund(cluster, job, percent)
        assert_refunded(cluster, job, percent)
        assert len(changes(cluster)) == percent
    assert recorded == {False, True}


def test_stock_has_it_after_a_kill_and_the_record_outlasts_stock(cluster, job):
    refund(cluster, job, 20)
    assert "change 8: refund of 1 run (JobId=1) by root" in cluster.log()
    cluster.kill_controller()
    for plugin in (STOCK, FAIRWAY):
        cluster.swap_plugin(plugin)
        assert_refunded(cluster, job, 20)
    refund(cluster, job, 20)
    assert_refunded(cluster, job, 20)


def test_a_restored_file_of_usage_gets_the_refund_again(cluster, job):
    cluster.stop_controller()
    file = cluster.state_dir / "assoc_usage"
    backup = file.read_bytes()
    cluster.clock.wait_past(int(state.saved_at(file)) + 1)
    cluster.start_controller()
    refund(cluster, job, 30)
    cluster.stop_controller()
    file.write_bytes(backup)
    cluster.start_controller()
    assert_refunded(cluster, job, 30)
    crash(cluster)
    assert_refunded(cluster, job, 30)


def test_commands_at_once_and_a_failover(cluster, job):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda percent: refund(cluster, job, percent), [40, 35, 40]))
    cluster.start_backup()
    cluster.take_over()
    refund(cluster, job, 40)
    assert_refunded(cluster, job, 40)
    refund(cluster, job, 50)
    cluster.backup.kill()
    cluster.start_controller()
    assert_refunded(cluster, job, 50)


def requests(cluster):
    return list(cluster.state_dir.glob("priority_fairway_request_*"))


def test_a_request_whose_command_has_gone_or_that_is_forged_changes_nothing(cluster, job):
    """The plugin's thread is held back, so that the requests wait."""
    usual = cluster.config
    cluster.stop_controller()
    cluster.configure(
        preload=[cluster.services.library("decay_thread")],
        controller_env={"DECAY_START_MS": "100000"},
    )
    cluster.start_controller(wait_for_cycle=False)
    words = [cluster.site.build.program, "refund", str(job.id), "--reason=test"]
    for ending, left in ((signal.SIGINT, 0), (signal.SIGKILL, 1)):
        with subprocess.Popen(words, env=cluster.environment()) as command:
            wait_until(lambda: requests(cluster), "the request")
            command.send_signal(ending)
        assert command.returncode != 0 and len(requests(cluster)) == left

    for number in range(1, 31):
        forged = cluster.state_dir / f"priority_fairway_request_{number:016x}"
        forged.touch(0o600)
        os.chown(forged, cluster.site.logins.uid("cem"), -1)
    logged = len(plugin_errors(cluster))
    cluster.config = usual
    crash(cluster)
    wait_until(lambda: not requests(cluster), "the files to go")
    refund(cluster, job, 50)
    assert_refunded(cluster, job, 50)
    errors = plugin_errors(cluster)[logged:]
    assert len(errors) == 10 and "neither root nor SlurmUser" in " ".join(errors)


def test_a_full_disk_refuses_it(cluster, job):
    saved = cluster.copy_state()
    with mounts.small_file_system(cluster.state_dir):
        shutil.copytree(saved, cluster.state_dir, dirs_exist_ok=True)
        cluster.start_controller()
        with mounts.full(cluster.state_dir):
            wait_until(lambda: shutil.disk_usage(cluster.state_dir).free == 0, "a full disk")
            assert "No space left" in refund(cluster, job, 60, check=False).stderr
        # Here the request fits, but the plugin's own state does not.
        blocker = cluster.state_dir / "priority_last_decay_ran.new"
        blocker.mkdir()
        assert "cannot save its state" in refund(cluster, job, 60, check=False).stderr
        blocker.rmdir()
        crash(cluster)
        assert_refunded(cluster, job, 50)
        refund(cluster, job, 60)
        assert_refunded(cluster, job, 60)
        cluster.kill_controller()
