# SPDX-License-Identifier: GPL-2.0-or-later
"""Who is really ahead of a job, when an array's task starts, and when a lead turns."""

import functools
import math

import pytest

from small_site import ALL, BEN, BUSY, GPU, HOUR, array, bens, job, running, small_site, task
from snapshots import DAY, NOW


@pytest.fixture
def site(program):
    return functools.partial(small_site, program)


def positions(ask):
    return {(row["id"], row["partition"]): row["position_among_rivals"]
            for row in ask.json("queue")["jobs"]}


@pytest.mark.parametrize("stuck", [
    {"required_nodes": "c2"}, {"cpus": 9}, {"minutes": 601}, {"dependency": "afterok:900"},
])
def test_a_job_that_cannot_run_is_in_nobodys_way(site, stuck):
    parts = {"drained": ["c2"], "limits": {"max_wall": 10 * HOUR}}
    ask = site(BUSY[0], job(1, **stuck), bens(2), job(3), **parts)
    assert "behind 1 job: 2 (ben)" in ask.json("why", 3)["verdict"]
    assert "fairway why 3 2" in ask.text("why", 3)
    assert positions(ask) == {(1, "cpu"): None, (2, "cpu"): 1, (3, "cpu"): 2}
    alone = site(BUSY[0], job(1, **stuck), job(3), **parts).json("why", 3)["job"]
    assert (alone["jobs_ahead"], alone["obstacles"][0]["jobs"]) == (0, ["900"])


def test_the_first_job_of_a_partition_has_position_1(site):
    ask = site(*BUSY, job(1), job(2, gpus=1, partition=GPU))
    assert "position 1 for partition gpu" in ask.text("why", 2)
    assert positions(ask) == {(1, "cpu"): 1, (2, "gpu"): 1}


def test_jobs_compete_only_for_nodes_that_both_can_use(site):
    ask = site(
        *BUSY, job(1, required_nodes="c1"), job(2, excluded_nodes="c1"),
        job(3, gpus=1, partition=ALL), job(4, required_nodes="c2"), job(5, partition=GPU),
        job(6, partition=ALL),
    )
    expected = [1, 1, 1, 2, 2, 6]
    assert list(positions(ask).values()) == expected
    assert [ask.json("why", n)["job"]["jobs_ahead"] + 1 for n in range(1, 7)] == expected
    assert "behind 5 jobs, first 1 (ana), 2 (ana) and 3 (ana)" in ask.text("why", 6)
    assert "neither delays the other" in ask.text("why", 4, 1)
    assert "neither delays the other" not in ask.text("why", 4, 2)


def test_a_job_counts_once_however_many_lines_it_has(site):
    twofold = job(1)
    twofold["placements"].append({**twofold["placements"][0], "partition": ALL})
    ask = site(*BUSY, twofold, job(2, het_id=2), job(3, het_id=2, het_offset=1), job(4))
    assert list(positions(ask).values()) == [1, 1, 2, 2, 3]
    assert ask.json("why", 4)["job"]["jobs_ahead"] == 2


def test_an_array_competes_again_once_its_throttle_has_room(site):
    rest = array("3-9%2", array_throttle=2, reason="JobArrayTaskLimit")
    ask = site(task(1), BUSY[1], rest, bens(200))
    assert positions(ask) == {(100, "cpu"): 1, (200, "cpu"): 2}


@pytest.mark.parametrize("hours, ahead", [(5, 1), (2, 0)])
def test_slurm_keeps_nodes_for_a_job_that_it_has_planned_after_a_window(site, hours, ahead):
    """Job 1 needs both nodes, and has c2 back after 3 hours."""
    wide = job(1, minutes=600, expected_start=NOW + 3 * HOUR)
    wide["shape"].update(min_nodes=2, max_nodes=2, cpus=16)
    window = {"name": "fix", "start": NOW + HOUR, "end": NOW + 3 * HOUR, "nodes": "c2",
              "users": ["root"], "maintenance": True}
    ask = site(wide, bens(2, minutes=60 * hours), reservations=[window])
    assert ask.json("why", 2)["job"]["jobs_ahead"] == ahead
    assert positions(ask) == {(1, "cpu"): None, (2, "cpu"): ahead + 1}


