# SPDX-License-Identifier: GPL-2.0-or-later
"""Reset periods, steps of the clock, and daylight saving."""

import calendar
import time

import pytest

from harness import FAIRWAY, STOCK, Nodes, User, state, wait_until
from plugin.books import payers_tree

HOUR, DAY = 3600, 86400
#: Cuba's rule. In March a midnight is skipped, and in November one comes twice.
ZONE = "CST5CDT,M3.2.0/0,M11.1.0/1"
HISTORY = 1000000


def utc(text):
    return calendar.timegm(time.strptime(text, "%Y-%m-%d %H:%M"))


@pytest.fixture(scope="module")
def cluster(make_module_cluster):
    return make_module_cluster(
        tree=payers_tree(2), nodes=[Nodes(cpus=1000)], timezone=ZONE, clock_speed=1
    )


@pytest.fixture(scope="module")
def empty_state(cluster):
    return cluster.copy_state()


@pytest.fixture(scope="module")
def usual(cluster):
    return {key: cluster.setting(key) for key in ("PriorityParameters", "AccountingStorageEnforce")}


@pytest.fixture
def start(cluster, empty_state, usual):
    """Starts slurmctld at `now`. It last ran at `last_ran`, and payer0 has HISTORY."""
    def start(now, last_ran=None, plugin=FAIRWAY, **settings):
        defaults = usual | {"PriorityUsageResetPeriod": "NONE", "PriorityDecayHalfLife": 0}
        cluster.kill_controller()
        # slurmd refuses to start a job id again.
        first_job = {"FirstJobId": int(time.monotonic() * 10) % 10**7 + 1}
        cluster.configure(defaults | first_job | settings, plugin=plugin)
        last_ran = last_ran or now - 1
        cluster.clock.set(last_ran)
        cluster.seed_usage([User("payer0", "payer0", usage=HISTORY)], into=empty_state)
        state.write_last_decay(empty_state, last_ran, last_ran)
        cluster.rewind(empty_state, at=now)

    return start


def usage(cluster, name="payer0"):
    return cluster.association_usage()[name, name].raw


def cancel(cluster, job):
    """Returns the job's start and end."""
    cluster.cancel(job)
    record = cluster.job(job)
    return record.start, record.end


def step_to(cluster, moment):
    """By whole seconds, so that a step leaves the count of running seconds exact."""
    step = round(moment - cluster.clock.now())
    cluster.clock.step(step)
    cluster.wait_cycle()
    return step


#: The first local midnight of a new period after noon on Wednesday 2065-01-14, in UTC.
BOUNDARIES = {
    "DAILY": "2065-01-15 05:00", "WEEKLY": "2065-01-18 05:00", "MONTHLY": "2065-02-01 05:00",
    "QUARTERLY": "2065-04-01 04:00", "YEARLY": "2066-01-01 05:00",
}


@pytest.mark.parametrize("plugin", [FAIRWAY, STOCK])
@pytest.mark.parametrize("period", BOUNDARIES)
def test_reset_period(cluster, start, period, plugin):
    boundary = utc(BOUNDARIES[period])
    for now, left in (boundary - 600, HISTORY), (boundary, 0):
        start(now, utc("2065-01-14 17:00"), plugin, PriorityUsageResetPeriod=period)
        assert usage(cluster) == left
    assert state.read_last_decay(cluster.state_dir)[1] == boundary


def test_reset_now_happens_once(cluster, start):
    start(utc("2065-01-14 17:00"), PriorityUsageResetPeriod="NOW")
    assert usage(cluster) == 0
    cluster.hail_nodes()
    job = cluster.allocate("-c100 --time=100-0", user="payer1")
    cluster.wait_cycle()
    began, ended = cancel(cluster, job)
    cluster.wait_cycle()
    assert usage(cluster, "payer1") == 100 * (ended - began) > 0


