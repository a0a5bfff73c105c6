# SPDX-License-Identifier: GPL-2.0-or-later
"""What `why` says of a job at a random site is what slurmctld then does with it."""

import itertools

import pytest

from both_sources import assert_same_answers
from help_desk.following import follow
from help_desk.random_sites import Site, seeds, start

SITES = 12
PENDING_JOBS = 300
#: After one pass of the schedulers in so many, Slurm's commands must give the module's answers.
COMPARED_EVERY = 12


@pytest.mark.parametrize("seed", seeds(1))
def test_each_job_starts_when_the_obstacles_that_why_names_are_gone(
    make_cluster, make_schedulers, seed
):
    sites = [Site(seed, number) for number in range(SITES)]
    desk = start(make_cluster, make_schedulers(), sites)
    passes, compared = itertools.count(1), []

    def compare_sources():
        if next(passes) % COMPARED_EVERY == 0:
            compared.append(assert_same_answers(desk.cluster))

    tally = follow(desk, sites, PENDING_JOBS, compare_sources)
    assert not tally.wrong, "\n\n".join(tally.wrong)
    print(tally, compared)
    assert sum(compared) >= 20
    assert tally.pending >= PENDING_JOBS
    assert min(tally.never, sum(tally.suggested.values())) >= 50 and tally.at_once >= 10
    assert set(tally.last) >= {
        "held", "begin_time", "dependency", "array_throttle", "limit", "partition", "no_node_fits",
        "node_state", "reservation", "window", "licence", "resources", "priority",
    }
