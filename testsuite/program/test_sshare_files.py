# SPDX-License-Identifier: GPL-2.0-or-later
"""Saved sshare output, as people bring it. The files in sshare/ are stock's, of one tree."""

import csv
import io
import json
import re
from pathlib import Path

import pytest

from harness import REFERENCE_TABLE

SAVED = {path.stem: path.read_text() for path in (Path(__file__).parent / "sshare").iterdir()}
ALIGNED, BARS = SAVED["aligned"], SAVED["fair_tree"]
COLUMNS = "account,user,rawshares,normshares,rawusage,normusage,effectv,fairshare"


def share(program, text, *words, **options):
    return program("share", "--from", "-", *words, stdin=text, **options)


def only_columns(text, *kept):
    return "".join(
        "|".join(line.split("|")[at] for at in kept) + "\n" for line in text.splitlines()
    )


def as_csv(text, **style):
    out = io.StringIO()
    csv.writer(out, **style).writerows(line.split("|") for line in text.splitlines())
    return out.getvalue()


def each_line(text, change):
    return "".join(change(line) + "\n" for line in text.splitlines())


def with_old_headers(text):
    for word in ("Shares", "Usage", "FS"):
        text = re.sub(rf" ?(Raw|Norm|Effectv|Level){word}", rf"\1 {word}", text)
    return text


