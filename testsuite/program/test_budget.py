# SPDX-License-Identifier: GPL-2.0-or-later
"""`fairway budget`, and budgets in the other reports, on snapshots."""

import calendar
import json
import math
import os

import pytest

import harness
from budget_site import (
    ANA, ANA_IN_ART, ART, BEN, GPU_HOURS, GRANT, LAB, NORMAL, OTHERS, SCIENCE, amounts, budget,
    budget_site, running,
)
from snapshots import DAY, NOW, Asker

#: NOW is 2027-01-15 08:00 UTC, a Friday.
FEBRUARY = calendar.timegm((2027, 2, 1, 0, 0, 0))


def limited(**limits):
    return {"limits": {"grp_tres_mins": limits}}


@pytest.fixture
def everywhere(program):
    def site(**more):
        return budget_site(
            program,
            rows={SCIENCE: budget(9000, 8700, 100), LAB: budget(5000, 1000, 100),
                  ANA: {"limits": {"grp_wall": 600 * 60}, "used": {"wall": 90 * 60 + 59}},
                  BEN: budget(50, 70), ART: budget(700)},
            qos_rows={GRANT: {"no_decay": True, **limited(cpu=2000)},
                      GPU_HOURS: limited(**{"gres/gpu": 60}), OTHERS: limited(cpu=1)},
            qos_use={str(GRANT): {"tres_mins": amounts(500), "tres_run_mins": amounts(20)}}, **more,
        )

    return site


def figures(report):
    return {each["owner"]: tuple(each[key] for key in ("tres", "limit", "spent", "held", "left"))
            for each in report["budgets"]}


def test_every_budget_above_a_person_and_no_other(everywhere):
    ask = everywhere()
    assert figures(ask.json("budget")) == {
        "account science": ("cpu", 9000, 8700, 100, 200),
        "account lab": ("cpu", 5000, 1000, 100, 3900),
        "ana in lab": ("", 600, 90, 0, 510),
        "account art": ("cpu", 700, 0, 0, 700),
        "QOS grant": ("cpu", 2000, 500, 20, 1480),
        "QOS gpu-hours": ("gres/gpu", 60, 0, 0, 60),
    }
    assert figures(ask.json("budget", "-u", "ana", "-A", "art")).keys() == {"account art"}
    of_ben = ask.json("budget", "-u", "BEN")
    assert figures(of_ben).keys() == {
        "account science", "account lab", "ben in lab", "QOS gpu-hours"
    }
    assert "ben in lab has spent 70 of 50 CPU-minutes, and it never refills" in of_ben["verdict"]
    assert [each["owner"] for each in of_ben["budgets"] if each["blocks"]] == ["ben in lab"]
    assert "did you mean 'ana'" in ask.failure("budget", "-u", "anna")


def test_an_account_has_those_below_it_too(everywhere):
    ask = everywhere()
    assert figures(ask.json("budget", "-A", "lab")).keys() == {
        "account science", "account lab", "ana in lab", "ben in lab", "QOS grant", "QOS gpu-hours"
    }
    assert figures(ask.json("budget", "-A", "root", "--tres", "wall")).keys() == {"ana in lab"}


def test_a_budget_that_a_qos_replaces_or_slurm_ignores(program, everywhere):
    def of_lab(ask):
        report = ask.json("budget", "-u", "ana", "-A", "lab")
        found = next(each for each in report["budgets"] if each["owner"] == "account lab")
        return found["enforced"], found["replaced_by"], " ".join(report["notes"])

    enforced, replaced_by, notes = of_lab(everywhere())
    assert (enforced, replaced_by) == (True, ["grant"]) and "not held to it" in notes
    always = budget_site(program, rows={LAB: budget(10, 20)},
                         qos_rows={NORMAL: limited(cpu=99), GRANT: limited(cpu=99)})
    assert of_lab(always)[:2] == (False, ["normal", "grant"])
    assert "not enforced" in always.text("budget")
    enforced, _, notes = of_lab(everywhere(enforce="associations"))
    assert not enforced and "AccountingStorageEnforce lacks" in notes


@pytest.mark.parametrize("enforce, blocks", [("safe", True), ("limits", False)])
def test_what_is_held_blocks_only_under_safe(program, enforce, blocks):
    ask = budget_site(program, enforce=enforce, rows={LAB: budget(100, 40, 70)})
    found, = ask.json("budget")["budgets"]
    assert (found["held"], found["left"], found["blocks"]) == (70, 0, blocks)


def minutes_until_spent(limit, spent, rate, half_life, resets=()):
    """Step by step, so that it owes nothing to the closed form."""
    kept = 0.5 ** (60 / half_life) if half_life else 1
    for minute in range(100 * 24 * 60):
        spent = 0 if NOW + 60 * minute in resets else spent
        if spent >= limit:
            return minute
        spent = spent * kept + rate * math.sqrt(kept)
    return None


@pytest.mark.parametrize("limit, spent, cpus, half_life, reset", [
    (10000, 1000, 4, 0, "none"),
    (50000, 1000, 4, 7 * DAY, "none"),
    # 4 CPUs level off at 58,170 minutes.
    (58200, 1000, 4, 7 * DAY, "none"),
    (50000, 1000, 4, 0, "monthly"),
    # Neither January nor February is long enough, but March is.
    (170000, 1000, 4, 0, "monthly"),
    (180000, 1000, 4, 0, "monthly"),
    (52000, 1000, 4, 7 * DAY, "monthly"),
])
def test_when_it_runs_out(program, limit, spent, cpus, half_life, reset):
    ask = budget_site(program, {"half_life": half_life, "reset_period": reset},
                      rows={LAB: budget(limit, spent, cpus=cpus)}, jobs=[running(1, cpus)])
    resets = {calendar.timegm((2027, month, 1, 0, 0, 0)) for month in range(2, 7)}
    minutes = minutes_until_spent(limit, spent, cpus, half_life, resets if reset != "none" else ())
    found, = ask.json("budget")["budgets"]
    assert found["runs_out"] == (minutes and pytest.approx(NOW + 60 * minutes, abs=61))
    assert found["refills"] == (half_life > 0 or reset != "none")
    assert found["next_reset"] == (FEBRUARY if reset != "none" else None)


