# SPDX-License-Identifier: GPL-2.0-or-later
"""`when --learn` on a real sacct."""

import json
import time

from harness import CLUSTER_NAME, STOCK, Account, Nodes, Tree, User, wait_until

DAY = 86400
TREE = Tree([Account("lab")], [User("ana", "lab"), User("ben", "lab")])


def test_it_learns_from_sacct_unless_jobs_are_hidden(make_cluster):
    cluster = make_cluster(plugin=STOCK, tree=TREE, nodes=(Nodes(count=1, cpus=4),))
    old = cluster.submit("--time=10", user="ben", script="true")
    running = cluster.submit("--time=60 --cpus-per-task=3", user="ana")
    cluster.wait_state(running, "RUNNING")
    cluster.submit("--time=60 --cpus-per-task=4 --array=1-5", user="ben")
    cluster.cancel(cluster.submit("--time=60 --cpus-per-task=4", user="ben"))
    wait_until(
        lambda: set(cluster.run("sacct", "-aXnP", "-o", "State").stdout.split())
        >= {"COMPLETED", "RUNNING", "PENDING", "CANCELLED"},
        "the jobs in slurmdbd",
    )
    # One job is made to lie across several of the weeks that are asked for.
    began = int(time.time()) - 40 * DAY
    cluster.services.sql(
        f"UPDATE {cluster.database}.{CLUSTER_NAME}_job_table SET time_submit={began}, "
        f"time_eligible={began}, time_start={began + 9 * DAY}, time_end={began + 20 * DAY} "
        f"WHERE id_job={old}"
    )

    report = json.loads(cluster.fairway("when", "--learn", "--json", env={"TZ": "JST-9"}).stdout)
    assert (report["cluster"], report["jobs"], report["from"]) == (CLUSTER_NAME, 2, began)
    assert not report["has_bound"] and len(report["notes"]) == 1
    path = cluster.folder / "fairway-waits.json"
    assert report["model"] == str(path)
    assert json.loads(path.read_text())["capacities"]["batch"][0] == 3

    def as_ana():
        return cluster.fairway("when", "--learn", "--out", "/dev/null", user="ana", check=False)

    assert "Learned from 2 jobs" in as_ana().stdout
    cluster.slurmdbd.stop()
    with open(cluster.folder / "slurmdbd.conf", "a") as conf:
        conf.write("\nPrivateData=jobs\n")
    cluster.start_slurmdbd()
    refused = as_ana()
    assert refused.returncode == 1 and "PrivateData hides" in refused.stderr
    assert "Learned from 2 jobs" in cluster.fairway("when", "--learn").stdout
