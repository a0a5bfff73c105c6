# SPDX-License-Identifier: GPL-2.0-or-later
"""Slurm's commands show the cluster that the client module does, also to the static program."""

import json
import os
import shutil
from pathlib import Path

import pytest

from both_sources import (
    COMMANDS, MODULE, assert_same_answers, assert_same_report, assert_same_snapshot, snapshots,
)
from harness import (
    CLUSTER_NAME, PARENT, STOCK, Account, Build, Nodes, Tree, User, run, slurm_release, wait_until,
)
from harness.process import SEARCH_PATH

TREE = Tree(
    [Account("science", shares=7, options="GrpTRES=cpu=40,mem=100000 GrpWall=9000 MaxJobs=20"),
     Account("physics", "science", 3, "GrpTRESMins=cpu=500000 Priority=4"),
     Account("biology", "science", PARENT), Account("art", options="MaxWall=600")],
    [User("carla", "physics", usage=31337.5), User("carla", "art", partition="whole"),
     User("oscar", "biology", 2, 1234, options="MaxTRESPerJob=cpu=6 DefaultQOS=high"),
     User("olga", "art", PARENT, 77)],
    {"high": "Priority=9 UsageFactor=2.5 MaxTRESPerUser=cpu=7,mem=1536 MaxJobsPerAccount=4 "
             "Flags=NoDecay,DenyOnLimit Preempt=normal UsageThreshold=0.001",
     "idle": "Priority=2 LimitFactor=2 MaxSubmitJobsPerUser=3 MaxTRESPerAccount=mem=5G "
             "MinTRESPerJob=cpu=2 MaxWall=90 GrpJobs=5 MinPrioThresh=3"},
)
SETTINGS = {
    "Licenses": "matlab:3,ansys:5", "GresTypes": "fpga", "PriorityCalcPeriod": 600,
    "AccountingStorageTRES": "gres/fpga,license/matlab", "PriorityWeightJobSize": 12345,
    "PriorityWeightQOS": 7000, "PriorityWeightPartition": 1000, "PriorityWeightAssoc": 10,
    "PriorityWeightTRES": "cpu=1000,mem=333", "PriorityFlags": "NO_NORMAL_ASSOC",
    "PreemptType": "preempt/qos", "PreemptMode": "REQUEUE",
}
#: Variables that change what the commands print.
HABITS = {
    "SQUEUE_USERS": "olga", "SQUEUE_STATES": "R", "SQUEUE_FORMAT": "%i", "SQUEUE_ARRAY": "1",
    "SQUEUE_PRIORITY": "1", "SPRIO_FORMAT": "%i", "SINFO_PARTITION": "whole", "SACCT_FORMAT": "x",
    "SLURM_TIME_FORMAT": "relative", "SLURM_CLUSTERS": "elsewhere", "TZ": "Asia/Kathmandu",
}
REPORTS = ["queue", "why", "why -u oscar", "why -A physics", "forecast -u carla", "lint", "policy",
           "metrics"]


def submit_as_typed(cluster, *words):
    done = cluster.run("sbatch", "--parsable", "-H", "-o/dev/null", *words, "--wrap=:", user="olga")
    return int(done.stdout)


def submit_awkward_jobs(cluster, victim):
    """Their texts hold what the commands print for another job, and parts of that."""
    shown = cluster.scontrol(f"show job {victim}").replace("NumCPUs=1", "NumCPUs=9")
    heading = "\n".join(shown.splitlines()[:2])
    for text in ("a|b,c d=e %i\t'\"\\", f"x\n\n{heading}", "\n", "\n   SubmitTime=1\n"):
        submit_as_typed(cluster, f"--job-name={text}", f"--comment=\n\n{shown}"[:1000])
    submit_as_typed(cluster, "--wckey=x Nice=z\n   UserId=root(0)", "--constraint=old|blue")


