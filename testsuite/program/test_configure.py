# SPDX-License-Identifier: GPL-2.0-or-later
"""The configure step, through CMake and the Autotools front, against mock-ups of Slurm's files."""

import os
import shutil
import tarfile
from pathlib import Path

import pytest

import harness
from harness.prefix import SLURM_PREFIX

CHECKOUT = Path(__file__).resolve().parents[2]


def slurm_library(folder, libraries="lib/slurm"):
    """Its bytes hold another version than any that a test means."""
    library = folder / "prefix" / libraries / "libslurmfull.so"
    library.parent.mkdir(parents=True)
    library.write_bytes(b"\00023.02.1\0")
    return library


def installed_slurm(folder, version, libraries="lib/slurm"):
    slurm_library(folder, libraries)
    header = folder / "prefix/include/slurm/slurm_version.h"
    header.parent.mkdir(parents=True)
    number = bytes(map(int, version.split("."))).hex()
    header.write_text(f"#define SLURM_VERSION_NUMBER 0x{number}\n")
    return folder / "prefix"


def slurm_source(folder, version=None):
    """With a version, a tree whose configure has been run."""
    tree = folder / "source"
    (tree / "src/slurmctld").mkdir(parents=True)
    (tree / "src/slurmctld/slurmctld.h").touch()
    if version:
        generated_headers(tree, version)
    return tree


def generated_headers(folder, version):
    (folder / "slurm").mkdir(parents=True)
    (folder / "slurm/slurm_version.h").touch()
    (folder / "config.h").write_text(f'#define SLURM_VERSION_STRING "{version}"\n')
    return folder


def said(result):
    """CMake wraps its messages."""
    return " ".join((result.stdout + result.stderr).split())


@pytest.fixture(scope="module")
def cmake(tmp_path_factory):
    """One build folder, as for a person who corrects an option and tries again."""
    build = tmp_path_factory.mktemp("configure")

    def configure(prefix, source="", generated="", with_slurm="ON"):
        return harness.run(
            "cmake", "-S", CHECKOUT, "-B", build, "-DFAIRWAY_TESTS=OFF", f"-DSLURM_PREFIX={prefix}",
            f"-DSLURM_SOURCE_DIR={source}", f"-DSLURM_BUILD_DIR={generated}",
            f"-DFAIRWAY_WITH_SLURM={with_slurm}", check=False,
        )

    return configure


def assert_stops(result, *phrases):
    assert result.returncode != 0
    for phrase in phrases:
        assert phrase in said(result)


def test_no_slurm_under_the_named_prefix(cmake, tmp_path):
    assert_stops(cmake(tmp_path), "No installed Slurm", "-DSLURM_PREFIX=", "WITH_SLURM=OFF")
    assert cmake(tmp_path, with_slurm="OFF").returncode == 0


@pytest.mark.parametrize("libraries", ["lib/slurm", "lib64/slurm", "lib/slurm-wlm"])
def test_the_version_is_read_from_the_installed_header(cmake, tmp_path, libraries):
    prefix = installed_slurm(tmp_path, "25.05.10", libraries)
    assert "Slurm 25.05.10: headers in" in said(cmake(prefix, slurm_source(tmp_path, "25.05.10")))


def test_without_that_header_the_library_is_asked(cmake, tmp_path):
    library, source = slurm_library(tmp_path), slurm_source(tmp_path, "25.11.7")
    assert_stops(cmake(tmp_path / "prefix", source), "does not say", "development files")
    code = '''#include <stdio.h>
              void print_slurm_version(void) { printf("slurm %d.%d.%d-1\\n", 25, 11, 7); }'''
    harness.run("cc", "-shared", "-fPIC", "-xc", "-o", library, "-", stdin=code)
    assert "Slurm 25.11.7: headers in" in said(cmake(tmp_path / "prefix", source))


def test_missing_headers(cmake, tmp_path):
    result = cmake(installed_slurm(tmp_path, "24.11.99"))
    assert_stops(result, "headers of Slurm 24.11.99 were not found", "scripts/setup", "SOURCE_DIR=")