def start(ask, label):
    answer = ask.json("why", label)["job"]
    seconds = answer["starts_after_seconds"]
    return answer["tasks_before"], None if seconds is None else seconds / HOUR


ONE_AT_A_TIME = {
    "throttle": ([task(1, cpus=1), array("2-200%1", cpus=1, array_throttle=1)], {}),
    "throttle, no nodes": ([task(1), array("2-200%1", array_throttle=1)], {"nodes": None}),
    "cpus": ([task(1), array("2-200")], {"drained": ["c2"]}),
    "memory": ([task(1, cpus=1, memory=40000), array("2-200", cpus=1, memory=40000)],
               {"drained": ["c2"]}),
    "gpus": ([task(1, "g1", cpus=1, gpus=2), array("2-200", cpus=1, gpus=2, partition=ALL)], {}),
    "limit on jobs": ([task(1, cpus=1), array("2-200", cpus=1)],
                      {"limits": {"max_jobs": 1}}),
    "no nodes": ([task(1), array("2-200", reason="Resources")], {"nodes": None}),
}


@pytest.mark.parametrize("cause", ONE_AT_A_TIME)
def test_task_200_of_an_array_that_runs_one_task_at_a_time(site, cause):
    (first, rest), parts = ONE_AT_A_TIME[cause]
    ask = site(first, {**rest, "expected_start": NOW + 20 * HOUR}, **parts)
    assert [start(ask, label) for label in ("100_200", "100_2", "100")] == [
        (198, 199), (0, 1), (0, 1),
    ]
    text = ask.text("why", "100_200")
    assert "1 at a time, so it starts in about 199 hours" in text.splitlines()[0]
    assert "next in line" not in text and "Slurm expects" not in text
    assert "it starts in about 1 hour" in ask.json("why", "100_2")["verdict"]