@pytest.fixture(scope="module")
def cluster(make_module_cluster):
    cluster = make_module_cluster(
        plugin=STOCK, tree=TREE, settings=SETTINGS, logins=["carla", "oscar", "olga", "guest"],
        nodes=[Nodes("thin", 3, cpus=4, memory=4096, options="Feature=old,blue Weight=7"),
               Nodes("fat", cpus=8, memory=8192, options="Gres=fpga:big:4"),
               Nodes("spare", cpus=16, options="State=FUTURE", slurmd=False),
               Nodes("cloud", 2, cpus=2, options="State=CLOUD", slurmd=False)],
        partitions=["batch Nodes=thin[1-3],fat1,spare1 Default=YES DenyQos=idle "
                    "TRESBillingWeights=cpu=1,mem=0.25G",
                    "whole Nodes=thin[2-3] OverSubscribe=EXCLUSIVE PriorityJobFactor=3 MaxTime=2-0",
                    "far Nodes=cloud[1-2] Hidden=YES State=DOWN QOS=idle DefMemPerNode=500 "
                    "OverSubscribe=FORCE:3 AllowAccounts=art,physics MaxNodes=1 DefaultTime=30"],
        files={"gres.conf": "NodeName=fat1 Name=fpga Type=big Count=4 Flags=CountOnly\n"},
    )
    cluster.sacctmgr("modify user olga set AdminLevel=Operator")
    running = cluster.allocate("-w fat1 -n7 --mem=1536 --gres=fpga:3 -L matlab:2", user="carla")
    node = cluster.scontrol("show node thin2")
    cluster.run("scontrol", "update", "NodeName=thin1", "State=DRAIN",
                "Reason=fan | State=IDLE [x]\nNodeName=thin9", f"Comment=see\n\n{node}")
    cluster.scontrol("create reservation ReservationName=class StartTime=now+1day Duration=90 "
                     "Nodes=thin[2-3] Users=carla Licenses=ansys:2 Flags=WEEKLY,MAGNETIC")
    cluster.scontrol("create reservation ReservationName=cores StartTime=now+3day Duration=60 "
                     "Nodes=thin2 CoreCnt=2 Accounts=biology")
    cluster.scontrol("create reservation ReservationName=repair StartTime=now Duration=600 "
                     "Nodes=thin[2-3] Accounts=art Flags=MAINT")
    jobs = [cluster.submit("-t5", options, user="carla") for options in (
        "-L matlab:2", f"-d afterok:{running} -x thin[2-3]", "--reservation=class",
        "-a 1-40:3%2 -n2 -C old&blue", "-p batch,whole -N1-2 -n3 --mem-per-cpu=300 --nice=7",
        "--gres=fpga:big:2 --time-min=2 --deadline=now+9days", "-c3 --exclusive=user -b now+1day",
        "-n2 --contiguous --mem=1G", "-n2 : -n3 -p whole", "-p far", "-N2 --ntasks-per-node=2",
    )]
    cluster.scontrol(f"update JobId={jobs[3]}_4 Nice=5")
    cluster.scontrol(f"hold {jobs[3]}_7")
    cluster.scontrol(f"update JobId={jobs[7]} Priority=4242")
    cluster.scontrol(f"update JobId={jobs[4]} SiteFactor=11")
    cluster.submit("--hold -p far -n2 -t5", user="oscar")
    stuck = cluster.submit("-w thin1 -t5", user="oscar")
    submit_awkward_jobs(cluster, jobs[0])
    wait_until(lambda: "ReqNodeNotAvail" in cluster.job(stuck).reason, "a reason with text")
    return cluster


@pytest.fixture(scope="module")
def static(cluster):
    """A copy where any user can run it. FAIRWAY_STATIC_PROGRAM names one from another system."""
    built = Path(os.environ.get("FAIRWAY_BUILD", "build")) / "static/fairway"
    folder = cluster.folder / "copied"
    folder.mkdir(mode=0o755)
    return shutil.copy(os.environ.get("FAIRWAY_STATIC_PROGRAM", built), folder / "fairway")


