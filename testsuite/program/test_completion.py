# SPDX-License-Identifier: GPL-2.0-or-later
"""etc/fairway.bash, called as bash calls it."""

from pathlib import Path

import pytest

import harness

SCRIPT = Path(__file__).resolve().parents[2] / "etc" / "fairway.bash"
#: Each subcommand, and one of its options.
OPTIONS = {
    "share": "--parsable2", "snapshot": "--from", "queue": "--json", "why": "--versus",
    "verify": "--rules",
    "forecast": "--user", "lint": "--json", "policy": "--from", "metrics": "--from",
    "groups": "--json", "import": "--out", "simulate": "--jobs-out",
    "when": "--backtest", "budget": "--ondemand", "usage": "--by", "refund": "--dry-run",
    "recount": "--apply",
}


@pytest.fixture
def complete(program):
    def offers(*words):
        return harness.run(
            "bash", "-c",
            'source "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1));'
            ' _fairway "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"',
            SCRIPT, program.path, *words,
        ).stdout.split()

    return offers


def test_subcommands(complete):
    assert set(complete("")) == {*OPTIONS, "--help", "--version"}
    assert complete("s") == ["share", "simulate", "snapshot"]
    assert complete("help", "q") == ["queue"]


@pytest.mark.parametrize("subcommand, option", OPTIONS.items())
def test_options(complete, subcommand, option):
    assert {option, "--help"} <= set(complete(subcommand, "--"))
    assert option in complete(subcommand, option[:-1])


def test_values(complete):
    assert complete("import", "") == ["htcondor", "maui"]
    assert "root" in complete("why", "--user", "roo")
    assert "root" in complete("why", "--user", "=", "roo")


@pytest.mark.parametrize("words", [("lint", ""), ("why", "--from", ""), ("import", "maui", "")])
def test_file_names_are_left_to_bash(complete, words):
    assert complete(*words) == []
