# SPDX-License-Identifier: GPL-2.0-or-later
"""A file that is written again keeps its mode and owner. It needs root."""

import os
import re
import shlex
import stat
import struct
from pathlib import Path

import pytest

import harness
from simulation import ONE_NODE, Simulator, job, sacct

UNIT = Path(__file__).parents[2] / "etc" / "fairway-metrics.service"
ACCESS_LIST = "system.posix_acl_access"


def access(path):
    status = path.stat()
    return stat.S_IMODE(status.st_mode), status.st_uid, status.st_gid


@pytest.fixture(params=["page.html", "jobs.csv", "task-0.json", "fairway.conf", "accounts.sh"])
def output(request, program, tmp_path):
    """A file, and what writes it."""
    def write():
        if request.param in ("fairway.conf", "accounts.sh"):
            program("import", "maui", "-", "-o", tmp_path, "--force", stdin="PROCWEIGHT 1")
        elif request.param == "task-0.json":
            Simulator(program, tmp_path)([job()], "--array=.", "--task=0")
        else:
            Simulator(program, tmp_path)([job()], "--report=page.html", "--jobs-out=jobs.csv")

    return tmp_path / request.param, write


@pytest.mark.parametrize("mode", [0o600, 0o440, 0o2775])
def test_the_mode_and_the_owner_stay(output, mode):
    path, write = output
    path.write_text("old")
    os.chown(path, 4242, 4343)
    path.chmod(mode)
    write()
    assert path.read_text() != "old" and access(path) == (mode, 4242, 4343)


def test_a_new_file_follows_the_umask(output, request):
    path, write = output
    before = os.umask(0o027)
    request.addfinalizer(lambda: os.umask(before))
    write()
    assert access(path)[0] == (0o750 if path.suffix == ".sh" else 0o640)


def test_an_access_list_stays(output):
    path, write = output
    path.write_text("old")
    # The owner may write, user 4242 may read, and the group and others nothing.
    entries = [(1, 6, -1), (2, 4, 4242), (4, 0, -1), (16, 4, -1), (32, 0, -1)]
    rights = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    os.setxattr(path, ACCESS_LIST, rights)
    write()
    assert path.read_text() != "old" and os.getxattr(path, ACCESS_LIST) == rights


def test_another_group_does_not_inherit_the_old_ones_rights(program, tmp_path):
    path = tmp_path / "fairway.conf"
    path.write_text("old")
    os.chown(path, 4242, 4343)
    path.chmod(0o660)
    harness.run("setpriv", "--bounding-set=-chown", program.path, "import", "maui", "-",
                "-o", tmp_path, "--force", stdin="PROCWEIGHT 1")
    assert access(path) == (0o600, os.getuid(), os.getgid())


def test_the_draft_is_closed_while_it_is_written(program, tmp_path):
    page = tmp_path / "page.html"
    page.write_text("old")
    page.chmod(0o640)
    (tmp_path / "slurm.conf").write_text(ONE_NODE)
    (tmp_path / "jobs").write_text(sacct([job()]))
    os.mkfifo(tmp_path / "trace")
    # The page is opened before the trace, so its draft is there once the pipe has a reader.
    modes = harness.run(
        "sh", "-c", '"$0" simulate trace -c slurm.conf --report page.html >/dev/null & '
        "exec 3>trace; stat -c %a page.html.*; cat jobs >&3; exec 3>&-; wait $!",
        program.path, cwd=tmp_path,
    ).stdout
    assert modes.split() == ["600"] and access(page)[0] == 0o640


def test_the_example_unit_keeps_the_mode(tmp_path):
    stand_in = tmp_path / "fairway"
    stand_in.write_text("#!/bin/sh\necho new\n")
    stand_in.chmod(0o755)
    published = tmp_path / "fairway.prom"

    def run_unit():
        for may_fail, command in re.findall(r"^ExecStart\w*=(-?)(.*)", UNIT.read_text(), re.M):
            harness.run(*shlex.split(command), cwd=tmp_path, check=not may_fail,
                        env={"PATH": f"{tmp_path}:{os.defpath}"})

    run_unit()
    published.write_text("old, and longer")
    published.chmod(0o640)
    run_unit()
    assert (published.read_text(), access(published)[0]) == ("new\n", 0o640)