def in_place_of(folder, **scripts):
    """A PATH on which these scripts, or for None nothing, take the place of Slurm's commands."""
    for name in ("scontrol", "squeue", "sprio", "sshare", "sacctmgr", "sinfo", "sacct", "sleep"):
        if name not in scripts:
            (folder / name).symlink_to(shutil.which(name, path=SEARCH_PATH))
        elif scripts[name] is not None:
            (folder / name).write_text(f"#!/bin/sh\n{scripts[name]}\n")
            (folder / name).chmod(0o755)
    return COMMANDS | {"PATH": str(folder)}


def test_the_snapshots_and_the_reports_on_them_are_the_same(cluster):
    pair = snapshots(cluster, "carla", env=HABITS)
    assert_same_snapshot(*pair)
    names = [job["name"] for job in pair[1]["jobs"]]
    assert len(names) == 22 and {"a|b,c d=e %i\t'\"\\", "\n"} < set(names)
    for words in [*map(str.split, REPORTS), *(["why", job["id"]] for job in pair[0]["jobs"])]:
        assert_same_report(cluster, pair, *words)


def test_another_cluster_is_named_to_each_command(cluster):
    module, commands = snapshots(cluster, options=["-M", CLUSTER_NAME])
    if slurm_release() < (25, 11):
        gap = next(gap for gap in commands["unseen"] if "NO_NORMAL_ALL" in gap)
        commands["unseen"].remove(gap)
        commands["settings"]["flags"] = module["settings"]["flags"]
    assert_same_snapshot(module, commands, whole_points=True)
    done = cluster.fairway("queue", "-M", "nowhere", env=COMMANDS, check=False)
    assert done.returncode == 1 and "no cluster 'nowhere' can be reached" in done.stderr


@pytest.mark.parametrize("options", [
    "", "-a -l -m", "-A physics,art -u carla,olga -P", "-a -U -o ID,Cluster,User,GrpTRESRaw%90",
    f"-a -M {CLUSTER_NAME}", "-M all", "-V",
])
def test_share_prints_what_sshare_does(cluster, options):
    ours = cluster.fairway("share", *options.split(), user="carla", env=COMMANDS)
    assert (ours.stdout, ours.stderr) == (
        cluster.run("sshare", *options.split(), user="carla").stdout, "")


def test_share_as_json(cluster):
    module, commands = (
        json.loads(cluster.fairway("share", "-a", "--json", env=source).stdout)["shares"]["shares"]
        for source in (MODULE, COMMANDS))
    assert len(module) > 8
    for key in ("id", "name", "parent", "shares", "usage", "type"):
        assert [row[key] for row in commands] == [row[key] for row in module]


@pytest.mark.parametrize("kind", ["link", "wrapper"])
def test_sshare_may_be_fairway_itself(cluster, static, tmp_path, kind):
    env = in_place_of(tmp_path, sshare=f'exec {static} share "$@"' if kind == "wrapper" else None)
    if kind == "link":
        (tmp_path / "sshare").symlink_to(static)
    # Stock's EffectvUsage lags behind the usage of a job that has ended since its last cycle.
    options = ("-a", "-o", "Account,User,RawShares,NormShares,RawUsage,FairShare")
    done = cluster.run(tmp_path / "sshare", *options, env=env)
    assert done.stdout == cluster.run("sshare", *options).stdout
    assert "worked out from the shares and usage" in done.stderr and "'sshare'" in done.stderr