def test_a_crash_between_a_reset_boundary_and_the_next_cycle(cluster, start):
    midnight = utc(BOUNDARIES["DAILY"])
    start(midnight - 600, PriorityUsageResetPeriod="DAILY", PriorityParameters="calc_period=600")
    cluster.hail_nodes()
    job = cluster.allocate("-c100 --time=100-0", user="payer1")
    cluster.stop_controller()
    cluster.clock.set(midnight - 5)
    cluster.start_controller()
    cluster.clock.wait_past(midnight + 2)
    cluster.kill_controller()
    cluster.start_controller()
    owed = 100 * (cancel(cluster, job)[1] - midnight)
    assert (usage(cluster), usage(cluster, "payer1")) == (0, owed)


def test_steps_neither_decay_nor_charge(cluster, start):
    start(utc("2065-06-10 17:00"), PriorityDecayHalfLife="14-0")
    cluster.hail_nodes()
    job = cluster.allocate("-c100 --time=100-0", user="payer1")
    stepped = 0
    for step in (30 * DAY, -HOUR, -20 * DAY):
        stepped += step_to(cluster, cluster.clock.now() + step)
    began, ended = cancel(cluster, job)
    cluster.restart()
    assert usage(cluster) == pytest.approx(HISTORY, rel=1e-3)
    seconds = ended - began - stepped
    assert usage(cluster, "payer1") == pytest.approx(100 * seconds, rel=1e-3)
    assert cluster.association_usage()["root", ""].tres_run_minutes["cpu"] == 0


@pytest.mark.parametrize("enforce", ["limits,qos", "qos"])
@pytest.mark.parametrize("step", [DAY, -HOUR])
def test_a_step_before_any_cycle_has_seen_the_jobs(cluster, start, step, enforce):
    start(utc("2065-06-10 17:00"), PriorityParameters="calc_period=600",
          AccountingStorageEnforce=enforce)
    cluster.hail_nodes()
    cluster.clock.wait_past(cluster.last_cycle() + 2)
    across = cluster.allocate("-c100 --time=100-0", user="payer1")
    before = cluster.allocate("-c10 --time=100-0", user="payer0")
    cluster.clock.wait_past(cluster.job(before).start + 2)
    began, ended = cancel(cluster, before)
    cluster.clock.step(step)
    cluster.clock.wait_past(cluster.clock.now() + 2)
    across_began, across_ended = cancel(cluster, across)
    cluster.restart()
    assert usage(cluster) == HISTORY + 10 * (ended - began)
    assert usage(cluster, "payer1") == 100 * (across_ended - across_began - step)


def test_clock_set_back_while_slurmctld_is_down(cluster, start):
    start(utc("2065-06-10 17:00"), PriorityDecayHalfLife="14-0", PriorityUsageResetPeriod="DAILY")
    cluster.stop_controller()
    cluster.clock.step(-3 * DAY)
    cluster.start_controller()
    assert usage(cluster) == pytest.approx(HISTORY, rel=1e-3)
    step_to(cluster, cluster.clock.now() + 3 * DAY)
    assert usage(cluster) == pytest.approx(HISTORY, rel=1e-3)


@pytest.mark.parametrize("midnight, next_midnight", [
    pytest.param("2065-03-08 05:00", "2065-03-09 04:00", id="midnight-skipped"),
    pytest.param("2065-11-01 04:00", "2065-11-02 05:00", id="midnight-repeated"),
])
def test_daily_reset_happens_once_across_daylight_saving(cluster, start, midnight, next_midnight):
    midnight, next_midnight = utc(midnight), utc(next_midnight)
    start(midnight - HOUR - 600, PriorityUsageResetPeriod="DAILY")
    cluster.hail_nodes()
    job = cluster.allocate("-c100 --time=100-0", user="payer1")
    step_to(cluster, midnight - 600)
    assert usage(cluster) == HISTORY

    # The job runs across midnight, and pays for what comes after it.
    step_to(cluster, midnight - 3)
    wait_until(lambda: cluster.last_cycle() > midnight, "midnight")
    owed = 100 * (cancel(cluster, job)[1] - midnight)
    assert (usage(cluster), usage(cluster, "payer1")) == (0, owed)

    for moment in (midnight - 600, midnight + 60, midnight + HOUR + 60, next_midnight - 600):
        step_to(cluster, moment)
        assert usage(cluster, "payer1") == owed
    step_to(cluster, next_midnight + 1)
    assert usage(cluster, "payer1") == 0