def test_the_rate_has_usage_factor_hidden_jobs_and_the_recent_average(program):
    def rate(settings=None, **parts):
        return budget_site(program, settings, **parts).json("budget")["budgets"][0]["rate"]

    assert rate(rows={LAB: budget(999, cpus=10)}, jobs=[running(1, 4, GRANT)],
                qos_rows={GRANT: {"usage_factor": 2}}) == 4 * 2 + 6
    since_reset = (14 * 24 + 8) * 60
    assert rate({"reset_period": "monthly"}, rows={LAB: budget(10**6, 3 * since_reset)}) == 3


def test_a_reset_clears_a_qos_without_decay_in_every_report(program):
    ask = budget_site(program, {"half_life": DAY, "reset_period": "monthly"},
                      qos_rows={GRANT: {"no_decay": True, **limited(cpu=9)}})
    found, = ask.json("budget")["budgets"]
    assert (found["refills"], found["half_life_seconds"]) == (True, None)
    assert "a budget that is reset monthly" in ask.text("policy")


def test_a_dump_has_limits_but_no_usage(program):
    ask = Asker(program, "Cluster - 'c'\nParent - 'root'\nAccount - 'lab':GrpTRESMins=cpu=60\n"
                         "Parent - 'lab'\nUser - 'ana'\n")
    report = ask.json("budget", "-u", "ana")
    assert figures(report) == {"account lab": ("cpu", 60, None, None, None)}
    assert "does not show" in ask.failure("budget", "--ondemand", "-")


def test_the_balance_file(everywhere, tmp_path):
    path, link = tmp_path / "balances.json", tmp_path / "link"
    before = os.umask(0o077)
    try:
        everywhere().run("budget", "--ondemand", path)
    finally:
        os.umask(before)
    assert path.stat().st_mode & 0o777 == 0o644
    assert json.loads(path.read_text()) == {
        "version": 1, "timestamp": NOW, "config": {"unit": "CPU-minute", "project_type": "project"},
        "balances": [dict(zip(("user", "project", "value"), each)) for each in [
            ("ana", "art", 700), ("ana", "grant", 1480), ("ana", "lab", 200), ("ben", "lab", 0),
        ]],
    }
    link.symlink_to(path)
    with path.open() as reader:
        everywhere().run("budget", "--ondemand", link, "--tres", "gres/gpu", "-u", "ben")
        assert len(json.load(reader)["balances"]) == 4
    assert json.loads(link.read_text())["balances"] == [
        {"user": "ben", "project": "gpu-hours", "value": 60}
    ]


def test_no_balance_file_tells_what_is_private_or_lacks_people(everywhere, tmp_path):
    path = tmp_path / "balances.json"
    assert "--include-private" in everywhere(private="usage").failure("budget", "--ondemand", path)
    assert "as root" in everywhere(whole_tree=False).failure("budget", "--ondemand", path)
    assert not path.exists()
    everywhere(private="usage").run("budget", "--ondemand", path, "--include-private")
    assert path.exists()


def test_why_and_forecast_name_the_same_budgets(everywhere):
    ask = everywhere()
    assert ask.json("why", "--user", "ben")["budgets"] == ask.json("budget", "-u", "ben")["budgets"]
    assert ask.json("why", "-A", "lab")["budgets"] == ask.json("budget", "-A", "lab")["budgets"]
    for words in (["why", "--user", "ben"], ["forecast", "-u", "ben"]):
        assert "Budget: ben in lab has spent 70 of 50 CPU-minutes" in ask.text(*words)


def test_forecast_says_what_a_job_takes(program):
    ask = budget_site(program, {"half_life": DAY},
                      rows={ANA_IN_ART: budget(1000, 600, 100), LAB: budget(5)},
                      qos_rows={NORMAL: {"usage_factor": 2}})
    for minutes, waits in ((75, False), (76, True)):
        draw, = ask.json("forecast", "-A", "art", "-c4", "-t", minutes)["job"]["budgets"]
        assert (draw["takes"], draw["left"], draw["waits"]) == (8 * minutes, 300, waits)
    assert ("It takes 608 of the 300 CPU-minutes that ana in art has left, so it cannot start now"
            in ask.text("forecast", "-A", "art", "-c4", "-t", 76))


def test_metrics(everywhere):
    text = everywhere().text("metrics")
    assert harness.run("promtool", "check", "metrics", stdin=text).stderr == ""
    lab = '{cluster="test",account="lab",user="",partition="",qos="",tres="cpu"}'
    for name, value in {"limit": 300000, "spent": 60000, "held": 6000, "left": 234000,
                        "lasts": "+Inf"}.items():
        assert f"fairway_budget_{name}_seconds{lab} {value}\n" in text
    assert 'user="ben"' not in everywhere().text("metrics", "--no-users")
    private = everywhere(private="usage").text("metrics")
    assert 'account="lab"' not in private and 'qos="grant"' in private
