# SPDX-License-Identifier: GPL-2.0-or-later
"""Where people and accounts stand, from snapshots and from what is left of sshare's output."""

import json
import re
from pathlib import Path

import pytest

from harness import Account, Tree, User
from snapshots import Asker, associations, snapshot

SAVED = {path.stem: path.read_text() for path in (Path(__file__).parent / "sshare").iterdir()}
HEADER = "Account|User|RawShares|NormShares|RawUsage|EffectvUsage|FairShare\n"

GRANTS = Tree(
    [Account("nsf", shares=1), Account("doe", shares=2), Account("ocean", "nsf", shares=3)],
    [User("ana", "nsf", usage=100), User("ben", "ocean", usage=500), User("cy", "ocean", usage=200),
     User("dee", "doe", usage=200)],
)


def test_an_account_with_its_members_and_sub_accounts(program):
    """nsf has 1 of 4 shares and 800 of 1,000 used. root and dee rank above its three users."""
    ask = Asker(program, snapshot(associations=associations(GRANTS), caller="root"))
    text = ask.text("why", "-A", "NSF")
    assert text.splitlines()[:4] == [
        "nsf is over its share (Level FS 0.31): 25% of the shares and 80% of the usage of the"
        " cluster.",
        "Those with a higher Level FS put 2 users ahead of everyone in nsf.",
        "It has 3 users and 1 sub-account.",
        "Their FairShare goes from 0.200000 to 0.600000, ranks 1 to 3 from the bottom of 5.",
    ]
    assert re.search(r"\n   ben +1 +500 +63% +0.70 +0.200000\n", text)

    answer = ask.json("why", "-A", "nsf,doe")
    nsf, doe = answer["accounts"]
    assert (nsf["level_fs"], doe["level_fs"], answer["associations"]) == (0.3125, 2.5, [])
    assert [
        (each["user"] or each["account"], each["parent"], each["part"], each["rank_from_bottom"])
        for each in nsf["members"]
    ] == [("ana", "nsf", 0.125, 3), ("ocean", "nsf", 0.875, None), ("cy", "ocean", 0.25, 2),
          ("ben", "ocean", 0.625, 1)]


def test_a_sub_account_is_told_of_the_account_above_it(program):
    text = Asker(program, snapshot(associations=associations(GRANTS))).text("why", "-A", "ocean")
    assert text.startswith("ocean is over its share (Level FS 0.86)")
    assert "nsf is over its share (Level FS 0.31)" in text


def test_a_member_who_names_the_account_also_gets_their_own_standing(program):
    ask = Asker(program, snapshot(associations=associations(GRANTS), caller="ana"))
    own = ask.json("why", "-u", "ana", "-A", "nsf")
    assert "accounts" not in own
    assert ask.json("why", "-A", "nsf")["associations"] == own["associations"]
    assert own["verdict"] in ask.text("why", "-A", "nsf")
    assert "did you mean 'ocean'?" in ask.failure("why", "-A", "ocaen")


def test_a_caller_without_an_account_is_told_so(program):
    ask = Asker(program, snapshot(associations=associations(GRANTS), caller="guest"))
    assert "guest has no account" in ask.failure("why")


@pytest.mark.parametrize("account, words", [
    ("root", "It has 2 users and 2 sub-accounts."),
    ("folder", "folder has Fairshare=parent, and so its members compete in root."),
    ("empty", "It has no members."),
])
def test_accounts_without_a_standing_of_their_own(program, account, words):
    tree = Tree([Account("folder", shares="parent"), Account("empty")], [User("ana", "folder")])
    text = Asker(program, snapshot(associations=associations(tree))).text("why", "-A", account)
    assert words in text and "ahead of everyone" not in text


def test_an_account_under_the_classic_algorithm(program):
    """The figures are stock's."""
    row = next(line for line in SAVED["classic"].splitlines() if " physics||" in line).split("|")
    physics, = Asker(program, SAVED["classic"]).json("why", "-A", "physics")["accounts"]
    assert (physics["fair_share"], physics["level_fs"]) == (float(row[7]), None)
    assert f"2^(-{row[6]} / {row[3]} / 10) = {row[7]}." in physics["details"][0]


