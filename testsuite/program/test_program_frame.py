# SPDX-License-Identifier: GPL-2.0-or-later
"""What all subcommands have in common: help, slips, exit statuses and colour."""

import os
import pty
import re
import subprocess
from pathlib import Path

import pytest

from site_samples import slurm_conf, write_site

CHECKOUT = Path(__file__).resolve().parents[2]


def subcommands(program):
    listed = program("--help").stdout.split("Subcommands:")[1].split("\n\n")[0]
    return re.findall(r"^  (\w+) ", listed, re.MULTILINE)


def test_every_subcommand_has_examples_and_is_in_the_man_page(program):
    names = subcommands(program)
    assert {"lint", "policy"} <= set(names)
    for name in names:
        text = program(name, "--help").stdout
        assert f"fairway {name}" in text.split("Examples:")[1]
        assert program("help", name).stdout == text
        assert f"\n.B {name}\n" in (CHECKOUT / "doc/man/fairway.1").read_text()


def test_version(program):
    assert re.fullmatch(r"fairway \d+\.\d+\.\d+\n", program("--version").stdout)


@pytest.mark.parametrize("words, message", [
    ([], "Subcommands:"),
    (["lnit"], "did you mean 'lint'?"),
    (["POLICY"], "did you mean 'policy'?"),
    (["snap"], "did you mean 'snapshot'?"),
    (["xylophone"], "see 'fairway --help'"),
    (["--json", "lint"], "name a subcommand first"),
    (["lint", "--jsno"], "did you mean '--json'?"),
    (["lint", "--disable"], "see 'fairway lint --help'"),
    (["lint", "-M", "other", "slurm.conf"], "not both"),
])
def test_wrong_usage(program, words, message):
    done = program(*words, check=False)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_a_failure_names_the_file(program, tmp_path):
    done = program("policy", "absent.conf", cwd=tmp_path, check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == "fairway: absent.conf: cannot read it: No such file or directory\n"


def test_a_full_disk_is_a_failure(program, tmp_path):
    with open("/dev/full", "wb") as full:
        done = subprocess.run([program.path, "policy", *write_site(tmp_path, slurm_conf())],
                              stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert done.returncode == 1 and "cannot write" in done.stderr


@pytest.mark.parametrize("variables, options, coloured", [
    ({}, [], True),
    ({"NO_COLOR": ""}, [], True),
    ({"NO_COLOR": "1"}, [], False),
    ({"TERM": "dumb"}, [], False),
    ({}, ["--json"], False),
])
def test_colour_on_a_terminal(program, tmp_path, variables, options, coloured):
    files = write_site(tmp_path, slurm_conf(PriorityMaxAge=7))
    screen, terminal = pty.openpty()
    with open(screen, "rb", buffering=0) as output:
        subprocess.run([program.path, "lint", *options, *files], stdout=terminal, check=False,
                       stderr=subprocess.DEVNULL, env={"TERM": "xterm", **variables})
        os.write(terminal, b"END")
        text = b""
        while not text.endswith(b"END"):
            text += output.read(4096)
        os.close(terminal)
    assert b"minutes-not-days" in text
    assert (b"\x1b[" in text) == coloured


def test_no_colour_in_a_pipe(program):
    conf = slurm_conf(PriorityMaxAge=7)
    done = program("lint", "-", stdin=conf, env={"TERM": "xterm"}, check=False)
    assert "warning" in done.stdout and "\x1b" not in done.stdout
