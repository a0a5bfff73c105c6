# SPDX-License-Identifier: GPL-2.0-or-later
"""What `cmake --install` puts below DESTDIR, and that it runs from there."""

import os
import re
from pathlib import Path

import pytest

import harness
from harness.build import stock_plugin_dir
from harness.prefix import SLURM_PREFIX


def install(stage, prefix):
    build = harness.Build.from_environment().program.parent
    env = {**os.environ, "DESTDIR": str(stage)}
    return harness.run("cmake", "--install", build, "--prefix", prefix, env=env).stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    stage = tmp_path_factory.mktemp("stage")
    said = install(stage, "/opt/site")
    assert f"PluginDir=/opt/site/lib/slurm:{stock_plugin_dir()}" in said
    assert os.listdir(stage) == ["opt"]
    return stage / "opt/site"


@pytest.mark.parametrize("system_prefix", [SLURM_PREFIX, "/usr/local"], ids=["slurms", "default"])
def test_under_slurms_prefix_or_the_default_the_plugin_joins_slurms_own(tmp_path, system_prefix):
    assert "PluginDir=" not in install(tmp_path, system_prefix)
    assert Path(f"{tmp_path}{stock_plugin_dir()}/priority_fairway.so").is_file()
    assert not Path(f"{tmp_path}{stock_plugin_dir()}/priority_multifactor.so").exists()


def test_every_subcommand_has_its_man_page_and_completion_is_there(prefix):
    listing = harness.run(prefix / "bin/fairway", "--help").stdout.split("Subcommands:")[1]
    subcommands = re.findall(r"^  (\w+)", listing.split("\n\n")[0], re.MULTILINE)
    assert "share" in subcommands
    pages = {"fairway.1", "fairway.conf.5", *(f"fairway-{name}.1" for name in subcommands)}
    found = {page.name for page in prefix.glob("share/man/man?/*")}
    assert pages - found == set()
    assert (prefix / "share/bash-completion/completions/fairway").is_file()


def test_the_installed_manuals_links_hold(prefix):
    pages = list((prefix / "share/doc/fairway").rglob("*.md"))
    links = [
        (page, link) for page in pages
        for link in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    ]
    assert links
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("plugin", [harness.FAIRWAY, harness.ALIAS])
def test_the_installed_plugin_and_program_run(prefix, plugin, make_cluster, monkeypatch):
    monkeypatch.setenv("FAIRWAY_PROGRAM", str(prefix / "bin/fairway"))
    monkeypatch.setenv("FAIRWAY_PLUGIN_DIR", str(prefix / "lib/slurm"))
    monkeypatch.setenv("FAIRWAY_MULTIFACTOR_DIR", str(prefix / "lib/fairway/multifactor"))
    cluster = make_cluster(plugin=plugin, tree=harness.small_tree(), slurmd=False)
    assert list(cluster.state_dir.glob("priority_fairway*"))
    ours = cluster.fairway("share", "-a", "-l").stdout
    assert "38237843" in ours and ours == cluster.run("sshare", "-a", "-l").stdout
