# SPDX-License-Identifier: GPL-2.0-or-later
"""`fairway forecast` and `fairway metrics` against what a controller then does."""

import json

import pytest

from harness import Account, Tree, User

HOUR = 3600

TREE = Tree(
    [Account("lab", shares=2), Account("dept", shares=3)],
    [
        User("ana", "lab", usage=90000), User("bob", "lab", usage=20000),
        User("cy", "dept", 2, usage=30000), User("dee", "dept", usage=50000),
    ],
    qos={"free": "UsageFactor=0", "double": "UsageFactor=2"},
)


@pytest.fixture(scope="module")
def cluster(make_module_cluster):
    """bob and cy keep jobs running. A cycle comes only with a restart, so its time is known."""
    cluster = make_module_cluster(
        tree=TREE, clock_speed=1,
        partitions=["batch Nodes=ALL Default=YES TRESBillingWeights=CPU=1.0,Mem=0.25G"],
        settings={"PriorityCalcPeriod": 600, "PriorityParameters": None,
                  "PriorityDecayHalfLife": 60, "PriorityFlags": "MAX_TRES"},
    )
    jobs = [cluster.submit("-c 8", user="bob"), cluster.submit("-c 20", user="cy")]
    for job in jobs:
        cluster.wait_state(job, "RUNNING")
    return cluster


def forecast(cluster, *words, user=None, stdin=""):
    return json.loads(cluster.fairway("forecast", "--json", *words, user=user, stdin=stdin).stdout)


class Trial:
    """Takes a snapshot just after a cycle, to forecast from it once the outcome is known."""

    def __init__(self, cluster, settings):
        self.cluster = cluster
        cluster.restart(settings)
        self.began = cluster.last_cycle()
        self.snapshot = cluster.fairway("snapshot", user="ana").stdout

    def pass_time(self, seconds):
        self.cluster.stop_controller()
        self.cluster.clock.set(self.cluster.clock.now() + seconds)
        self.cluster.start_controller()

    def check(self, user, course, *words):
        span = f"0:{self.cluster.last_cycle() - self.began}"
        report = forecast(self.cluster, "--from", "-", "--others", "running", "--for", span,
                          "--user", user, *words, stdin=self.snapshot)
        last = next(each for each in report["courses"] if each["name"] == course)["points"][-1]
        shares = self.cluster.shares()
        row = shares[report["account"], user]
        assert last["usage"] == pytest.approx(float(row["RawUsage"]), rel=0.01)
        assert last["usage"] != pytest.approx(report["now"]["usage"], rel=0.03)
        assert last["fair_share"] == pytest.approx(float(row["FairShare"]), rel=0.01)
        if last["level_fs"] is not None:
            assert last["level_fs"] == pytest.approx(float(row["LevelFS"]), rel=0.01)
        assert last["rank"] == 1 + sum(
            float(other["FairShare"]) > float(row["FairShare"])
            for other in shares.values() if other["User"]
        )


@pytest.mark.parametrize("qos, rate", [("normal", 16), ("free", 0), ("double", 32)])
def test_what_will_this_job_cost(cluster, qos, rate):
    words = ["--cpus", 1, "--mem", "64G", "--time", 60, "--qos", qos]
    bill = forecast(cluster, *words, user="ana")["job"]
    assert (bill["billing_rate"], bill["total"]) == (rate, rate * HOUR)

    job = cluster.submit(f"--hold -c 1 --mem=64G -t 60 --qos={qos}", user="dee")
    report = forecast(cluster, "--job", job, user="dee")
    cluster.cancel(job)
    assert (report["user"], report["job"]["billing_rate"]) == ("dee", rate)


def test_the_variables_of_sbatch_lie_between_script_and_command_line(cluster):
    script, env = "#!/bin/sh\n#SBATCH --qos=free\n", {"SBATCH_QOS": "double"}
    for words, qos in (([], "double"), (["-qnormal"], "normal")):
        told = cluster.fairway("forecast", "--json", *words, "-", user="ana", stdin=script, env=env)
        job = int(cluster.run("sbatch", "--parsable", "--hold", *words, user="ana", stdin=script,
                              env=env).stdout)
        assert json.loads(told.stdout)["job"]["qos"] == qos
        assert f" QOS={qos}" in cluster.scontrol(f"show job {job}")
        cluster.cancel(job)


def test_stopping_and_going_on_in_real_time(cluster):
    trial = Trial(cluster, {"PriorityDecayHalfLife": 1, "PriorityFlags": "MAX_TRES,NO_FAIR_TREE"})
    cluster.clock.wait_past(trial.began + 6)  # A tenth of the half-life.
    cluster.restart()
    trial.check("ana", "stop")
    trial.check("bob", "stop")


def test_keeping_going_for_two_half_lives(cluster):
    trial = Trial(cluster, {"PriorityDecayHalfLife": 240, "PriorityFlags": "MAX_TRES"})
    trial.pass_time(8 * HOUR)
    trial.check("ana", "stop")
    trial.check("cy", "keep going")


def test_running_a_job(cluster):
    # The job starts some seconds late, which the half-life must make small.
    trial = Trial(cluster, {"PriorityFlags": "MAX_TRES,NO_FAIR_TREE"})
    job = cluster.submit("-c 2 --mem=40G --qos=double -t 2-0", user="ana")
    cluster.wait_state(job, "RUNNING")
    trial.pass_time(4 * HOUR)
    trial.check("ana", "run the job", "-c", 2, "--mem", "40G", "--qos", "double", "-t", "2-0")


def test_getting_more_shares(cluster):
    trial = Trial(cluster, {"PriorityFlags": "MAX_TRES,DEPTH_OBLIVIOUS"})
    cluster.sacctmgr("modify user ana set fairshare=4")
    cluster.sacctmgr("modify account lab set fairshare=9")
    trial.pass_time(4 * HOUR)
    trial.check("ana", "more shares", "--shares", 4, "--account-shares", 9)


def test_metrics_have_the_figures_of_sshare_and_squeue(cluster):
    cluster.restart({"PriorityFlags": "MAX_TRES"})
    cluster.submit("--hold", user="bob")
    text = cluster.fairway("metrics", user="ana").stdout
    series = dict(line.rsplit(" ", 1) for line in text.splitlines() if not line.startswith("#"))
    row = cluster.shares()["lab", "bob"]
    bob = 'cluster="test",account="lab",user="bob"'
    for name, column in (("fair_share", "FairShare"), ("level_fair_share", "LevelFS")):
        assert f"""{float(series[f'fairway_{name}{{{bob},partition=""}}']):.6f}""" == row[column]
    for name, value in (("running_jobs", "1"), ("blocked_jobs", "1"), ("billing_rate", "8")):
        assert series[f"fairway_{name}{{{bob}}}"] == value


def test_under_private_data_they_say_what_is_out_of_sight(cluster):
    cluster.restart({"PrivateData": "usage,jobs"})
    report = forecast(cluster, user="ana")
    assert report["now"]["rank"] is None and "out of sight" in report["verdict"]
    assert any("PrivateData" in note for note in report["notes"])
    text = cluster.fairway("metrics", "--include-private", user="ana").stdout
    assert 'fairway_source_complete{cluster="test",part="tree"} 0' in text
    assert 'user="ana"' in text and "bob" not in text