def test_public_headers_are_not_enough(cmake, tmp_path):
    public = generated_headers(tmp_path / "include", "24.11.5")
    result = cmake(installed_slurm(tmp_path, "24.11.5"), public)
    assert_stops(result, "is not Slurm's source tree", "development package is not enough")


def test_source_that_was_configured_elsewhere_or_never(cmake, tmp_path):
    prefix, source = installed_slurm(tmp_path, "24.11.5"), slurm_source(tmp_path)
    assert_stops(cmake(prefix, source), "Run ./configure there", "-DSLURM_BUILD_DIR=")
    cured = cmake(prefix, source, generated_headers(tmp_path / "elsewhere", "24.11.5"))
    assert cured.returncode == 0 and "Slurm 24.11.5: headers in" in said(cured)


@pytest.mark.parametrize("headers", ["24.11.4", "22.05.5"])
def test_headers_of_another_version(cmake, tmp_path, headers):
    result = cmake(installed_slurm(tmp_path, "24.11.5"), slurm_source(tmp_path, headers))
    assert_stops(result, f"are Slurm {headers}", "is 24.11.5", "Name the source of 24.11.5")


@pytest.mark.parametrize("version", ["21.08.8", "26.11.0"])
@pytest.mark.parametrize("with_headers", [True, False])
def test_unknown_release(cmake, tmp_path, version, with_headers):
    source = slurm_source(tmp_path, version) if with_headers else ""
    result = cmake(installed_slurm(tmp_path, version), source)
    assert_stops(result, f"does not know Slurm {version[:5]}", "It knows 22.05, 23.02")


def tracked_files():
    return harness.run("git", "ls-files", "-z", cwd=CHECKOUT).stdout.split("\0")[:-1]


@pytest.fixture(scope="module")
def front(tmp_path_factory):
    """Where the Autotools front is configured for /opt/site: below a copy of the checkout."""
    copy = tmp_path_factory.mktemp("front")
    for name in tracked_files():
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(CHECKOUT / name, copy / name, follow_symlinks=False)
    harness.run("autoreconf", "-i", cwd=copy)
    (copy / "build").mkdir()
    harness.run(
        "../configure", "--prefix=/opt/site", "--disable-tests", f"--with-slurm={SLURM_PREFIX}",
        f"--with-slurm-source={os.environ.get('SLURM_SOURCE_DIR', '')}",
        f"--with-slurm-build={os.environ.get('SLURM_BUILD_DIR', '')}", cwd=copy / "build",
    )
    return copy / "build"


def test_the_front_stops_with_the_same_cure(front, tmp_path):
    result = harness.run(
        front.parent / "configure", f"--with-slurm={installed_slurm(tmp_path, '24.11.5')}",
        f"--with-slurm-source={slurm_source(tmp_path, '24.11.4')}", cwd=tmp_path, check=False,
    )
    assert_stops(result, "Name the source of 24.11.5")
    assert not (tmp_path / "Makefile").exists()


def test_the_front_installs_and_uninstalls_below_destdir(front, tmp_path):
    # What is under test stands in for the front's own build, which would take minutes.
    build = harness.Build.from_environment().program.parent
    options = [f"cmake_dir={build}", f"DESTDIR={tmp_path}"]
    harness.run("make", "install-exec", *options, cwd=front)
    assert (tmp_path / "opt/site/bin/fairway").is_file()
    assert len(list((tmp_path / "opt/site").glob("lib*/slurm/priority_fairway.so"))) == 1
    harness.run("make", "uninstall", *options, cwd=front)
    assert [path for path in tmp_path.rglob("*") if not path.is_dir()] == []


def test_the_tarball_holds_every_file_and_a_configure_script(front):
    harness.run("make", "dist", cwd=front)
    (tarball,) = front.glob("fairway-*.tar.gz")
    with tarfile.open(tarball) as archive:
        packed = {name.partition("/")[2] for name in archive.getnames()}
    assert {*tracked_files(), "configure"} - packed == set()


def test_the_packages_carry_the_programs_version(program):
    version = program("--version").stdout.split()[1]
    assert f"\nVersion:        {version}\n" in (CHECKOUT / "fairway.spec").read_text()
    assert (CHECKOUT / "debian/changelog").read_text().startswith(f"fairway ({version}) ")
