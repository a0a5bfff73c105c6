# SPDX-License-Identifier: GPL-2.0-or-later
"""A new price or half-life leaves the past alone."""

import re
import time

import pytest

from plugin.books import next_checkpoint, wait_saved
from plugin.crash_site import HISTORY, OFTEN, partitions, raw, start_site, wait_journal


def test_a_new_usage_factor_counts_from_the_change(make_cluster):
    cluster = start_site(make_cluster)
    job = cluster.allocate("-c100 -t60 -qdear", user="cem")
    began = cluster.job(job).start
    cluster.clock.wait_past(began + 3)
    before = wait_journal(cluster)
    with next_checkpoint(cluster):
        cluster.sacctmgr("modify qos dear set UsageFactor=10")
    after = int(time.time())
    cluster.clock.wait_past(after + 1)
    cluster.cancel(job)
    ended = cluster.job(job).end
    owed = [100 * (at - began) + 1000 * (ended - at) for at in range(before - 1, after + 1)]
    assert raw(cluster, "arts") in owed


@pytest.mark.parametrize("settings", [OFTEN, {}], ids=["cycles", "no-cycle"])
@pytest.mark.parametrize("change", ["UsageFactor", "weight", "half-life", "NoDecay"])
def test_a_change_after_a_crash_does_not_reprice_the_past(make_cluster, change, settings):
    cluster = start_site(make_cluster, settings, nodes=2)
    if change == "NoDecay":
        cluster.sacctmgr("modify qos dear set Flags=NoDecay")
        cluster.restart({"PriorityDecayHalfLife": 1})
        cluster.hail_nodes()
    job = cluster.allocate("-c100 -t60 -N2 -qdear", user="cem")
    began = cluster.job(job).start
    # So that the journal has two prices for it.
    cluster.scontrol(f"update JobId={job} NumNodes=1")
    resized = int(re.findall(r"ResizeTime=(\d+)", cluster.scontrol(f"show job {job}"))[0])
    wait_saved(cluster)
    cluster.clock.wait_past(began + 4)
    alive = wait_journal(cluster)
    cluster.kill_controller()

    if change == "UsageFactor":
        cluster.sacctmgr("modify qos dear set UsageFactor=10")
    elif change == "NoDecay":
        cluster.sacctmgr("modify qos dear set Flags-=NoDecay")
    elif change == "weight":
        cluster.configure(partitions=partitions(10))
    else:
        cluster.configure({"PriorityDecayHalfLife": 1})
    cluster.configure({"PriorityParameters": "calc_period=600"})
    cluster.start_controller()
    now = cluster.last_cycle()

    # Only the time since the crash is under the new terms.
    at_old_price = 100 * (now - began) + 100 * (resized - began)
    found = cluster.qos_usage()["dear"].raw
    if change in ("UsageFactor", "weight"):
        assert at_old_price <= found <= at_old_price + 900 * (now - alive)
    else:
        assert at_old_price * 2 ** ((alive - now) / 60) - 0.01 <= found <= at_old_price
    if change == "half-life":
        assert raw(cluster, "lab") >= HISTORY * 2 ** ((alive - now) / 60)
