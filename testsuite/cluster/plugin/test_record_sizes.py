# SPDX-License-Identifier: GPL-2.0-or-later
"""A slurmctld of the right version whose records differ from the headers', as a vendor's may."""

import re
import shutil
from pathlib import Path

import pytest

from harness import ALIAS, FAIRWAY, run, small_tree, wait_until

RECORDS = [
    "job", "job details", "job factors", "partition", "association", "association usage", "QOS",
    "QOS usage",
]
#: Only a policy that reads the whole queue reads these.
RECORDS_OF_POLICIES = ["job array", "node", "node configuration"]
VARIABLES = ["configuration", "controller", "statistics"]


@pytest.fixture(scope="module")
def site(make_module_cluster):
    """The cluster, its state without jobs and with some, and the sizes that the plugin found."""
    cluster = make_module_cluster(
        tree=small_tree(), slurmd=False,
        settings={"SlurmctldDebug": "verbose", "PriorityParameters": "calc_period=1,interleave"},
    )
    empty = cluster.copy_state()
    cluster.start_controller()
    cluster.submit("--array=1-3", user="kirk")
    cluster.wait_cycle()
    busy = cluster.copy_state()
    found = re.findall(r"the ([\w ]+) record has (\d+) bytes, as expected", cluster.log())
    return cluster, empty, busy, {kind: int(size) for kind, size in found}


@pytest.fixture(scope="module")
def enlarge(site):
    """Stops slurmctld, and sets the state and the record for its next start."""
    cluster, *_, sizes = site
    library = cluster.folder / "larger_records.so"
    run("cc", "-shared", "-fPIC", "-o", library, Path(__file__).with_name("larger_records.c"))

    def enlarge(kind, state, plugin=FAIRWAY):
        cluster.kill_controller()
        shutil.rmtree(cluster.state_dir)
        shutil.copytree(state, cluster.state_dir)
        cluster.controller.log_file.unlink()
        cluster.configure(
            plugin=plugin, preload=[library], controller_env={"RECORD_SIZE": str(sizes[kind])}
        )
        return (
            rf"fatal: priority/fairway: the [\w ]+ record has {sizes[kind] + 8} bytes in this "
            rf"slurmctld, but {sizes[kind]} in the headers.* Build Fairway from the source"
        )

    return enlarge


def assert_stops(cluster, message):
    wait_until(lambda: not cluster.controller.running, "slurmctld to stop")
    assert cluster.controller.stop() == 1
    assert re.search(message, cluster.log())


def usage_files(folder):
    names = ("priority_*", "assoc_usage", "qos_usage")
    return {file.name: file.read_bytes() for name in names for file in folder.glob(name)}


def test_a_good_build_has_every_kind_checked(site):
    assert {*RECORDS, *RECORDS_OF_POLICIES, *VARIABLES} <= set(site[-1])


@pytest.mark.parametrize("kind, plugin", [*((kind, FAIRWAY) for kind in RECORDS), ("job", ALIAS)])
def test_slurmctld_stops_before_anything_is_saved(site, enlarge, kind, plugin):
    cluster, _, busy, _ = site
    message = enlarge(kind, busy, plugin)
    cluster.launch_controller()
    assert_stops(cluster, message)
    assert usage_files(cluster.state_dir) == usage_files(busy)


@pytest.mark.parametrize("kind", RECORDS_OF_POLICIES)
def test_a_record_that_only_a_policy_reads(site, enlarge, kind):
    cluster, _, busy, _ = site
    message = enlarge(kind, busy)
    cluster.launch_controller()
    assert_stops(cluster, message)


@pytest.mark.parametrize("options", ["--nice=1", "--hold"])
def test_the_first_job_comes_after_the_start(site, enlarge, options):
    cluster, empty, _, _ = site
    message = enlarge("job", empty)
    cluster.start_controller()
    cluster.run("sbatch", options, "--wrap=true", user="kirk", check=False)
    assert_stops(cluster, message)