FORMS = {
    "aligned": ALIGNED,
    "long": SAVED["long"],
    "parsable2": BARS,
    "parsable": each_line(BARS, lambda line: line + "|"),
    "prompts": f"[ana@login1 ~]$ sshare -a\n{ALIGNED}[ana@login1 ~]$ \n",
    "in a mail": "Hello, why is spock low?\n\n" + each_line(ALIGNED, "> ".__add__) + "\nThanks\n",
    "account aligned right": each_line(
        ALIGNED, lambda line: line[:20].strip().rjust(20) + line[20:]
    ),
    "old headers": with_old_headers(SAVED["long"]),
    "old headers with bars": with_old_headers(BARS),
    "crlf": ALIGNED.replace("\n", "\r\n"),
    "byte order mark": "\ufeff" + BARS,
    "no-break spaces": ALIGNED.replace(" ", "\u00a0"),
    "tabs between cells": BARS.replace("|", "\t"),
    "tabs for spaces": each_line(ALIGNED, lambda row: re.sub(" {2,}$", "\t", row[:16]) + row[16:]),
    "no trailing spaces": each_line(ALIGNED, str.rstrip).rstrip(),
    "squeezed": each_line(ALIGNED, lambda line: " ".join(line.split())),
    "indented": each_line(ALIGNED, "    ".__add__),
    "csv": as_csv(BARS),
    "csv with decimal commas": as_csv(BARS.replace(".", ","), delimiter=";"),
    "quoted csv": as_csv(BARS, quoting=csv.QUOTE_ALL),
    "quoted between bars": as_csv(BARS, quoting=csv.QUOTE_ALL, delimiter="|"),
    "a column of notes": each_line(as_csv(BARS), "Note,".__add__),
    "markdown": each_line(BARS, "|{}|".format),
    "whole numbers with a point": re.sub(r"\|(\d+)(?=\|)", r"|\1.0", BARS),
    "shares and usage only": only_columns(BARS, 0, 1, 2, 4),
    "columns in another order": only_columns(BARS, 1, 0, 7, 4, 2),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_figures_of_stock(program, form):
    printed = share(program, FORMS[form], "-Po", COLUMNS + ",levelfs").stdout
    # Stock worked LevelFS out before it cut the fraction off the usage.
    last_digits = re.compile(r"(?<=\.\d\d)\d{4}$", re.MULTILINE)
    assert last_digits.sub("", printed) == last_digits.sub("", BARS)


def test_utf16_is_refused_with_the_cure(program, tmp_path):
    (tmp_path / "saved.txt").write_text(ALIGNED, encoding="utf-16")
    done = program("share", "--from", tmp_path / "saved.txt", check=False)
    assert done.returncode == 1 and "iconv -f UTF-16 -t UTF-8" in done.stderr


def test_json_with_the_bare_numbers_of_slurm_24_05(program):
    saved = share(program, BARS, "--json").stdout
    document = json.loads(saved)
    for each in document["shares"]["shares"]:
        level = each["fairshare"]["level"]
        finite = level["number"] if level["set"] else 4294967294.0
        each["fairshare"]["level"] = float("inf") if level["infinite"] else finite
        each["cluster"] = 'Infinity"Infinity'
    bare = json.dumps(document)
    assert '"level": Infinity' in bare and '"level": 4294967294.0' in bare
    table, expected = (
        program("share", "-alP", "--from", "-", stdin=text).stdout for text in (bare, saved)
    )
    assert table == expected and "|inf|" in table


def test_its_own_json_is_read_back(program):
    saved = share(program, BARS, "--json").stdout
    assert json.loads(saved)["shares"]["shares"][1]["fairshare"]["level"]["infinite"]
    assert share(program, saved).stdout == ALIGNED
    assert share(program, f"$ sshare -a --json\n{saved}$ \n").stdout == ALIGNED


@pytest.mark.parametrize("kept", [(0, 1, 2, 3, 4, 6, 7), (0, 1, 2, 3, 4, 5, 6, 7)])
def test_the_classic_algorithm_is_recognised(program, kept):
    saved = only_columns(SAVED["classic"], *kept)
    assert share(program, saved, "-Po", COLUMNS).stdout == SAVED["classic"]
    assert "LevelFS" not in share(program, saved, "-l").stdout


@pytest.mark.parametrize("kept, assumed", [
    ((0, 1, 2, 4), "Fair Tree"), ((0, 1, 2, 3, 4, 6), "FairShareDampeningFactor=1"),
])
def test_it_says_what_it_had_to_assume(program, kept, assumed):
    assert f"{assumed} is assumed" in share(program, only_columns(SAVED["classic"], *kept)).stderr


def test_a_slurm_conf_gives_the_algorithm_and_dampening(program, tmp_path):
    conf = tmp_path / "slurm.conf"
    conf.write_text("PriorityFlags=NO_FAIR_TREE\nFairShareDampeningFactor=10\n")
    result = share(program, only_columns(BARS, 0, 1, 2, 4), "-Po", COLUMNS, "--config", conf)
    assert result.stdout == SAVED["classic"]


def test_part_of_the_published_table_gets_its_level_fs(program):
    saved = "Account|User|RawShares|NormShares|RawUsage|EffectvUsage|FairShare\n" + "".join(
        "|".join([" " * bool(user) + account, user, *cells]) + "\n"
        for (account, user), cells in REFERENCE_TABLE.items()
    )
    result = share(program, saved, "-nPo", "account,user,levelfs,fairshare")
    rows = {tuple(row[:2]): row[2:] for row in csv.reader(result.stdout.split(), delimiter="|")}
    assert round(float(rows["startrek", ""][0]), 2) == 0.93
    assert round(float(rows["hogwarts", ""][0]), 2) == 4.65
    assert rows["startrek", "spock"][1] == "0.221024"
    assert "only part of the tree" in result.stderr


def test_fair_share_is_not_made_up_for_part_of_a_tree(program):
    rows = only_columns(BARS, 0, 1, 2, 4).splitlines(keepends=True)
    result = share(program, "".join(rows[:1] + rows[-4:]), "-nPo", "user,eff,fair", "-u", "kirk")
    assert result.stdout == "||\nkirk|0.043961|\n"


def test_cut_names_and_a_shifted_row(program):
    saved = ALIGNED.replace("  hermione", "hermione_+").replace(" 38237843", " 1234567890123")
    saved = saved.replace("   1234567890123", "1234567890123")
    result = share(program, saved, "-nPUo", "user,rawusage,fairshare", "-u", "hermione_+,picard")
    assert result.stdout == "hermione_+|8028212|0.307692\npicard|1234567890123|0.076923\n"
    assert "cut short" in result.stderr


def test_filters_work_as_on_a_cluster(program):
    result = share(program, BARS, "-nPo", "account,user", "-A", "Physics,science", "-u", "ANA")
    assert result.stdout == "science|\n physics|\n  physics|ana\n"


def test_a_mistyped_name_gets_a_suggestion(program):
    result = share(program, BARS, "-u", "spok", "-A", "startreck")
    assert "did you mean 'spock'?" in result.stderr and "did you mean 'startrek'?" in result.stderr


@pytest.mark.parametrize("delimiter", [",", "|"])
def test_quotes_in_a_name_are_kept_however_it_was_saved(program, delimiter):
    bars = BARS.replace("kirk", 'j"t"k')
    for saved in (bars, as_csv(bars, delimiter=delimiter)):
        assert 'j"t"k' in share(program, saved, "-Po", "user").stdout.split()


def test_a_name_cannot_steer_the_terminal(program):
    assert "ki\\x1b[2Jrk" in share(program, BARS.replace("kirk", "ki\x1b[2Jrk"), "-P").stdout


@pytest.mark.parametrize("text, message", [
    (BARS.replace("1761930", "1,761,930"), ":18: RawUsage is '1,761,930'"),
    (BARS.replace("|0.153846", ""), ":18: this row has 8 cells"),
    (BARS.replace("0.153846", "#DIV/0!"), ":18: FairShare is '#DIV/0!'"),
    (ALIGNED.replace("0.153846", "15.3846%"), ":19: FairShare is '15.3846%'"),
    (BARS.replace("|kirk|", "||"), ":18: the table has a row for account 'startrek' already"),
    (ALIGNED[:-30], ":21: "),
    (only_columns(BARS, 0, 2, 4), ":3: this looks like a user's row"),
    (only_columns(BARS, 1, 2, 4), ":1: the table has no Account column"),
    (BARS.split("\n", 1)[1], "header line"),
    (BARS.split("\n", 1)[0], "listed no associations"),
    (f"CLUSTER: a\n{BARS}\nCLUSTER: b\n{BARS.replace('kirk', 'sulu')}", "a file of its own"),
    ('{"shares": {"total_shares": 0, "shares": [\n{"name"', ":2: the JSON is cut short"),
    (BARS + "x" * 70000, ":21: this line is longer than 65536 bytes"),
], ids=lambda value: value[:30])
def test_a_damaged_file_is_refused_with_its_line(program, text, message):
    result = share(program, text, check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert message in result.stderr


@pytest.mark.parametrize("words, message", [
    (["--yaml"], "use --json"), (["-M", "x"], "not both"), (["-o", "user%999999"], "too wide"),
    (["-A", "lab[1-99999999]"], "cannot use 'lab[1-99999999]'"),
])
def test_what_it_cannot_do_is_refused(program, words, message):
    result = share(program, BARS, *words, check=False)
    assert result.returncode == 1 and message in result.stderr
