# SPDX-License-Identifier: GPL-2.0-or-later
"""When a job would start if it were submitted now. NOW is 2027-01-15 08:00 in UTC."""

import functools

import pytest

from small_site import BUSY, HOUR, bens, job, running, small_site
from snapshots import NOW


@pytest.fixture
def site(program):
    return functools.partial(small_site, program, caller="ana")


def hours(start):
    return None if start["likely"] is None else (start["likely"] - NOW) / HOUR


def wait(ask, options):
    return hours(ask.json("when", *options.split())["jobs"][0]["start"])


def sooner(ask, options):
    """Each is also what the changed request gets by itself."""
    found = {" ".join(each["options"]): hours(each["start"])
             for each in ask.json("when", *options.split())["sooner"]}
    assert found == {change: wait(ask, f"{options} {change}") for change in found}
    return found


def test_a_new_job_goes_behind_those_that_wait(site, tmp_path):
    ask = site(*BUSY, bens(1, minutes=120), bens(2, minutes=180))
    assert wait(ask, "-p cpu -c 8 -t 60") == 3
    script = tmp_path / "job.sh"
    script.write_bytes(b"#!/bin/sh\n#SBATCH -p cpu -c 8\n#SBATCH --time=60 --out=log\nsrun x\n")
    assert "is planned to start at 2027-01-15 11:00, in 3 hours" in ask.text("when", script)
    assert wait(ask, f"-p gpu --out log {script}") == 1


def test_its_priority_is_its_owners(site):
    """ben has used less, and so goes before ana's job, which has the middle rank's points."""
    ask = site(*BUSY, job(1, partition=1, priority=10_000), usage=(1000, 0),
               weights={"fair_share": 30_000})
    assert wait(ask, "-u ben -p gpu -c 8 -t 60") == 1
    assert wait(ask, "-u ben -p gpu -c 8 -t 60 --nice=29000") == 2


@pytest.mark.parametrize("option, expected", [
    ("--begin=now+90minutes", 1.5), ("--begin=now+7200", 2), ("-b 16:00", 8), ("-b 7:00", 23),
    ("-b 4:30PM", 8.5), ("-b tomorrow", 16), ("-b noon", 4), ("-b 01/17", 40),
    ("-b 2027-01-16T09:00:00", 25), ("-b 011627", 16), ("-b 2020-01-01", 0),
    ("-d afterok:900", 1), ("-d afterany:900:901", 3), ("-d afterok:900?afterok:901", 1),
    ("-d afterok:77", 0), ("-d singleton -J night", 3), ("-d singleton", 0), ("--hold", None),
])
def test_options_that_put_a_job_off(site, option, expected):
    ask = site(running(900, cpus=1), running(901, cpus=1, minutes=180, name="night"))
    assert wait(ask, f"-p cpu -t 10 -J day {option}") == expected


@pytest.mark.parametrize("option", ["--begin=soon", "--begin=now+2h", "-b 25:00", "-d 12x"])
def test_what_sbatch_would_refuse_is_refused(site, option):
    assert "takes such as" in site().failure("when", "-p", "cpu", *option.split(), status=2)


def test_a_job_that_would_miss_its_deadline_gets_no_time(site):
    assert wait(site(*BUSY), "-p cpu -t 60 --deadline=9:30") is None
    assert wait(site(*BUSY), "-p cpu -t 60 --deadline=10:30") == 1


def test_a_new_array_has_a_first_and_a_last_task(site):
    row, = site().json("when", *"-p cpu -t 30 --mem 1 --array=1-10%3".split())["jobs"]
    assert (hours(row["start"]), hours(row["last_task"]["start"])) == (0, 1.5)


def test_the_longest_time_limit_that_ends_before_maintenance_is_offered(site):
    window = {"name": "fix", "start": NOW + 5 * HOUR, "end": NOW + 20 * HOUR,
              "nodes": "c[1-2],g1", "users": ["root"], "maintenance": True}
    ask = site(reservations=[window])
    assert wait(ask, "-p cpu -t 10:00:00") == 20
    assert sooner(ask, "-p cpu -t 10:00:00") == {"--time=4:55:00": 0}


def test_fewer_cpus_or_another_partition_start_sooner(site):
    ask = site(running(900, cpus=4, minutes=600), running(901, "c2", minutes=600),
               running(902, "g1", minutes=60))
    assert sooner(ask, "-p cpu -c 8 --mem 1 -t 5") == {
        "--cpus-per-task=4": 0, "--partition=gpu": 1, "--partition=all": 1,
    }
    text = ask.text("when", "-pcpu", "-c8", "--mem=1")
    assert "With --cpus-per-task=4 it is planned to start now." in text


def test_fewer_nodes_or_gpus_start_sooner(site):
    ask = site(running(900, minutes=600), running(902, "g1", cpus=1, gpus=1, minutes=600))
    assert sooner(ask, "-p cpu -N 2 -n 16 --mem 1 -t 5") == {"--nodes=1 --ntasks=8": 0}
    assert sooner(ask, "-p gpu --gres gpu:2 --mem 1 -t 5") == {"--gres=gpu:1": 0}


def test_a_small_gain_is_not_offered(site):
    ask = site(running(900, minutes=600), running(901, "c2", minutes=600),
               running(902, "g1", minutes=400))
    assert sooner(ask, "-p cpu -c 8 -t 60") == {}
    assert "No nearby request" in ask.text("when", "-pcpu", "-c8", "-t60")


def test_a_job_that_can_never_run_gets_no_time_but_a_request_that_can(site):
    ask = site(limits={"max_wall": 4 * HOUR})
    answer = ask.json("when", "-pcpu", "-t600")
    assert answer["jobs"][0]["never"] and "MaxWall" in answer["verdict"]
    assert sooner(ask, "-p cpu -t 600") == {"--time=4:00:00": 0}