def test_an_account_whose_own_row_is_missing_gets_no_figures(program):
    ask = Asker(program, HEADER + "lab|ana|1|0.250000|900|0.300000|0.065000\n")
    lab, = ask.json("why", "-A", "lab")["accounts"]
    assert lab["verdict"] == "The standing of lab cannot be seen."
    assert (lab["shares"], lab["usage"], lab["members"][0]["part"]) == (None, None, None)


def test_a_person_holds_the_sum_of_their_associations(program):
    rows = associations(Tree([Account("lab")], [
        User("ana", "lab", usage=30), User("ben", "lab", usage=45), User("ana", "lab", usage=25),
    ]))
    rows[3]["partition"], rows[5]["partition"] = "cpu", "gpu"
    ask = Asker(program, snapshot(associations=rows))
    for question in (("-u", "ben"), ("-u", "ana"), ("-A", "lab")):
        assert "ana holds 55% of lab's usage (in 2 associations) and ben 45%." in ask.text(
            "why", *question
        )
    ana, _ = ask.json("why", "-u", "ben")["associations"][0]["heaviest_users"]
    assert (ana["user"], ana["partition"], ana["part"]) == ("ana", "", pytest.approx(0.55))


def test_why_and_forecast_count_ranks_in_one_direction(program):
    ask = Asker(program, snapshot(associations=associations(GRANTS)))
    for report in ("why", "forecast"):
        assert "rank 2 from the bottom of 5" in ask.text(report, "-u", "cy")


CUT = SAVED["aligned"].replace("  hermione", "hermione.+")


@pytest.mark.parametrize("report", ["why", "forecast", "share"])
def test_a_name_that_sshare_cut_short_is_found(program, report):
    result = Asker(program, CUT).run(report, "-u", "Hermione.Granger")
    assert "0.307692" in result.stdout and "no user" not in result.stderr


def test_a_name_that_would_have_fitted_its_column_is_not_the_cut_one(program):
    assert "no user 'hermione.g'" in Asker(program, CUT).failure("why", "-u", "hermione.g")


def test_a_cut_name_that_fits_two_rows_is_not_guessed(program):
    ask = Asker(program, CUT.replace("      kirk", "hermione.+"))
    assert "fits 2 rows: hermione.+ in hogwarts and hermione.+ in startrek" in ask.failure(
        "why", "-u", "hermione.granger"
    )
    chosen, = ask.json("why", "-u", "hermione.granger", "-A", "startrek")["associations"]
    assert chosen["fair_share"] == 0.153846


def test_an_account_that_sshare_cut_short_is_found(program):
    saved = SAVED["aligned"].replace("  hogwarts          ", "  hogwarts-school-o+").replace(
        " hogwarts           ", " hogwarts-school-of+"
    )
    account, = Asker(program, saved).json("why", "-A", "hogwarts-school-of-magic")["accounts"]
    assert (account["usage"], len(account["members"])) == (8028212, 4)


@pytest.mark.parametrize("members", ["", "  big|bo|1|1.000000|999000|1.000000|1.000000\n"])
def test_a_share_too_small_to_print_is_still_a_share(program, members):
    """1 of 4,000,001 shares, and a thousandth of the usage."""
    ask = Asker(program, HEADER + (
        "root|||0.000000|1000000|1.000000|\n root|ana|1|0.000000|1000|0.001000|0.500000\n"
        " big||4000000|1.000000|999000|0.999000|\n"
    ) + members)
    ana, = ask.json("why", "-u", "ana")["associations"]
    assert ana["path"][0]["level_fs"] == pytest.approx(1000 / 4000001)
    assert "ana is over their share (Level FS 0.00025): 1 of " in ana["details"][-1]
    assert ask.text("share", "-nPU", "-u", "ana", "-o", "norms,level") == "0.000000|0.000250\n"


@pytest.mark.parametrize("shares, words", [
    (3, "ana has 3 shares, which is too small a part"), (0, "ana has no shares"),
])
def test_only_raw_shares_tell_none_from_few(program, shares, words):
    ask = Asker(program, HEADER + f"lab|ana|{shares}|0.000000|10|0.100000|0.010000\n")
    assert words in ask.text("why", "-u", "ana")