def test_tasks_take_the_room_that_running_jobs_leave(site):
    """Two tasks fit on a node. c1 has room after 0.5 h and 1 h, and c2 twice after 3 h."""
    ask = site(task(1, cpus=4, start=NOW - HOUR // 2), task(3, cpus=4),
               running(900, "c2", minutes=180), array("5-41:2", cpus=4))
    assert [start(ask, f"100_{number}")[1] for number in range(5, 25, 2)] == [
        0.5, 1, 1.5, 2, 2.5, 3, 3, 3, 3.5, 4,
    ]


def test_a_throttle_paces_an_array_that_has_not_begun(site):
    ask = site(*BUSY, array("0-9%3", cpus=1, minutes=30, array_throttle=3))
    assert [start(ask, f"100_{number}") for number in (0, 2, 3, 9)] == [
        (0, 1), (2, 1), (3, 1.5), (9, 2.5),
    ]


def test_a_task_follows_the_jobs_that_are_ahead_of_its_array(site):
    """After an hour ben's job and task 1 start, and then two tasks every hour."""
    ask = site(*BUSY, bens(1), array("1-50", expected_start=NOW + HOUR))
    assert start(ask, "100_21") == (20, 11)
    assert "at most 2 at a time, so it starts in about 11 hours" in ask.text("why", "100_21")


def test_no_start_is_made_up(site):
    assert start(site(task(1, minutes=0), array("2-9", minutes=0), drained=["c2"]), "100_5") == (
        3, None,
    )
    cut = site(task(1), array("2,4,7,..."), drained=["c2"])
    assert start(cut, "100_90") == (3, None) and "at least 3" in cut.text("why", "100_90")


def test_slurms_estimate_stands_in_only_where_there_is_no_plan(site):
    jobs = *BUSY, job(1, expected_start=NOW + 2 * HOUR)
    assert (start(site(*jobs), 1), start(site(*jobs, nodes=None), 1)) == ((0, 1), (0, 2))


FAIR_SHARE = {"fair_share": 30000}


def rivals(site, *jobs, lead=10000, usage=(1000, 9640), half_life=0, flags=None, **parts):
    """ana's job 1 leads ben's job 2. Under Fair Tree, a rank of the three is 10,000 points."""
    settings = {"half_life": half_life, "flags": flags or {}}
    return site(*jobs, bens(2, priority=20000 - lead), usage=usage, weights=FAIR_SHARE,
                settings=settings, drained=["c2"], **parts)


LEADER = job(1, priority=20000)


def turn(ask, leader=1):
    seconds = ask.json("why", 2, leader)["turns_after_seconds"]
    assert ask.json("why", 2)["job"]["first_after_seconds"] == seconds
    return seconds


def test_a_lead_turns_as_a_running_job_is_charged(site):
    """At 8 a second, ana makes up the 8,640 between them in 18 minutes."""
    ask = rivals(site, running(900), LEADER)
    assert turn(ask) == pytest.approx(1080, abs=1)
    assert "it goes ahead of job 1 in about 18 minutes" in ask.text("why", 2)
    assert "job 2 goes ahead in about 18 minutes" in ask.text("why", 1, 2)


def test_the_charge_and_the_gap_both_decay(site):
    """8 (1 - k) / r = 8640 k, where k = exp(-r t)."""
    rate = math.log(2) / 600
    assert turn(rivals(site, running(900), LEADER, half_life=600)) == pytest.approx(
        math.log(1 + 8640 * rate / 8) / rate, abs=1
    )


def test_both_sides_are_charged_until_their_jobs_end(site):
    """ben gains 4 a second for 10 minutes, so the gap is 11,040."""
    his = running(901, "g1", cpus=4, minutes=10, association=BEN)
    assert turn(rivals(site, running(900), his, LEADER)) == pytest.approx(1380, abs=1)
    ask = rivals(site, running(900, minutes=15), LEADER)
    assert turn(ask) is None and "even with what the running jobs" in ask.text("why", 2, 1)


def test_a_leading_array_goes_on_being_charged(site):
    ask = rivals(site, task(1, minutes=5), array("2-200", minutes=5, priority=20000))
    assert turn(ask, 100) == pytest.approx(1080, abs=1)


def test_a_throttled_array_is_not_ahead_now_but_its_next_task_will_be(site):
    ask = rivals(site, task(1), array("2-200%1", array_throttle=1, priority=20000))
    answer = ask.json("why", 2)
    assert answer["job"]["jobs_ahead"] == 0
    assert "goes ahead of that array in about 18 minutes" in " ".join(answer["details"])


def test_a_reset_of_usage_turns_a_lead(site):
    """Without usage the two tie, and ana loses the rank that is worth more than her lead."""
    ask = site(LEADER, bens(2, priority=19000), usage=(1000, 9640), weights=FAIR_SHARE,
               settings={"reset_period": "daily"})
    answer = ask.json("why", 2, 1)
    assert answer["turns_after_seconds"] == DAY - NOW % DAY
    assert "once usage has been reset" in ask.text("why", 2, 1)


@pytest.mark.parametrize("algorithm", ["classic", "depth_oblivious"])
def test_a_lead_turns_under_the_classic_algorithms(site, algorithm):
    """Each is alone in an account with a third of the shares, so a factor is 2^(-3 usage / total).
    The lead is what the factors give, and so is gone when the usages are equal."""
    lead = round(30000 * (2 ** (-3 * 1000 / 10640) - 2 ** (-3 * 9640 / 10640)))
    ask = rivals(site, running(900), job(1, priority=20000 + lead), lead=0,
                 flags={"algorithm": algorithm})
    assert turn(ask) == pytest.approx(1080, abs=2)


@pytest.mark.parametrize("hidden", ["whole_tree", "whole_queue"])
def test_hidden_charges_are_not_taken_for_none(site, hidden):
    ask = rivals(site, running(900), LEADER, **{hidden: False})
    text = ask.text("why", 2, 1)
    assert turn(ask) is None and "never" not in text and "cannot be followed here" in text


def test_it_is_first_once_it_has_passed_the_last_of_them(site):
    """Age gives a point a minute, which the others have stopped gaining."""
    old = {"accrue": NOW - 8 * DAY}
    ask = site(*BUSY, job(1, priority=599, **old), job(2, priority=529, **old),
               job(3, priority=500, accrue=NOW), weights={"age": 7 * 24 * 60})
    assert ask.json("why", 3)["job"]["first_after_seconds"] == pytest.approx(6000, abs=1)
