# SPDX-License-Identifier: GPL-2.0-or-later
"""`fairway refund` takes off what sacct's times and the closed form say, once."""

import time

import pytest

from harness import STOCK, Account, Nodes, Tree, User, wait_until
from job_table import NODE_FAIL, ended_runs, insert_run, records
from plugin.books import decayed_seconds
from plugin.refund_site import refund_report as refund

NAMES = "still fading held again many old noted paused".split()


@pytest.fixture(scope="module")
def cluster(make_module_cluster):
    return make_module_cluster(
        tree=Tree(
            [Account("faculty"), *(Account(name, "faculty") for name in NAMES)],
            [User(name, name, options="GrpTRESMins=cpu=2" * (name == "held")) for name in NAMES],
            qos={"still": "UsageFactor=2", "fading": "UsageFactor=2", "grant": "Flags=NoDecay"},
        ),
        nodes=[Nodes(count=2, cpus=1000, memory=4000000)],
        partitions=[
            "batch Nodes=ALL Default=YES",
            "billed Nodes=ALL QOS=grant TRESBillingWeights=CPU=1.25,Mem=0.25G",
        ],
    )


def run_a_while(cluster, *jobs):
    cluster.clock.wait_past(max(cluster.job(job).start for job in jobs) + 1)


def run_once(cluster, user, options):
    job = cluster.allocate(options, user=user)
    run_a_while(cluster, job)
    cluster.cancel(job)
    return job


def usage_of(cluster, name):
    return cluster.association_usage()[name, name].raw


