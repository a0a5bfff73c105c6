# SPDX-License-Identifier: GPL-2.0-or-later
"""Questions that users have put to help desks, with the figures of their sites."""

import pytest

from harness import REFERENCE_TABLE, Account, Tree, User, reference_tree
from snapshots import DAY, NOW, Asker, associations, pending, snapshot

HEADER = "Account|User|RawShares|NormShares|RawUsage|EffectvUsage|FairShare\n"


def test_why_is_that_job_ahead_of_mine(program):
    ask = Asker(program, snapshot(
        {"age": 100000, "fair_share": 100000, "size": 1000, "partition": 500000},
        jobs=[
            pending(1, terms={"age": 38599, "fair_share": 16768, "size": 9, "partition": 375000}),
            pending(2, terms={"age": 1475, "size": 34, "partition": 375000}),
        ],
    ))
    assert ask.text("why", 2, 1).splitlines()[:2] == [
        "Job 1 is ahead of job 2: its priority is 430,376 against 376,509.",
        "It leads by 53,867: age +37,124, fair share +16,768, size -25."
        " The partition term decides nothing.",
    ]
    answer = ask.json("why", 2, 1)
    assert (answer["schema"], answer["leader"], answer["decided_by"]) == (1, 1, "priority")


@pytest.mark.parametrize("other_lead, seconds", [(0, None), (-100, 6 * DAY - 100 * 864 + 864)])
def test_when_does_waiting_turn_it(program, other_lead, seconds):
    """Age gives a point in 864 s, up to 700. Job 1 is six days older, so its age stops first."""
    ask = Asker(program, snapshot({"age": 700, "qos": 1000}, jobs=[
        pending(1, terms={"age": 600, "qos": 500 + other_lead}, accrue=NOW - 6 * DAY),
        pending(2, terms={"qos": 500}, accrue=NOW),
    ]))
    turn = ask.json("why", 2, 1)["turns_after_seconds"]
    if seconds is None:
        assert turn is None and "Waiting alone never puts job 2 ahead." in ask.text("why", 2, 1)
    else:
        assert turn == pytest.approx(seconds + DAY, abs=1)


def published_table():
    return HEADER + "".join(
        f"{' ' * bool(user)}{account}|{user}|{'|'.join(cells)}\n"
        for (account, user), cells in REFERENCE_TABLE.items()
    )


@pytest.mark.parametrize("whole", [True, False])
def test_i_ran_almost_nothing_why_am_i_low(program, whole):
    source = snapshot(associations=associations(reference_tree())) if whole else published_table()
    ask = Asker(program, source)
    text = ask.text("why", "--user", "spock", "--versus", "hermione")
    assert text.startswith(
        "spock in startrek ranks below hermione in hogwarts. The accounts decide:"
        " startrek's Level FS is 0.93, hogwarts's 4.65.\n"
    )
    assert "(spock's is 79,315, hermione's 8,028,212)" in text
    assert "picard holds 95% of startrek's usage." in text

    answer = ask.json("why", "--user", "spock")
    spock, = answer["associations"]
    assert (spock["rank_from_bottom"], spock["users"]) == (246, 1113)
    assert [(step["account"], step["decides"], step["users_ahead"]) for step in spock["path"]] == [
        ("startrek", True, 803 + 4 + 60), ("startrek", False, 0),
    ]
    assert spock["heaviest_users"][0]["user"] == "picard"
    assert bool(answer["unseen"]) != whole


def test_does_under_a_half_mean_i_overused(program):
    text = Asker(program, HEADER + "lab|ben|1|0.022727|51234|0.019827|0.288889\n").text(
        "why", "--user", "ben"
    )
    assert "FairShare 0.288889, rank 13 from the bottom of 45" in text
    assert "ben is under their share (Level FS 1.15)" in text
    assert "a figure under 0.5 does not mean overuse" in text


