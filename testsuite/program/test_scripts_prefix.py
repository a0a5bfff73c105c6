# SPDX-License-Identifier: GPL-2.0-or-later
"""scripts/setup and scripts/demo beside a Slurm that is not Debian's. apt and CMake are mocks."""

import os
import shutil
from pathlib import Path

import pytest

import harness

CHECKOUT = Path(__file__).resolve().parents[2]


def write_command(path, code):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{code}\n")
    path.chmod(0o755)


@pytest.fixture
def script(tmp_path):
    """Runs a copy of a script on a system without packages. Returns its result and its calls."""
    shutil.copytree(CHECKOUT / "scripts", tmp_path / "scripts")
    calls = tmp_path / "calls"
    note = f'echo "${{0##*/}} $*" >>{calls}'
    write_command(tmp_path / "scripts/lib/install-packages", note)
    commands = {"apt-get": note, "cmake": f"{note}; exit 9", "dpkg-query": "", "sudo": '"$@"'}
    for name, code in commands.items():
        write_command(tmp_path / "mocks" / name, code)
    write_command(tmp_path / "site/bin/sinfo", "")

    def run(name, *first_on_path, **variables):
        calls.write_text("")
        path = ":".join(map(str, [*first_on_path, tmp_path / "mocks", os.defpath]))
        env = {"PATH": path, "FAIRWAY_CACHE": str(tmp_path / "cache"), **variables}
        return harness.run(tmp_path / "scripts" / name, env=env, check=False), calls.read_text()

    return run


@pytest.mark.parametrize("how", ["on PATH", "named"])
def test_debians_slurm_is_not_installed_and_the_build_is_for_the_sites(script, tmp_path, how):
    site = tmp_path / "site"
    if how == "named":
        result, calls = script("demo", SLURM_PREFIX=str(site), SLURM_SOURCE_DIR="/src/site")
    else:
        result, calls = script("demo", site / "bin", SLURM_SOURCE_DIR="/src/site")
    assert result.returncode == 9, result.stderr
    update, install, configure = calls.splitlines()
    assert update.startswith("apt-get update")
    assert " munge " in install and "slurm" not in install
    assert configure.endswith(f"-DSLURM_PREFIX={site} -DSLURM_SOURCE_DIR=/src/site")


def test_a_prefix_without_slurm_is_refused(script, tmp_path):
    result, calls = script("setup", SLURM_PREFIX=str(tmp_path / "nowhere"))
    assert (result.returncode, calls) == (1, "") and "has no bin/sinfo" in result.stderr
