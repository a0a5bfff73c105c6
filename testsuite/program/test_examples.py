# SPDX-License-Identifier: GPL-2.0-or-later
"""The README and the manual show what the program prints."""

import re

import pytest

from examples import CHECKOUT, EXAMPLE, PAGES, agrees, corrected

PAGE_OF = {
    "budget": "budgets", "usage": "budgets",
    "forecast": "forecast", "groups": "htcondor", "import htcondor": "htcondor",
    "import maui": "maui", "lint": "lint", "metrics": "metrics", "policy": "lint", "queue": "why",
    "share": "share", "simulate": "simulate", "snapshot": "snapshot", "why": "why",
    "why --account": "standing", "why --user": "standing", "verify": "verify", "when": "when",
    "recount": "refunds", "refund": "refunds",
}


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_the_examples_are_true(program, path):
    page = path.read_text("utf-8")
    assert page == corrected(page, program.path), "python3 testsuite/examples.py rewrites them"


def test_every_subcommand_has_a_page(program):
    listed = program("--help").stdout.partition("ommands:\n")[2].partition("\n\n")[0]
    assert set(re.findall(r"^  (\w+)", listed, re.M)) == {words.split()[0] for words in PAGE_OF}


@pytest.mark.parametrize(
    "words, page", [("why", "README"), *((words, f"doc/{page}") for words, page in PAGE_OF.items())]
)
def test_the_page_shows_an_answer(words, page):
    examples = EXAMPLE.findall((CHECKOUT / f"{page}.md").read_text("utf-8"))
    answers = [shown for command, shown in examples if f"fairway {words} " in command]
    assert any(shown.strip(".\n") and not shown.startswith("fairway:") for shown in answers)


def test_no_example_shows_a_failure_to_run():
    for path in PAGES:
        for command, shown in EXAMPLE.findall(path.read_text("utf-8")):
            assert shown and not re.search(r"^sh: |No such file|--help", shown, re.M), command


def test_only_dots_stand_for_other_lines():
    assert agrees("a\n...\nd\n", "a\nb\nc\nd\n")
    assert not agrees("a\nd\n", "a\nb\nc\nd\n")
    assert not agrees("a\n", "a\nb\n")
    assert not agrees("d\n...\na\n", "a\nb\nc\nd\n")


def test_the_readme_lists_every_page():
    linked = set(re.findall(r"\]\(doc/(\w+\.md)\)", (CHECKOUT / "README.md").read_text("utf-8")))
    assert linked == {path.name for path in CHECKOUT.glob("doc/*.md")}
