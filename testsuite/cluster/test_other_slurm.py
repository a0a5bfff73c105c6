# SPDX-License-Identifier: GPL-2.0-or-later
"""Slurm has been upgraded, and Fairway has not."""

import json
import re
import shutil
import struct

import pytest

from harness import ALIAS, Build, run, small_tree
from harness.build import slurm_version, stock_plugin_dir

LIVE_COMMANDS = [
    "share", "share --json", "queue", "why 1", "snapshot", "forecast", "lint", "policy", "metrics",
    "groups",
]


def next_micro_release():
    series, _, micro = slurm_version().rpartition(".")
    return f"{series}.{int(micro) + 1}"


def make_library(folder, code, *links):
    """Returns the variables under which it takes the place of Slurm's."""
    run("cc", "-shared", "-fPIC", "-o", folder / "libslurmfull.so", "-xc", "-", "-xnone",
        "-Wl,--no-as-needed", *links, stdin=f"#include <stdio.h>\n{code}")
    return {"LD_LIBRARY_PATH": str(folder)}


def claims(version):
    return f'void print_slurm_version(void) {{ puts("slurm {version}-1"); }}'


def slurms_own_library(folder):
    """A copy under another name, for a library that passes all other calls on to it."""
    original = (stock_plugin_dir() / "libslurmfull.so").read_bytes()
    copy = folder / "libslurmreal.so"
    copy.write_bytes(original.replace(b"libslurmfull.so\0", b"libslurmreal.so\0"))
    return copy


def assert_refuses(program, env, cause, commands=("share", "queue")):
    for command in commands:
        result = program(*command.split(), env=env | {"FAIRWAY_SOURCE": "module"}, check=False)
        assert (result.returncode, result.stdout) == (1, ""), command
        for words in (f"built for Slurm {slurm_version()}", cause, "install Fairway again"):
            assert words in result.stderr, command
    chosen = program("--source", env=env).stdout
    assert chosen.startswith("commands: ") and cause in chosen


def test_the_module_refuses_the_next_micro_release(program, tmp_path):
    env = make_library(tmp_path, claims(next_micro_release()), slurms_own_library(tmp_path))
    assert_refuses(program, env, f"is version {next_micro_release()}", LIVE_COMMANDS)


def test_a_library_with_another_api(program, tmp_path):
    code = "long slurm_api_version(void) { return 99 << 16; }"
    env = make_library(tmp_path, code, slurms_own_library(tmp_path))
    assert_refuses(program, env, "another API version, 99")


def test_a_release_that_has_dropped_functions_is_named(program, tmp_path):
    assert_refuses(program, make_library(tmp_path, claims("31.05.2")), "is version 31.05.2")


def test_a_library_of_the_same_version_that_lacks_a_function(program, tmp_path):
    library = (stock_plugin_dir() / "libslurmfull.so").read_bytes()
    renamed = library.replace(b"slurm_load_partitions\0", b"slurm_load_partitionz\0")
    (tmp_path / "libslurmfull.so").write_bytes(renamed)
    env = {"LD_LIBRARY_PATH": str(tmp_path)}
    assert_refuses(program, env, "undefined symbol: slurm_load_partitions")


def test_a_library_that_cannot_be_opened(program, tmp_path):
    (tmp_path / "libslurmfull.so").touch()
    assert_refuses(program, {"LD_LIBRARY_PATH": str(tmp_path)}, "cannot load Slurm's library")


def built_for_next_micro_release(plugin):
    """Its bytes, with `plugin_version` raised."""
    address = re.findall(r"^(\w+) \w plugin_version$", run("nm", "-D", plugin).stdout, re.MULTILINE)
    data = bytearray(plugin.read_bytes())
    # Constants lie in the file where they lie in memory.
    offset = int(address[0], 16)
    (version,) = struct.unpack_from("=I", data, offset)
    assert version.to_bytes(3, "big") == bytes(map(int, slurm_version().split(".")))
    struct.pack_into("=I", data, offset, version + 1)
    return bytes(data)


class TestUnderStocksName:
    @pytest.fixture(scope="class")
    def cluster(self, make_module_cluster):
        cluster = make_module_cluster(
            plugin=ALIAS, tree=small_tree(), slurmd=False,
            settings={"PriorityParameters": "policy=maui"},
            files={"fairway.conf": "QueueTimeWeight=1\n"},
        )
        (cluster.folder / "first").mkdir()
        cluster.configure({"PluginDir": f"{cluster.folder}/first:{stock_plugin_dir()}"})
        return cluster

    @pytest.fixture
    def alias(self, cluster):
        """The file that slurmctld loads at its next start."""
        cluster.stop_controller()
        cluster.controller.log_file.unlink()
        return shutil.copy(self.good(), cluster.folder / "first/priority_multifactor.so")

    @staticmethod
    def good():
        return Build.from_environment().multifactor_dir / "priority_multifactor.so"

    @staticmethod
    def reported(cluster):
        answer = json.loads(cluster.fairway("queue", "--json", user="kirk").stdout)
        return answer["policy"], any("runs the stock plugin" in gap for gap in answer["unseen"])

    def test_a_refused_plugin_is_an_error_and_the_reports_say_stock(self, cluster, alias):
        alias.write_bytes(built_for_next_micro_release(self.good()))
        cluster.start_controller()
        errors = "\n".join(re.findall(r"error: priority/fairway: (.*)", cluster.log()))
        assert f"refuses {alias}" in errors and "takes the stock plugin" in errors
        assert self.reported(cluster) == ("multifactor", True)
        assert "wrong-plugin" in cluster.fairway("lint", check=False).stdout

        alias.unlink()
        shutil.copy(self.good(), alias)
        assert self.reported(cluster) == ("multifactor", True), "slurmctld has not been restarted"

    def test_a_damaged_plugin_likewise(self, cluster, alias):
        alias.write_bytes(b"\0" + self.good().read_bytes()[1:])
        cluster.start_controller()
        assert re.search(f"error: .*{alias}", cluster.log())
        assert self.reported(cluster) == ("multifactor", True)

    def test_the_controller_is_believed_and_not_this_hosts_files(self, cluster, alias):
        cluster.start_controller()
        assert self.reported(cluster) == ("maui", False)
        cluster.reconfigure()
        cluster.controller.wait_for(lambda: self.reported(cluster) == ("maui", False), "the flag")
        alias.unlink()
        assert self.reported(cluster) == ("maui", False)
        assert "refuses" not in cluster.log()
        assert re.search(r"PriorityFlags +=( *| \(null\))\n", cluster.scontrol("show config"))

    @pytest.mark.slurm(before="23.11")
    def test_a_reconfigure_that_is_refused_does_not_hide_it(self, cluster, alias, request):
        request.addfinalizer(lambda: cluster.configure({"SchedulerType": None}))
        cluster.start_controller()
        cycle = cluster.last_cycle()
        cluster.configure({"SchedulerType": "sched/builtin"})
        assert cluster.run("scontrol", "reconfigure", check=False).returncode != 0
        cluster.controller.wait_for(lambda: self.reported(cluster) == ("maui", False), "the flag")
        assert cluster.last_cycle() < cycle + 60, "it came only with the next cycle"

    def test_a_report_on_a_file_says_that_it_cannot_tell(self, cluster):
        page = cluster.fairway("policy", "--from", cluster.slurm_conf).stdout
        assert "cannot show whether slurmctld has loaded Fairway" in page
