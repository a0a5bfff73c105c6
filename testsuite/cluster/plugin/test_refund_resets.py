# SPDX-License-Identifier: GPL-2.0-or-later
"""A refund takes off what RawUsage=0 has left of a run, however close the two were."""

import time

import pytest

from harness import wait_until
from plugin.books import next_checkpoint
from plugin.crash_site import NO_LIMITS, raw, start_site
from plugin.refund_site import CPUS, cost, ended_job, is_recorded, refund_report


@pytest.mark.parametrize("settings", [{}, NO_LIMITS], ids=["limits", "no limits"])
def test_a_job_that_ends_in_the_second_of_a_reset(make_cluster, settings):
    cluster = start_site(make_cluster, settings)
    running = cluster.allocate(f"-c{CPUS} -t60", user="cem")
    before = ended_job(cluster)
    wait_until(lambda: raw(cluster, "arts", "cem") >= cost(before), "the charge")
    cluster.clock.wait_past(int(time.time()) + 1)
    with next_checkpoint(cluster):
        cluster.sacctmgr("modify user cem where account=arts set RawUsage=0")
        wait_until(lambda: "Resetting usage for" in cluster.log(), "the reset")
        cluster.cancel(running)
    after = cluster.job(running)
    wait_until(lambda: is_recorded(cluster, after.id, after.start), "slurmdbd to hear of the end")

    def taken(job):
        return -refund_report(cluster, job.id, "--reason=test")["usage"]

    assert taken(before) == 0
    left = raw(cluster, "arts", "cem")
    assert CPUS <= taken(after) == left <= cost(after)
    assert raw(cluster, "arts", "cem") == 0
