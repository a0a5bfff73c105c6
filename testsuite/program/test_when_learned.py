# SPDX-License-Identifier: GPL-2.0-or-later
"""How a learned wait is combined with what is certain. The model says 2 hours, and 6 at most."""

import functools
import json
import math
import struct
import zlib

import pytest

from small_site import GPU, HOUR, array, bens, job, running, small_site, task
from snapshots import DAY, NOW

#: Both nodes of the partition, for 10 hours.
FULL = [running(900, "c1", minutes=600), running(901, "c2", minutes=600)]


def model(**changes):
    def forest(hours):
        leaf, = struct.unpack("f", struct.pack("f", math.log1p(hours * HOUR / 600)))
        return [{"inputs": [0] * 31, "thresholds": [0.0] * 31, "leaves": [leaf] * 32}]

    contents = {
        "format": "fairway-waits", "version": 2, "cluster": "", "from": NOW - 90 * DAY,
        "until": NOW - DAY, "jobs": 5000, "has_bound": True, "coverage": 0.9, "run_times": [],
        "capacities": {"cpu": [16.0, 0.0, 0.0]}, "median": forest(2), "bound": forest(6),
        "bound_shifts": [0.0, 0.0], "usual_waits": {}, **changes,
    }
    text = json.dumps(contents, sort_keys=True, separators=(",", ":"))
    return json.dumps({**contents, "checksum": zlib.crc32(text.encode())})


@pytest.fixture
def model_file(tmp_path):
    path = tmp_path / "fairway-waits.json"
    path.write_text(model())
    return path


@pytest.fixture
def site(program, model_file):
    """The model is beside slurm.conf. No job has waited yet, which would add to what it says."""
    beside = functools.partial(program, env={"SLURM_CONF": str(model_file.parent / "slurm.conf")})
    return lambda *jobs, **parts: small_site(
        beside, *({**row, "submit": NOW} for row in jobs), caller="ana", **parts
    )


def figures(start):
    """To a tenth of an hour, since each job ahead adds a minute to what the model says."""
    return start["basis"], *(start[name] and round((start[name] - NOW) / HOUR, 1)
                             for name in ("likely", "bound"))


def start(ask, *arguments):
    return figures(ask.json("when", *arguments)["jobs"][0]["start"])


def window(begins, ends, **more):
    return {"reservations": [{
        "name": "fix", "start": NOW + int(begins * HOUR), "end": NOW + int(ends * HOUR),
        "nodes": "c[1-2]", "users": ["root"], "maintenance": True, **more,
    }]}


def test_all_three_commands_give_the_learned_time_and_its_bound(site):
    ask = site(*FULL, job(1))
    assert start(ask, 1) == start(site(*FULL), "-pcpu", "-t60") == ("learned", 2, 6)
    assert ask.text("when", 1).splitlines()[0] == (
        "Job 1 will likely start at 2027-01-15 10:00, in 2 hours, and 9 times in 10 by "
        "2027-01-15 14:00."
    )
    assert ask.json("why", 1)["job"]["starts_after_seconds"] == 2 * HOUR
    assert figures(ask.json("queue", "--start")["jobs"][0]["start"]) == ("learned", 2, 6)
    for command in (["why", 1], ["queue", "--start"], ["when"]):
        assert all(f"2027-01-15 {time}" in ask.text(*command) for time in ("10:00", "14:00"))


