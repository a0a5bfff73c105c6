# SPDX-License-Identifier: GPL-2.0-or-later
"""Jobs that run to their limits start on a real slurmctld when `when` planned that they would.

Run it with -s to see the counts.
"""

import contextlib
import json

import pytest

from harness import Cluster, Lockstep
from help_desk.random_sites import seeds
from starts.playing import play
from starts.scoring import misses, planned_starts
from starts.sites import Site, config_of

SITES = 2
#: To the members of a snapshot that tell of it.
FEATURES = {
    "reservations": ["reservations", "reservation"], "limits": ["limits"], "licences": ["licences"],
    "dependencies": ["dependency"], "throttles": ["array_throttle"], "features": ["features"],
    "GPU types": ["type"], "preemption": ["preemption"],
}


@pytest.fixture(scope="module")
def records(services):
    def record(seed):
        sites = [Site(seed, number) for number in range(SITES)]
        with contextlib.closing(Lockstep(services)) as lockstep:
            with Cluster(lockstep.fitted(config_of(sites)), services) as cluster:
                lockstep.take_over(cluster)
                return play(cluster, lockstep, sites)

    return {seed: record(seed) for seed in seeds(1, 2)}


def part_right(records, plan):
    """`plan` takes a record."""
    wrong = sum(len(misses(plan(record), record.starts)) for record in records.values())
    return 1 - wrong / sum(len(record.starts) for record in records.values())


def test_planned_starts_are_right_within_two_scheduling_intervals(records):
    for seed, record in records.items():
        wrong = misses(record.planned, record.starts)
        print(f"\nseed {seed}: {len(wrong)} of {len(record.starts)} are wrong", *wrong, end="")
        assert len(record.starts) >= 50
    assert part_right(records, lambda record: record.planned) >= 0.95


def test_slurm_held_jobs_back_for_every_kind_of_reason(records):
    reasons = {reason for record in records.values() for reason in record.reasons}
    assert reasons >= {
        "BeginTime", "Dependency", "JobArrayTaskLimit", "Licenses", "Priority", "ReqNodeNotAvail",
        "Reservation", "Resources", "AssocMaxJobsLimit", "QOSGrpGRES",
    }
    for record in records.values():
        assert "preempted JobId" in record.log and ": Started JobId" in record.log


def test_naive_plans_are_mostly_wrong(records):
    def at_once(record):
        return dict.fromkeys(record.starts, json.loads(record.snapshot)["taken"])

    slurms = part_right(records, lambda record: record.estimates)
    print(f"\nsqueue --start is right for {slurms:.0%}", end="")
    assert max(slurms, part_right(records, at_once)) < 0.5


@pytest.mark.parametrize("feature", [*FEATURES, "several partitions"])
def test_a_plan_that_ignores_any_one_feature_is_worse(records, program, tmp_path, feature):
    def without(members):
        if feature in FEATURES:
            return {key: value for key, value in members.items() if key not in FEATURES[feature]}
        if "placements" in members:
            del members["placements"][1:]
        return members

    def plan(record):
        file = tmp_path / "snapshot.json"
        file.write_text(json.dumps(json.loads(record.snapshot, object_hook=without)))
        report = program("when", "--json", "--from", file, *record.starts, check=False)
        return planned_starts(report.stdout)

    right = part_right(records, plan)
    print(f"\nwithout {feature}: {right:.0%}", end="")
    assert 0.05 < right < part_right(records, lambda record: record.planned) - 0.02