def test_usage_too_small_to_print_is_still_usage(program):
    ana, = Asker(program, HEADER + (
        "lab||1|0.100000|100000000|0.500000|\n lab|ana|1|0.500000|10|0.000000|0.410000\n"
    )).json("why", "-u", "ana")["associations"]
    assert (ana["path"][1]["effective_usage"], ana["path"][1]["level_fs"]) == pytest.approx(
        (1e-7, 5e6)
    )


NEW_USERS = """\
Account|User|RawShares|NormShares|RawUsage|NormUsage|EffectvUsage|FairShare|LevelFS
root|||0.000000|1000||1.000000||
 art||1|0.333333|900|0.900000|0.900000||0.555556
  art|ana|1|0.500000|900|0.900000|1.000000|0.500000|1.000000
  art|newt|1|0.500000|0||0.000000|0.000000|0.000000
 bio||1|0.333333|100|0.100000|0.100000||5.000000
  bio|ben|1|1.000000|100|0.100000|1.000000|1.000000|1.000000
 fresh||1|0.333333|0||0.000000||0.000000
  fresh|flo|1|1.000000|0||0.000000|0.000000|0.000000
"""


@pytest.mark.parametrize("columns", [9, 8])
def test_a_user_who_was_added_since_the_last_cycle(program, columns):
    """The next cycle ranks flo, ben, newt and ana."""
    ask = Asker(program, "".join(
        "|".join(line.split("|")[:columns]) + "\n" for line in NEW_USERS.splitlines()
    ))
    answer = ask.json("why", "-u", "newt")
    assert answer["verdict"] == (
        "newt in art has not been ranked yet, and has FairShare 0 until the next priority cycle,"
        " which will give 0.500000, rank 2 from the bottom of 4."
    )
    assert answer["unseen"] == []
    assert ask.json("why", "-u", "flo")["associations"][0]["next_fair_share"] == 1
    assert "rank 1 from the bottom of 2" in ask.text("why", "-u", "ana")
    assert "not been ranked yet" in ask.json("why", "-u", "ana", "--versus", "newt")["verdict"]
    assert ask.text("why", "-A", "fresh").startswith("fresh is under its share (Level FS inf)")
    assert ask.json("forecast", "-u", "newt")["now"]["fair_share"] == 0.5
    assert "rank 2 from the bottom of 4" in ask.text("forecast", "-u", "newt")
    assert ask.text("share", "-nPU", "-u", "newt", "-o", "fairshare") == "0.000000\n"


def test_a_new_user_in_part_of_a_tree(program):
    saved = "".join(NEW_USERS.splitlines(keepends=True)[at] for at in (0, 2, 4))
    text = Asker(program, saved).text("why", "-u", "newt")
    assert "which will rank them first in art" in text and "no shares" not in text


def cut_out(text, *spans):
    return "".join("".join(line[a:b] for a, b in spans) + "\n" for line in text.splitlines())


@pytest.mark.parametrize("saved", [
    SAVED["long"],
    cut_out(SAVED["long"], (0, 32), (68, 80), (106, 128)),
    cut_out(SAVED["long"], (106, 128), (0, 45), (68, 80)),
    cut_out(SAVED["long"], (0, 32), (68, 80), (106, 128)).replace("   38237843", "1234567890123"),
    re.sub(r" ?(Raw|Level)(Usage|FS)", r"\1 \2", cut_out(SAVED["long"], (0, 32), (68, 128))),
], ids=["long", "some columns", "account in the middle", "shifted", "old headings"])
def test_the_headings_place_the_columns_when_grep_has_dropped_the_rule(program, saved):
    kept = "".join(line + "\n" for line in saved.splitlines() if re.search("User|startrek", line))
    printed = Asker(program, kept).text("share", "-nPo", "user,fairshare,levelfs")
    assert printed.splitlines() == [
        "|".join(row[at] for at in (1, 7, 8))
        for row in (line.split("|") for line in SAVED["fair_tree"].splitlines())
        if row[0].strip() == "startrek"
    ]


