# SPDX-License-Identifier: GPL-2.0-or-later
"""What the .deb depends on, asked of the real dpkg about a made-up system."""

import os
import shutil
from pathlib import Path

import pytest

import harness

CHECKOUT = Path(__file__).resolve().parents[2]


def control_options(folder, package, version):
    """Those that debian/rules gives dh_gencontrol, where `package` owns Slurm's library."""
    library = folder / "lib/slurm/libslurmfull.so"
    database = folder / "dpkg"
    for each in (library.parent, database / "info", folder / "build-debian"):
        each.mkdir(parents=True)
    library.touch()
    (database / "status").write_text(
        f"Package: {package}\nStatus: install ok installed\nVersion: {version}\n"
        "Architecture: all\nMaintainer: nobody\nDescription: Slurm\n"
    )
    (database / f"info/{package}.list").write_text("/.\n" if package == "other" else f"{library}\n")
    (folder / "build-debian/CMakeCache.txt").write_text(
        f"SLURM_FULL_LIBRARY:FILEPATH={library}\nFAIRWAY_SLURM_VERSION:INTERNAL=25.05.8\n"
    )
    shutil.copytree(CHECKOUT / "debian", folder / "debian")
    return harness.run(
        "make", "--dry-run", "-f", "debian/rules", "override_dh_gencontrol", cwd=folder,
        env={**os.environ, "DPKG_ADMINDIR": str(database)},
    ).stdout


@pytest.mark.parametrize("package, version, suffix", [
    ("slurm-wlm-basic-plugins", "22.05.8-4+deb12u2", "22.05.8.4+deb12u2"),
    ("slurm-smd", "25.05.8-1", "25.05.8.1"),
    ("site-slurm", "2:25.05.8-7", "2.25.05.8.7"),
])
def test_it_depends_on_the_owner_of_slurms_library(tmp_path, package, version, suffix):
    options = control_options(tmp_path, package, version)
    assert f"'slurm:Depends={package} (= {version})'" in options
    assert options.endswith(f"+slurm{suffix}\n")


def test_a_slurm_that_no_package_owns(tmp_path):
    options = control_options(tmp_path, "other", "1")
    assert "'slurm:Depends='" in options and options.endswith("+slurm25.05.8\n")


def test_the_control_file_names_no_package_of_slurm():
    fields = (CHECKOUT / "debian/control").read_text().partition("Description:")[0]
    assert "Depends: ${slurm:Depends}" in fields and "slurm-" not in fields