@pytest.mark.parametrize("name, script, words", [
    ("scontrol", None, "'scontrol' is not on PATH; to work without a cluster, give --from FILE"),
    ("squeue", None, "the command 'squeue' is not on PATH"),
    ("scontrol", "echo no munge >&2; exit 3", "'scontrol show config' failed with status 3: no mu"),
    ("scontrol", "echo hello", "cannot read what 'scontrol show config' printed"),
    ("squeue", "echo '1|ana|PENDING'", "cannot read what 'squeue' printed"),
    ("sprio", "kill -9 $$", "'sprio' was ended by signal 9"),
])
def test_a_command_that_a_report_needs_is_named(cluster, tmp_path, name, script, words):
    done = cluster.fairway("queue", env=in_place_of(tmp_path, **{name: script}), check=False)
    assert (done.returncode, done.stdout) == (1, "") and words in done.stderr


@pytest.mark.parametrize("before", ["", "exec >&- 2>&-;"])
def test_a_command_that_hangs_is_ended(cluster, tmp_path, before):
    env = in_place_of(tmp_path, scontrol=f"{before} sleep 1000") | {"FAIRWAY_TIMEOUT": "1"}
    done = cluster.fairway("queue", env=env, check=False)
    assert done.returncode == 1 and "'scontrol show config' did not finish in 1 s" in done.stderr


def test_without_sacctmgr_what_only_slurmdbd_tells_is_unknown(cluster, tmp_path):
    done = cluster.fairway("snapshot", env=in_place_of(tmp_path, sacctmgr="exit 1"))
    site = json.loads(done.stdout)
    assert "'sacctmgr show qos' failed" in done.stderr and not site.get("has_all_limits")
    assert [qos["defined"] for qos in site["qos"]] == [False] * 3
    assert not any("qos" in each.get("access", {}) for each in site["associations"])


def test_a_program_without_its_module_uses_the_commands(cluster, tmp_path):
    program = shutil.copy(Build.from_environment().program, tmp_path)
    assert cluster.fairway("--source").stdout == "module\n"
    assert cluster.run(program, "--source").stdout.startswith("commands: the client module ")
    assert "carla" in cluster.run(program, "queue").stdout


def test_the_static_program_serves_a_user_whom_only_a_name_service_knows(cluster, static):
    assert "INTERP" not in run("readelf", "--program-headers", static).stdout
    for words in (*REPORTS, "snapshot", "share --json"):
        done = cluster.run(static, *words.split(), user="oscar", check=False)
        assert done.stdout and done.returncode in (0, words == "lint"), done.stderr
    assert json.loads(cluster.run(static, "snapshot", user="oscar").stdout)["caller"] == "oscar"
    uid = cluster.site.logins.uid("olga")
    for options in ([], ["-u", uid]):
        assert (cluster.run(static, "share", *options, user="oscar").stdout
                == cluster.run("sshare", *options, user="oscar").stdout)


def test_private_data_hides_the_same_and_what_it_refuses_is_named(cluster):
    cluster.restart({"PrivateData": "accounts,jobs,nodes,partitions,reservations,usage,users"})
    for user, refused in (("carla", ["node", "partition"]), ("olga", []),
                          ("guest", ["assoc_mgr", "node", "partition"])):
        module, commands = snapshots(cluster, user)
        named = [f"PrivateData refuses 'scontrol show {what}'." for what in refused]
        assert [gap for gap in commands.get("unseen", []) if "refuses" in gap] == named
        for gap in named:
            commands["unseen"].remove(gap)
        if refused:
            # A partition's default memory then looks like a job's own.
            for job in (*module.get("jobs", []), *commands.get("jobs", [])):
                job.get("shape", {}).pop("memory", None)
        assert_same_snapshot(module, commands, whole_points=True)


def test_a_site_without_slurmdbd_and_priorities(make_cluster):
    cluster = make_cluster(
        plugin=STOCK, slurmdbd=False, slurmd=False, logins=["ana"],
        settings={"PriorityType": "priority/basic", "AccountingStorageEnforce": None,
                  "PriorityCalcPeriod": None, "PriorityWeightFairshare": None},
    )
    assert_same_snapshot(*snapshots(cluster))
    cluster.submit("-n2", user="ana")
    assert assert_same_answers(cluster) == 1