CASES = {
    "free nodes": ([job(1)], {}, ("plan", 0, 6)),
    "begins soon": ([*FULL, job(1, eligible=NOW + 360)], {}, ("learned", 2.1, 6.1)),
    "begins later": ([*FULL, job(1, eligible=NOW + DAY)], {}, ("learned", 26, None)),
    "after a running job": ([*FULL, job(1, dependency="afterok:900(unfulfilled)")], {},
                            ("learned", 12, None)),
    "after a pending job": ([*FULL, job(1, dependency="afterok:5(unfulfilled)"), job(5)], {},
                            ("learned", 5, None)),
    "after either": ([*FULL, job(1, dependency="after:5+30(unfulfilled)?afterok:900(unfulfilled)"),
                      job(5)], {}, ("learned", 4.5, None)),
    "a limit is full": ([FULL[0], job(1)], {"limits": {"max_jobs": 1}}, ("plan", 10, None)),
    "a limit ends soon": ([running(900), job(1)], {"limits": {"max_jobs": 1}},
                          ("learned", 2, None)),
    "a limit will fill": ([job(7, priority=10**5, minutes=300), job(1)],
                          {"limits": {"max_jobs": 1}}, ("plan", 5, None)),
    "maintenance now": ([job(1, minutes=120)], window(1, 8), ("plan", 8, None)),
    "maintenance at the median": ([*FULL, job(1)], window(2.5, 12), ("plan", 12, None)),
    "maintenance before the bound": ([*FULL, job(1)], window(5, 12), ("learned", 2, None)),
    "maintenance after it": ([*FULL, job(1)], window(7.5, 12), ("learned", 2, 6)),
    "its reservation": ([job(1, reservation="fix")],
                        window(1, 9, users=["ana"], maintenance=False), ("plan", 1, None)),
    "heterogeneous": ([*FULL, job(1, het_id=1), job(2, het_id=1, het_offset=1)], {},
                      ("plan", 10, None)),
    "a new partition": ([running(902, "g1"), job(1, partition=GPU)], {}, ("plan", 1, None)),
    "PrivateData": ([*FULL, job(1)], {"whole_queue": False}, ("plan", 10, None)),
    "held": ([*FULL, job(1, hold="user", priority=0)], {}, (None, None, None)),
    "never": ([*FULL, job(1, cpus=9)], {}, (None, None, None)),
}


@pytest.mark.parametrize("case", CASES)
def test_the_learned_time_respects_what_is_certain(site, case):
    jobs, parts, expected = CASES[case]
    ask = site(*jobs, **parts)
    answer = ask.json("when", 1)
    assert figures(answer["jobs"][0]["start"]) == expected
    assert answer["jobs"][0]["start"] == next(
        row["start"] for row in ask.json("queue", "--start")["jobs"] if row["id"] == 1
    )
    said = "No bound is claimed" in " ".join(answer["details"])
    assert said == (expected[1] is not None and expected[2] is None)


def test_a_throttled_array_keeps_the_plans_pace(site):
    row, = site(*FULL, array("1-200%1", array_throttle=1)).json("when", 100)["jobs"]
    assert figures(row["start"]) == ("learned", 2, 6)
    assert figures(row["last_task"]["start"]) == ("learned", 201, None)
    begun = site(task(1, minutes=180), array("2-200%1", minutes=180, array_throttle=1))
    assert start(begun, "100_200") == ("plan", 597, None)


def test_a_job_waits_for_the_last_task_of_an_array(site):
    ask = site(*FULL, array("1-10%1", array_throttle=1),
               bens(200, dependency="afterok:100_*(unfulfilled)"))
    assert start(ask, 200) == figures(ask.json("why", 200)["job"]["start"]) == ("learned", 14, None)


def test_a_learned_start_that_misses_the_deadline_is_named(site):
    ask = site(running(900), running(901, "c2"), job(1, deadline=NOW + 5 * HOUR // 2))
    assert "Slurm cancels it unless it starts by 2027-01-15 09:30" in ask.text("when", 1)


def test_a_model_without_a_bound_claims_none(site, model_file):
    model_file.write_text(model(has_bound=False))
    assert start(site(*FULL, job(1)), 1) == ("learned", 2, None)


@pytest.mark.parametrize("text, words", [
    (model()[:-40], "damaged"), (model(until=NOW - 60 * DAY), "stale"),
], ids=["damaged", "stale"])
def test_a_bad_model_is_named_and_not_used(site, model_file, text, words):
    model_file.write_text(text)
    ask = site(*FULL, job(1))
    assert start(ask, 1) == ("plan", 10, None)
    for command in (["when", 1], ["why", 1], ["queue", "--start"], ["when", "-pcpu"]):
        said = ask.run(*command).stderr
        assert str(model_file) in said and words in said


def test_only_a_model_that_was_asked_for_is_missed(site, model_file):
    model_file.unlink()
    ask = site(*FULL, job(1))
    assert ask.run("when", 1).stderr == ""
    assert str(model_file) in ask.run("when", 1, "--model", model_file).stderr
