# SPDX-License-Identifier: GPL-2.0-or-later
"""Usage that was shown is not lost, repriced or charged twice, whatever comes before a start.

Cycles are ten minutes apart unless a test says otherwise, so that none comes to the rescue.
"""

import re
import shutil
import time

import pytest

from harness import Account, Nodes, Tree, User, state, wait_until
from plugin.books import next_checkpoint, wait_saved
from plugin.view import plugin_errors

HISTORY = 1000000
TREE = Tree(
    [Account("science"), Account("lab", "science"), Account("arts")],
    [User("ana", "lab", usage=HISTORY), User("ben", "lab", usage=10), User("cem", "arts")],
    qos={"dear": "UsageFactor=1"},
)
OFTEN = {"PriorityParameters": "calc_period=1"}
NO_LIMITS = {"AccountingStorageEnforce": "qos"}


def partitions(weight=1):
    return [
        f"batch Nodes=ALL Default=YES TRESBillingWeights=CPU={weight}",
        "free Nodes=ALL TRESBillingWeights=CPU=0",
    ]


@pytest.fixture
def start(make_cluster):
    def start(settings=None, nodes=1, **parts):
        return make_cluster(
            tree=TREE, nodes=[Nodes(count=nodes, cpus=1000)], partitions=partitions(),
            logins=["ana", "ben", "cem", "dai"],
            settings={"PriorityParameters": "calc_period=600", **(settings or {})}, **parts,
        )

    return start


def raw(cluster, account, user=""):
    return cluster.association_usage()[account, user].raw


def crash(cluster, *options):
    cluster.kill_controller()
    cluster.start_controller(*options)


def wait_past(cluster, moment):
    wait_until(lambda: cluster.clock.now() > moment + 0.05, "time to pass")


def wait_journal(cluster):
    """Waits until the plugin has noted that it is alive, and returns a time that it has noted."""
    second = int(time.time()) + 1
    journal = cluster.state_dir / "priority_fairway_journal"
    wait_until(lambda: journal.stat().st_mtime > second + 0.05, "the journal")
    return second


def run(cluster, options="", seconds=1, user="cem"):
    """Runs 120 CPUs for at least that long, and returns their CPU-seconds."""
    cluster.hail_nodes()
    job = cluster.allocate("-c120 -t60", options, user=user)
    wait_past(cluster, cluster.job(job).start + seconds)
    cluster.cancel(job)
    return 120 * (cluster.job(job).end - cluster.job(job).start)


def start_and_show(cluster, options="", seconds=3):
    """Returns a running job of 100 CPUs, once cycles have charged it for that long."""
    job = cluster.submit("-c100 -t60", options, user="cem")
    record = cluster.wait_state(job, "RUNNING")
    wait_until(lambda: cluster.last_cycle() >= record.start + seconds, "cycles")
    return record


@pytest.mark.parametrize("edits, heir", [
    pytest.param(["add user dai account=arts", "delete user ana"], "lab", id="add-and-delete"),
    pytest.param(["delete user ana", "add user ana account=arts"], "lab", id="move-user"),
    pytest.param(["delete user ana", "delete user ben", "delete account lab"], "science", id="all"),
])
@pytest.mark.parametrize("down", [False, True], ids=["running", "down"])
def test_a_deleted_users_usage_stays_with_the_account(start, edits, heir, down):
    cluster = start(slurmd=False)
    if down:
        cluster.kill_controller()
    for edit in edits:
        cluster.sacctmgr(edit)
    for _ in range(2):
        crash(cluster)
        assert raw(cluster, heir) == raw(cluster, "root") == HISTORY + 10
        assert raw(cluster, "arts") == 0
        assert cluster.association_usage()[heir, ""].tres_minutes["cpu"] == (HISTORY + 10) // 60


def test_an_account_is_moved_and_later_deleted(start):
    cluster = start(OFTEN, slurmd=False)
    cluster.sacctmgr("modify account lab set parent=arts")
    wait_until(lambda: raw(cluster, "arts") > 0, "the move")
    cluster.wait_cycle()
    cluster.kill_controller()
    for edit in "user ana", "user ben", "account lab":
        cluster.sacctmgr(f"delete {edit}")
    cluster.start_controller()
    assert (raw(cluster, "science"), raw(cluster, "arts")) == (0, HISTORY + 10)