@pytest.mark.parametrize("name, half_life", [("fading", 60), ("still", 0)])
def test_a_refund_takes_off_the_closed_form(cluster, name, half_life):
    cluster.reconfigure({"PriorityDecayHalfLife": half_life // 60})
    cluster.wait_cycle()
    # sacct has billing=1127 for the first, though it is charged for 1127.25.
    options = f"--partition=billed --qos={name} --mem=4G"
    job, other = (cluster.allocate(options, f"-c{cpus}", user=name) for cpus in (901, 30))
    run_a_while(cluster, job, other)
    cluster.cancel(job, other)
    (run,), (kept,) = ended_runs(cluster, job), ended_runs(cluster, other)

    def seconds(record, now):
        return 2 * decayed_seconds(record.start, record.end, now, half_life)

    def is_left(part):
        def agrees():
            tree, qos, now = cluster.association_usage(), cluster.qos_usage(), cluster.last_cycle()
            ours, theirs = part * seconds(run, now), seconds(kept, now)
            return all(
                usage.raw == pytest.approx(1127.25 * ours + 38.5 * theirs, abs=0.01)
                and usage.wall_minutes == pytest.approx((ours + theirs) / 60, abs=0.006)
                and usage.tres_minutes["mem"] == pytest.approx(4096 * (ours + theirs) / 60, abs=1)
                for usage in (tree[name, name], tree[name, ""], qos[name])
            )

        wait_until(agrees, f"{part:.0%} of the job to be left", 30)

    is_left(1)
    granted = cluster.qos_usage()["grant"].raw
    tried = refund(cluster, job, "--dry-run")
    assert tried["id"] is None and tried["usage"] < 0
    is_left(1)

    half = refund(cluster, job, "--percent=50", "--reason", "slow disk")
    assert half["runs"][0]["billed"] == 2 * 1127.25 * (run.end - run.start)
    assert half["usage"] == pytest.approx(-1127.25 / 2 * seconds(run, half["time"]), rel=1e-9)
    is_left(0.5)
    assert cluster.qos_usage()["grant"].raw == pytest.approx(
        granted - 1127.25 * (run.end - run.start), abs=0.01
    )
    again = cluster.fairway("refund", job, "--percent=50", "--reason=slow disk").stdout
    assert "already refunded; nothing was changed" in again
    is_left(0.5)

    whole = refund(cluster, job, "--reason=all of it")
    assert (whole["runs"][0]["percent_before"], whole["runs"][0]["percent"]) == (50, 100)
    is_left(0)
    assert records(cluster, job)[0].comment == f"fairway-refund-1:{run.start}=100%"
    assert refund(cluster, job, "--dry-run", user=name)["runs"][0]["percent_before"] == 100

    for change, part in ((whole, 0.5), (whole, 0.5), (half, 1)):
        refund(cluster, "--undo", change["id"])
        is_left(part)
    assert records(cluster, job)[0].comment == ""
    listed = refund(cluster, "--list", job)["changes"]
    assert [(each["kind"], each["who"], each["undone"]) for each in listed] == [
        *[("refund", "root", True)] * 2, *[("undo", "root", False)] * 2
    ]
    assert listed[0]["reason"] == "slow disk" and "slow disk" in cluster.log()


def test_a_job_that_a_spent_budget_holds_starts_after_a_refund(cluster):
    spender = run_once(cluster, "held", "-c500")
    job = cluster.submit("--time=1", user="held")
    wait_until(lambda: cluster.job(job).reason == "AssocGrpCPUMinutesLimit", "the budget's hold")
    cluster.fairway("refund", spender, "--reason=node trouble")
    cluster.wait_state(job, "RUNNING")
    cluster.cancel(job)


def test_the_runs_of_a_requeued_job_are_told_apart(cluster):
    job = cluster.submit("-c100 --requeue", user="again")
    cluster.wait_state(job, "RUNNING")
    assert "has no end" in cluster.fairway("refund", job, "--reason=x", check=False).stderr
    run_a_while(cluster, job)
    node = cluster.run("squeue", "-h", "-o%N", f"-j{job}").stdout.strip()
    cluster.scontrol(f"update NodeName={node} State=DOWN Reason=test")
    cluster.wait_state(job, "PENDING")
    # slurmd refuses a launch in the second in which it ended the run before.
    cluster.clock.wait_past(time.time() + 2)
    cluster.scontrol(f"update JobId={job} StartTime=now")
    cluster.wait_state(job, "RUNNING")
    run_a_while(cluster, job)
    cluster.cancel(job)
    # It may have come back by itself.
    cluster.run("scontrol", "update", f"NodeName={node}", "State=RESUME", check=False)
    first, second = ended_runs(cluster, job, 2)

    failed = refund(cluster, "--state=nf", "--since=now-1hours", "--reason=node down")
    assert [(run["job_id"], run["start"]) for run in failed["runs"]] == [(job, first.start)]
    assert usage_of(cluster, "again") == 100 * (second.end - second.start)
    seen = refund(cluster, job, "--dry-run", user="again")
    assert [run["percent_before"] for run in seen["runs"]] == [100, 0]
    assert "all 2 of its runs are meant" in seen["notes"][0]
    assert refund(cluster, job, "--reason=both")["usage"] == -100 * (second.end - second.start)
    assert usage_of(cluster, "again") == 0


@pytest.mark.parametrize("is_resumed", [True, False])
def test_suspended_time_is_given_back_as_it_was_charged(cluster, is_resumed):
    job = cluster.allocate("-c100", user="paused")
    run_a_while(cluster, job)
    cluster.scontrol(f"suspend {job}")
    suspended = time.time()
    wait_until(lambda: cluster.last_cycle() > suspended + 2, "cycles to charge the pause")
    if is_resumed:
        cluster.scontrol(f"resume {job}")
    cluster.cancel(job)
    ended_runs(cluster, job)
    cluster.wait_cycle()
    charged = usage_of(cluster, "paused")
    assert charged >= 300
    assert refund(cluster, job, "--reason=test")["usage"] == -charged
    assert usage_of(cluster, "paused") == 0


def test_tasks_components_and_sizes(cluster):
    cluster.hail_nodes()
    array = cluster.submit("-c10 --array=1-3", user="many")
    mixed = cluster.submit("-c20 : -c30", user="many")
    shrunk = cluster.allocate("--nodes=2 -c50", user="many")
    for job in (mixed, array):
        wait_until(lambda: {each.state for each in cluster.queue(f"-j{job}")} == {"RUNNING"})
    run_a_while(cluster, array, mixed, shrunk)
    began = time.time()
    cluster.scontrol(f"update JobId={shrunk} NumNodes=1")
    cluster.clock.wait_past(began + 2)
    cluster.cancel(array, mixed, shrunk)
    runs = {run.label: run for job, count in ((array, 3), (mixed, 2))
            for run in ended_runs(cluster, job, count)}
    large, small = ended_runs(cluster, shrunk, 2)

    def taken(*names):
        change = refund(cluster, *names, "--reason=test")
        return {run["job"]: run["usage"] for run in change["runs"] if run["usage"]}

    def cost(label, cpus):
        return {label: -cpus * (runs[label].end - runs[label].start)}

    assert taken(f"{array}_3", f"{mixed}+1") == cost(f"{array}_3", 10) | cost(f"{mixed}+1", 30)
    assert [bool(run.comment) for run in records(cluster, f"{array},{mixed}")].count(True) == 2
    assert taken(f"{array}_[2-3]") == cost(f"{array}_2", 10)
    assert taken(f"{array},{mixed}") == cost(f"{array}_1", 10) | cost(f"{mixed}+0", 20)
    assert taken(f"{shrunk}@{small.start}") == {str(shrunk): -50 * (small.end - small.start)}
    assert taken(shrunk) == {str(shrunk): -100 * (large.end - large.start)}
    assert usage_of(cluster, "many") == 0


def test_a_reused_id_means_the_latest_job_and_nothing_goes_below_zero(cluster):
    job = run_once(cluster, "old", "-c7")
    (run,) = ended_runs(cluster, job)
    insert_run(cluster, job, "noted", 1000, run.start - 9000, run.start - 8000, state=NODE_FAIL)
    change = refund(cluster, job, "--reason=test")
    assert [(each["user"], each["usage"]) for each in change["runs"]] == [
        ("old", -7 * (run.end - run.start))
    ]
    assert "has been that of 2 jobs" in change["notes"][0]

    earlier = refund(cluster, f"{job}@{run.start - 9000}", "--percent=25", "--reason=test")
    assert (earlier["runs"][0]["user"], earlier["runs"][0]["price"]) == ("noted", "assumed")
    assert usage_of(cluster, "noted") == 0
    assert [each.comment.split("=")[1] for each in records(cluster, job)] == ["25%", "100%"]


def test_a_comment_that_is_there_is_kept(cluster):
    job = run_once(cluster, "noted", "-c1")
    (run,) = ended_runs(cluster, job)
    cluster.sacctmgr(f"modify job where jobid={job} set SystemComment=ticket#12")
    change = refund(cluster, job, "--reason", "it's \\ \"odd\"; --")
    assert records(cluster, job)[0].comment == f"ticket#12 fairway-refund-1:{run.start}=100%"
    refund(cluster, "--undo", change["id"])
    assert records(cluster, job)[0].comment == "ticket#12"


def test_refusals_are_quick_and_change_nothing(cluster):
    job = run_once(cluster, "noted", "-c9")
    ended_runs(cluster, job)
    before = usage_of(cluster, "noted")

    def refusal(*words, **options):
        began = time.monotonic()
        result = cluster.fairway(*words, "--reason=test", check=False, **options)
        assert (result.returncode, result.stdout) == (1, "")
        # The harness's MessageTimeout is a minute.
        assert time.monotonic() - began < 25
        return result.stderr

    def all_say(cause, **options):
        for words in (("refund", job), ("refund", "--undo=1"), ("recount", "--apply")):
            assert cause in refusal(*words, **options)

    assert "no record of job 99999" in refusal("refund", job, 99999)
    all_say("only root and SlurmUser", user="noted")
    cluster.slurmdbd.stop()
    all_say("slurmdbd is down")
    cluster.start_slurmdbd()
    cluster.stop_controller()
    all_say("slurmctld is down")
    cluster.swap_plugin(STOCK)
    all_say("runs the stock plugin")
    assert usage_of(cluster, "noted") == before > 0
    # What was refunded before the swap stays so.
    assert usage_of(cluster, "again") == 0