@pytest.mark.parametrize("own, decides", [("0.250000", True), ("0.990000", False)])
def test_an_account_over_its_share_is_named_though_nobody_can_be_counted(program, own, decides):
    """lab's Level FS is 0.2 / 0.8, and ana's 0.2 / 0.25 or 0.2 / 0.99."""
    ana, = Asker(program, HEADER + (
        "root|||0.000000|10000|1.000000|\n lab||1|0.200000|8000|0.800000|\n"
        f"  lab|ana|1|0.200000|{round(float(own) * 8000)}|{own}|0.040000\n"
        " other||4|0.800000|2000|0.200000|\n"
    )).json("why", "-u", "ana")["associations"]
    assert ana["details"][0].startswith("lab is over its share (Level FS 0.25)")
    assert [step["decides"] for step in ana["path"]] == [decides, False]
    assert ("the account lab does most" in ana["verdict"]) == decides


def with_cluster_column(name, text):
    return [f"{name if at else 'Cluster'}|{line}\n" for at, line in enumerate(text.splitlines())]


@pytest.mark.parametrize("report", ["why", "forecast", "share"])
@pytest.mark.parametrize("saved", [
    f"CLUSTER: east\n{SAVED['aligned']}\nCLUSTER: west\n{SAVED['aligned']}",
    "CLUSTER: east\n" + SAVED["fair_tree"] + "CLUSTER: west\n"
    + SAVED["fair_tree"].split("\n", 1)[1],
    "".join(with_cluster_column("east", SAVED["fair_tree"])
            + with_cluster_column("west", SAVED["fair_tree"])[1:]),
    "".join(f"CLUSTER: {name}\n" + json.dumps({"shares": {"total_shares": 0, "shares": []}}) + "\n"
            for name in ("east", "west")),
], ids=["tables", "one header", "column", "json"])
def test_several_clusters_are_refused_and_named(program, report, saved):
    assert "several clusters, east and west" in Asker(program, saved).failure(report, "-u", "kirk")


def test_tables_that_disagree_without_naming_their_clusters(program):
    twice = SAVED["fair_tree"] * 2
    assert Asker(program, twice).json("why", "-u", "kirk")["unseen"] == []
    changed = twice.replace("|1761930|", "|17|", 1)
    assert "tables disagree" in Asker(program, changed).json("why", "-u", "kirk")["unseen"][0]


def test_an_extract_without_flags_leaves_the_algorithm_to_the_figures(program, tmp_path):
    extract = tmp_path / "extract"
    extract.write_text("PriorityDecayHalfLife=10-0\nPriorityWeightFairshare=1000\n")
    ask = Asker(program, SAVED["classic"])
    text = ask.text("why", "-u", "kirk", "--config", extract)
    assert "2^(-EffectvUsage" in text and "Level FS" not in text


def test_a_price_from_an_extract_says_that_the_flags_may_change_it(program, tmp_path):
    extract = tmp_path / "extract"
    weights = "PartitionName=a Default=YES TRESBillingWeights=CPU=1,Mem=1G\n"
    for flags in ("", "PriorityFlags=MAX_TRES\n"):
        extract.write_text(flags + weights)
        text = Asker(program, SAVED["fair_tree"]).text(
            "forecast", "-u", "kirk", "--config", extract, "-c4", "--mem=8G", "-t60")
        assert ("does not give PriorityFlags" in text) == (not flags)


def test_a_forecast_says_why_its_figure_is_not_that_of_sshare(program):
    saved = HEADER + ("root|||0.000000|400|1.000000|\n lab||1|1.000000|400|1.000000|\n"
                      "  lab|ana|1|0.333333|300|0.750000|0.500000\n"
                      "  lab|ben|1|0.333333|100|0.250000|1.000000\n"
                      "  lab|cy|1|0.333333|0|0.000000|0.000000\n")
    text = Asker(program, saved).text("forecast", "-u", "ana")
    assert "FairShare 0.333333" in text and "cy has not been ranked yet" in text