def test_one_user_hogs_the_cluster(program, tmp_path):
    """At 10,000 points in 7 days, the 69.3 points of 12 ranks take 69.9 minutes."""
    conf = tmp_path / "slurm.conf"
    conf.write_text("PriorityWeightFairshare=100000\nPriorityWeightAge=10000\n")
    ask = Asker(program, HEADER + (
        "general||1|0.010000|1000000000|0.900000|\n"
        " general|hog|1|0.001000|440000000|0.440000|0.000058\n"
        " general|modest|1|0.001000|9000000|0.009000|0.000751\n"
    ))
    question = ("why", "--user", "hog", "--versus", "modest")
    assert "give --config slurm.conf" in ask.text(*question)
    text = ask.text(*question, "--config", conf)
    assert "12 ranks apart, which at weight 100,000 is 69 points." in text
    assert "Waiting 70 minutes longer outweighs that." in text


def test_which_account_should_i_use(program):
    ask = Asker(program, HEADER + (
        "busy|ana|1|0.100000|900|0.300000|0.065000\nquiet|ana|1|0.500000|10|0.100000|0.900000\n"
    ))
    answer = ask.json("why", "--user", "ana")
    assert [(each["account"], each["fair_share"]) for each in answer["associations"]] == [
        ("quiet", 0.9), ("busy", 0.065),
    ]
    assert ask.text("why", "-u", "ana").startswith("Of ana's 2 associations, ana in quiet stands")
    assert len(ask.json("why", "-u", "ana", "-A", "busy")["associations"]) == 1


def test_the_logs_formula_does_not_add_up(program):
    ask = Asker(program, HEADER + "lab|ana|1|0.002453|5000|0.111913|0.042337\n")
    assert (
        "2^(-EffectvUsage / NormShares / FairShareDampeningFactor)"
        " = 2^(-0.111913 / 0.002453 / 10) = 0.042337."
    ) in ask.text("why", "--user", "ana")


@pytest.mark.parametrize("cpus, priority, points", [(1, 7, "7.89"), (52, 11, "11.72"),
                                                    (104, 15, "15.63")])
def test_what_does_job_size_give_me(program, cpus, priority, points):
    ask = Asker(program, snapshot({"size": 500}, jobs=[pending(1, priority, cpus=cpus)]))
    text = ask.text("why", 1)
    assert f" {points}  1 of 32 nodes and {cpus} of 3328 CPUs" in text
    assert "sprio rounds each term" in text
    assert [term["name"] for term in ask.json("why", 1)["job"]["terms"]] == ["size"]


def test_tied_accounts_leave_it_to_their_users(program):
    tree = Tree([Account("a"), Account("b")], [
        User("a1", "a", usage=10), User("a2", "a", usage=90),
        User("b1", "b", usage=30), User("b2", "b", usage=70),
    ])
    verdict = Asker(program, snapshot(associations=associations(tree))).json(
        "why", "-u", "b2", "--versus", "a2"
    )["verdict"]
    assert verdict == (
        "b2 in b ranks above a2 in a. Their own shares and usage decide:"
        " b2's Level FS is 0.71, a2's 0.56."
    )


def test_the_level_that_decides_can_be_in_the_middle(program):
    tree = Tree(
        [Account("science"), Account("arts"), Account("folder", "science", "parent"),
         Account("physics", "folder"), Account("biology", "science")],
        [User("ana", "physics", usage=1), User("hog", "physics", usage=99),
         User("poet", "arts", usage=500), *(User(f"b{n}", "biology", usage=n) for n in range(5))],
    )
    ana, = Asker(program, snapshot(associations=associations(tree))).json(
        "why", "-u", "ana"
    )["associations"]
    assert [(step["account"], step["users_ahead"], step["decides"]) for step in ana["path"]] == [
        ("science", 1, False), ("physics", 5, True), ("physics", 0, False),
    ]
    assert "hog holds 99% of physics's usage." in ana["details"]
