# SPDX-License-Identifier: GPL-2.0-or-later
"""scripts/demo, run as a person runs it."""

import os
import re
import shlex
import shutil
import tempfile
from pathlib import Path

import pytest

import harness
from harness.prefix import SLURM_PREFIX

DEMO = Path(__file__).resolve().parents[2] / "scripts" / "demo"


@pytest.fixture
def scratch():
    """The demo's TMPDIR. Made-up users must be able to enter it, unlike pytest's."""
    folder = Path(tempfile.mkdtemp(prefix="demo-"))
    folder.chmod(0o755)
    yield folder
    for kept in folder.glob("*/kept.json"):
        harness.stop_kept(kept.parent)
    shutil.rmtree(folder)


def demo(scratch, *arguments, check=True):
    build = harness.Build.from_environment()
    env = {"FAIRWAY_PROGRAM": str(build.program), "FAIRWAY_PLUGIN_DIR": str(build.plugin_dir)}
    return harness.run(
        DEMO, *arguments, env={**os.environ, **env, "TMPDIR": str(scratch)}, check=check
    )


def outputs(text):
    """Each command shown, and what it printed."""
    return dict(re.findall(r"^\$ (.*)\n((?:(?![$#] ).*\n)*)", text, re.MULTILINE))


def processes_in(folder):
    def inside(process):
        try:
            return os.readlink(f"/proc/{process}/cwd").startswith(str(folder))
        except OSError:
            return False

    return list(filter(inside, filter(str.isdigit, os.listdir("/proc"))))


def test_the_tour_shows_real_jobs_answers_for_spock_and_leaves_nothing(scratch):
    users = Path("/etc/passwd").read_text()
    shown = outputs(demo(scratch).stdout)
    commands = [line.split(" -")[0] for line in shown][1:]
    assert commands == ["sshare", "fairway share", "sprio", "squeue", "fairway why"]
    settings, stock, ours, sprio, squeue, why = shown.values()

    assert "PriorityType=priority/fairway" in settings
    for table in (stock, ours):
        cells = {row[1]: row for row in map(str.split, table.splitlines()) if len(row) == 7}
        assert int(cells["potter"][4]) > 0 == int(cells["malfoy"][4])
        for user in ("spock", "hermione"):
            assert cells[user][6] == harness.REFERENCE_TABLE[cells[user][0], user][4]

    jobs = [line.split() for line in squeue.strip().splitlines()[1:]]
    assert {job[3] for job in jobs if job[4] == "RUNNING"} == {"picard", "potter"}
    waiting = [job for job in jobs if job[4] == "PENDING"]
    assert [job[3] for job in waiting] == ["malfoy", "hermione", "spock", "kirk", "picard"]
    assert {line.split()[0] for line in sprio.strip().splitlines()[1:]} == {j[0] for j in waiting}

    # The accounts' Level FS, and who holds startrek's usage.
    for fact in ("startrek", "0.93", "hogwarts", "4.65", "picard"):
        assert fact in why

    assert processes_in(scratch) == []
    assert list(scratch.iterdir()) == []
    assert Path("/etc/passwd").read_text() == users


def test_a_kept_cluster_is_used_and_stopped_with_the_commands_that_it_prints(scratch):
    use, shell, stop = map(shlex.split, demo(scratch, "--keep").stdout.splitlines()[-3:])
    assert "spock" in harness.run(*use).stdout
    running = harness.run(*shell, stdin="squeue -h -t R -o %u -S u", env={"SHELL": "/bin/sh"})
    assert running.stdout.split() == ["picard", "potter"]
    assert processes_in(scratch) != []

    harness.run(*stop)
    assert processes_in(scratch) == []
    assert list(scratch.iterdir()) == []

    again = harness.run(*stop, check=False)
    assert again.returncode == 1 and "stopped already" in again.stderr


def test_an_ordinary_user_runs_the_jobs_in_both_accounts(scratch):
    # A checkout in root's home is closed to other users.
    copy, build = scratch / "checkout", harness.Build.from_environment()
    for folder in ("scripts", "testsuite/harness"):
        shutil.copytree(DEMO.parents[1] / folder, copy / folder)
    for file in (
        build.program, build.program.with_name("fairway_client.so"),
        build.plugin_dir / "priority_fairway.so",
    ):
        shutil.copy(file, copy)
    shutil.chown(scratch, "daemon")
    shown = outputs(harness.run(
        "setpriv", "--reuid=daemon", "--regid=daemon", "--clear-groups", copy / "scripts/demo",
        cwd=scratch, env={
            "PATH": f"{SLURM_PREFIX}/bin:{os.defpath}", "TMPDIR": str(scratch),
            "FAIRWAY_PLUGIN_DIR": str(copy), "FAIRWAY_PROGRAM": str(copy / "fairway"),
        },
    ).stdout)
    *_, squeue, why = shown.values()
    jobs = [line.split()[2:5] for line in squeue.strip().splitlines()[1:]]
    assert jobs == [
        [account, "daemon", state]
        for state in ("RUNNING", "PENDING") for account in ("hogwarts", "startrek")
    ]
    assert "picard" in why
    assert list(scratch.iterdir()) == [copy]


def test_an_unknown_option_is_refused_before_anything_starts(scratch):
    refused = demo(scratch, "--kep", check=False)
    assert refused.returncode == 2 and "--help" in refused.stderr