def test_deleted_users_usage_outlasts_the_return_of_slurmdbd(start):
    cluster = start(slurmd=False)
    cluster.sacctmgr("delete user ana")
    wait_until(lambda: ("lab", "ana") not in cluster.association_usage(), "the deletion")
    cluster.stop_controller()
    cluster.slurmdbd.stop()
    cluster.start_controller()
    # slurmctld looks for slurmdbd only when it has something to tell.
    cluster.cancel(cluster.submit(user="ben"))
    cluster.start_slurmdbd()
    cluster.sacctmgr("add account latecomer")
    wait_until(lambda: ("latecomer", "") in cluster.association_usage(), "slurmdbd's tree")
    cluster.restart()
    assert raw(cluster, "lab") == raw(cluster, "root") == HISTORY + 10


@pytest.mark.parametrize("whose", ["user cem where account=arts", "account arts", "qos dear"])
def test_a_reset_of_usage_that_was_not_billed_outlasts_a_crash(start, whose):
    cluster = start()

    def usage():
        if whose == "qos dear":
            return cluster.qos_usage()["dear"]
        return cluster.association_usage()["arts", ""]

    seconds = run(cluster, "-pfree -qdear")
    cluster.restart()
    assert (usage().raw, usage().tres_minutes["cpu"]) == (0, seconds // 60)
    with next_checkpoint(cluster):
        cluster.sacctmgr(f"modify {whose} set RawUsage=0")
    crash(cluster)
    assert (usage().tres_minutes["cpu"], usage().wall_minutes) == (0, 0)


@pytest.mark.parametrize("ending", ["stop_controller", "kill_controller"])
def test_the_state_folder_is_moved_by_a_reconfigure(start, ending):
    cluster = start(OFTEN)
    record = start_and_show(cluster, seconds=1)
    wait_saved(cluster)
    moved = cluster.folder / "moved"
    shutil.copytree(cluster.state_dir, moved, ignore=shutil.ignore_patterns("*.new"))
    copied = cluster.last_cycle()
    cluster.reconfigure({"StateSaveLocation": moved})
    cluster.state_dir = moved
    wait_until(lambda: cluster.last_cycle() > copied + 2, "cycles to be saved in the new folder")
    getattr(cluster, ending)()
    cluster.start_controller()
    cluster.cancel(record.id)
    assert raw(cluster, "arts") == 100 * (cluster.job(record.id).end - record.start)


@pytest.mark.parametrize("settings", [{}, NO_LIMITS], ids=["limits", "no-limits"])
def test_a_crash_and_a_start_that_forgets_all_jobs(start, settings):
    cluster = start(OFTEN | settings)
    record = start_and_show(cluster)
    shown = raw(cluster, "arts", "cem")
    cluster.kill_controller()
    killed = int(time.time())
    cluster.start_controller("-c")
    assert 300 <= shown <= raw(cluster, "arts", "cem") <= 100 * (killed - record.start)
    assert cluster.qos_usage()["normal"].raw == raw(cluster, "arts", "cem")


def test_a_forgotten_job_is_paid_up_to_the_crash_though_no_cycle_has_seen_it(start):
    cluster = start()
    began = cluster.job(cluster.allocate("-c100 -t60", user="cem")).start
    wait_past(cluster, began + 3)
    wait_journal(cluster)
    cluster.kill_controller()
    killed = int(time.time())
    cluster.start_controller("-c")
    assert 300 <= raw(cluster, "arts", "cem") <= 100 * (killed - began)


def requeue(cluster, record):
    """Returns the least and the most seconds that the run can have lasted."""
    before = int(time.time() - 0.05)
    cluster.scontrol(f"requeuehold {record.id}")
    cluster.wait_state(record.id, "PENDING")
    return before - record.start, int(time.time()) - record.start


def test_a_crash_soon_after_a_requeue_without_limits(start):
    cluster = start(NO_LIMITS)
    record = cluster.wait_state(cluster.submit("-c100 -t60", user="cem"), "RUNNING")
    wait_past(cluster, record.start + 2)
    least, most = requeue(cluster, record)
    wait_saved(cluster)
    crash(cluster)
    assert 200 <= 100 * least <= raw(cluster, "arts", "cem") <= 100 * most


def test_short_runs_that_are_requeued_without_limits(start):
    cluster = start(NO_LIMITS)
    spans = []
    for _ in range(3):
        record = cluster.wait_state(cluster.submit("-c100 -t60", user="cem"), "RUNNING")
        wait_past(cluster, record.start + 2)
        spans.append(requeue(cluster, record))
    cluster.restart()
    least, most = map(sum, zip(*spans))
    assert 600 <= 100 * least <= raw(cluster, "arts", "cem") <= 100 * most


def test_a_user_is_deleted_just_after_a_job_without_limits(start):
    cluster = start(NO_LIMITS)
    seconds = run(cluster)
    # It is refused until slurmdbd has heard of the job's end.
    delete = ("sacctmgr", "--immediate", "delete", "user", "cem")
    wait_until(lambda: cluster.run(*delete, check=False).returncode == 0, "sacctmgr to agree")
    wait_until(lambda: ("arts", "cem") not in cluster.association_usage(), "the deletion")
    cluster.restart()
    assert raw(cluster, "arts") == seconds


@pytest.mark.parametrize("settings", [OFTEN, {}], ids=["cycles", "no-cycle"])
@pytest.mark.parametrize("change", ["UsageFactor", "weight", "half-life", "NoDecay"])
def test_a_change_after_a_crash_does_not_reprice_the_past(start, change, settings):
    cluster = start(settings, nodes=2)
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
    wait_past(cluster, began + 4)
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


@pytest.mark.parametrize("ending", ["stop_controller", "kill_controller"])
@pytest.mark.parametrize("name", ["qos_usage", "assoc_usage"])
def test_removing_one_file_of_usage_clears_that_usage_alone(start, name, ending):
    cluster = start()
    seconds = run(cluster)
    cluster.restart()
    seconds += run(cluster)
    wait_saved(cluster)
    getattr(cluster, ending)()
    (cluster.state_dir / name).unlink()
    # From 25.05 slurmctld starts without such a file only if it is told to.
    cluster.start_controller("-i")
    for _ in range(2):
        of_qos = cluster.qos_usage()["normal"].raw
        found = {"qos_usage": of_qos, "assoc_usage": raw(cluster, "arts")}
        assert found == {"qos_usage": seconds, "assoc_usage": seconds, name: 0}
        cluster.restart()


def test_an_older_assoc_usage_does_not_charge_the_qos_twice(start):
    cluster = start(OFTEN)
    record = start_and_show(cluster, seconds=1)
    backup = cluster.copy_state()
    cluster.start_controller()
    wait_until(lambda: cluster.last_cycle() > record.start + 4, "cycles")
    cluster.stop_controller()
    shutil.copy(backup / "assoc_usage", cluster.state_dir)
    cluster.start_controller()
    cluster.cancel(record.id)
    owed = 100 * (cluster.job(record.id).end - record.start)
    assert cluster.qos_usage()["normal"].raw == owed
    # That file is dated when it is written, which can be in the second after its last charge.
    assert raw(cluster, "arts") in (owed, owed - 100)


@pytest.mark.parametrize("figure", ["inf", "nan"])
def test_a_figure_that_is_not_a_number_is_cleared(start, figure):
    cluster = start(slurmd=False)
    cluster.seed_usage([User("ana", "lab", usage=float(figure)), User("cem", "arts", usage=70)])
    assert "user ana in account lab" in " ".join(plugin_errors(cluster))
    cluster.sacctmgr("modify account lab set RawUsage=0")
    for restart in cluster.restart, lambda: crash(cluster):
        restart()
        assert (raw(cluster, "lab", "ana"), raw(cluster, "science")) == (0, 0)
        assert raw(cluster, "root") == 70
        assert cluster.shares()["arts", "cem"]["NormUsage"] == "1.000000"


def test_usage_is_back_before_the_first_cycle(start):
    """Limits are enforced, and sshare is answered, from the first moment."""
    cluster = start()
    seconds = run(cluster)
    wait_saved(cluster)
    cluster.kill_controller()
    before = state.read_last_decay(cluster.state_dir)
    cluster.configure(
        controller_env={"DECAY_START_MS": "600000"},
        preload=[cluster.services.decay_thread_library()],
    )
    cluster.start_controller(wait_for_cycle=False)
    assert raw(cluster, "arts", "cem") == seconds
    assert state.read_last_decay(cluster.state_dir) == before


def test_submitting_a_heterogeneous_job_leaves_running_minutes_alone(make_cluster):
    cluster = make_cluster(
        tree=Tree(TREE.accounts, TREE.users, qos={"ofpartition": ""}), nodes=[Nodes(cpus=1000)],
        partitions=["batch Nodes=ALL Default=YES QOS=ofpartition"],
        settings={"PriorityParameters": "calc_period=600"},
    )
    cluster.allocate("-c100 -t600", user="cem")

    def minutes():
        records = [cluster.association_usage()["arts", "cem"], *cluster.qos_usage().values()]
        return [each.tres_run_minutes["cpu"] for each in records]

    assert minutes() == [60000] * 3
    began = time.time()
    cluster.submit("--begin=now+1day -c10 -t600 : -c20 -t600", user="cem")
    # A cycle may have taken off the time that has passed.
    assert minutes() == pytest.approx([60000] * 3, abs=100 * (time.time() - began + 5) / 60)
