# SPDX-License-Identifier: GPL-2.0-or-later
"""slurmctld's own files are moved, removed, replaced or spoilt."""

import shutil

import pytest

from harness import User, state, wait_until
from plugin.books import wait_saved
from plugin.crash_site import OFTEN, crash, raw, run, start_and_show, start_site
from plugin.view import plugin_errors


@pytest.mark.parametrize("ending", ["stop_controller", "kill_controller"])
def test_the_state_folder_is_moved_by_a_reconfigure(make_cluster, ending):
    cluster = start_site(make_cluster, OFTEN)
    # From 25.05 slurmctld needs all of its files in the copy, and some are first written at a stop.
    cluster.restart()
    cluster.hail_nodes()
    record = start_and_show(cluster, seconds=1)
    wait_saved(cluster)
    moved = cluster.folder / "moved"
    shutil.copytree(cluster.state_dir, moved, ignore=shutil.ignore_patterns("*.new"))
    copied = cluster.last_cycle()
    cluster.reconfigure({"StateSaveLocation": moved})
    cluster.state_dir = moved
    wait_until(lambda: cluster.last_cycle() > copied + 2, "cycles to be saved in the new folder")
    getattr(cluster, ending)()
    cluster.start_controller()
    cluster.cancel(record.id)
    assert raw(cluster, "arts") == 100 * (cluster.job(record.id).end - record.start)


@pytest.mark.parametrize("ending", ["stop_controller", "kill_controller"])
@pytest.mark.parametrize("name", ["qos_usage", "assoc_usage"])
def test_removing_one_file_of_usage_clears_that_usage_alone(make_cluster, name, ending):
    cluster = start_site(make_cluster)
    seconds = run(cluster)
    cluster.restart()
    seconds += run(cluster)
    wait_saved(cluster)
    getattr(cluster, ending)()
    (cluster.state_dir / name).unlink()
    # From 25.05 slurmctld starts without such a file only if it is told to.
    cluster.start_controller("-i")
    for _ in range(2):
        of_qos = cluster.qos_usage()["normal"].raw
        found = {"qos_usage": of_qos, "assoc_usage": raw(cluster, "arts")}
        assert found == {"qos_usage": seconds, "assoc_usage": seconds, name: 0}
        cluster.restart()


def test_an_older_assoc_usage_does_not_charge_the_qos_twice(make_cluster):
    cluster = start_site(make_cluster, OFTEN)
    record = start_and_show(cluster, seconds=1)
    backup = cluster.copy_state()
    cluster.start_controller()
    wait_until(lambda: cluster.last_cycle() > record.start + 4, "cycles")
    cluster.stop_controller()
    shutil.copy(backup / "assoc_usage", cluster.state_dir)
    cluster.start_controller()
    cluster.cancel(record.id)
    owed = 100 * (cluster.job(record.id).end - record.start)
    assert cluster.qos_usage()["normal"].raw == owed
    # That file is dated when it is written, which can be in the second after its last charge.
    assert raw(cluster, "arts") in (owed, owed - 100)


@pytest.mark.parametrize("figure", ["inf", "nan"])
def test_a_figure_that_is_not_a_number_is_cleared(make_cluster, figure):
    cluster = start_site(make_cluster, slurmd=False)
    cluster.seed_usage([User("ana", "lab", usage=float(figure)), User("cem", "arts", usage=70)])
    assert "user ana in account lab" in " ".join(plugin_errors(cluster))
    cluster.sacctmgr("modify account lab set RawUsage=0")
    for restart in cluster.restart, lambda: crash(cluster):
        restart()
        assert (raw(cluster, "lab", "ana"), raw(cluster, "science")) == (0, 0)
        assert raw(cluster, "root") == 70
        assert cluster.shares()["arts", "cem"]["NormUsage"] == "1.000000"


def test_usage_is_back_before_the_first_cycle(make_cluster):
    """Limits are enforced, and sshare is answered, from the first moment."""
    cluster = start_site(make_cluster)
    seconds = run(cluster)
    wait_saved(cluster)
    cluster.kill_controller()
    before = state.read_last_decay(cluster.state_dir)
    cluster.configure(
        controller_env={"DECAY_START_MS": "600000"},
        preload=[cluster.services.library("decay_thread")],
    )
    cluster.start_controller(wait_for_cycle=False)
    assert raw(cluster, "arts", "cem") == seconds
    assert state.read_last_decay(cluster.state_dir) == before
