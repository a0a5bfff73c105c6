# SPDX-License-Identifier: GPL-2.0-or-later
"""What keeps a job waiting, whether waiting can help, and what would, on snapshots.

Slurm's reason is Priority unless a test gives another, so each cause has to be worked out.
"""

import re
import shlex

import pytest

from harness import Account, Tree, User
from snapshots import DAY, NOW, Asker, associations, pending, snapshot

HOUR = 3600
TREE = Tree([Account("lab"), Account("gym")],
            [User("ana", "lab"), User("ana", "gym"), User("ben", "lab")])
LAB, ANA = 2, 4
CPU, GPU = 0, 1
TRES = ["cpu", "mem", "energy", "node", "billing", "gres/gpu"]


def tres(cpus, nodes=1, gpus=0, memory=1000):
    return [cpus, memory * nodes, 0, nodes, cpus, gpus]


def job(number, cpus=1, minutes=60, nodes=1, gpus=0, memory=1000, shape=None, **more):
    """One of ana's, with a task on each node. A lower number has a higher priority."""
    shape = {"min_nodes": nodes, "max_nodes": nodes, "cpus": cpus, "memory": {"mb": memory},
             "cpus_per_task": cpus // nodes, "cpus_per_node": cpus // nodes,
             "gres": [{"name": "gpu", "count": gpus}] if gpus else [], **(shape or {})}
    return pending(number, **{
        "priority": 10**6 - number, "association": ANA, "name": f"job{number}", "cpus": cpus,
        "nodes": nodes, "memory_mb": memory * nodes, "time_limit": 60 * minutes,
        "accrue": NOW - DAY, "tres": tres(cpus, nodes, gpus, memory), "shape": shape, **more,
    })


def running(number, node="c1", **more):
    row = job(number, state="running", start=NOW - 20, node_list=node, **more)
    return {key: row[key] for key in row if key not in ("placements", "reason", "shape")}


def both_partitions(row):
    return {**row, "placements": [{**row["placements"][0], "partition": at} for at in (GPU, CPU)]}


@pytest.fixture
def site(program):
    """Two nodes of 8 CPUs in `cpu`, and one of 4 CPUs and 2 GPUs in `gpu`."""

    def make(*jobs, limits=None, lab=None, cpu=None, rules=None, states=None, **parts):
        nodes = [
            {"name": "c1", "tres": tres(8, memory=64000), "partitions": [CPU]},
            {"name": "c2", "tres": tres(8, memory=64000), "partitions": [CPU]},
            {"name": "g1", "tres": tres(4, gpus=2, memory=32000), "partitions": [GPU],
             "gres": [{"name": "gpu", "count": 2}]},
        ]
        for node in nodes:
            node.update((states or {}).get(node["name"], {}))
            if held := [row["tres"] for row in jobs if row.get("node_list") == node["name"]]:
                node["allocated"] = [sum(column) for column in zip(*held)]
                for gres in node.get("gres", []):
                    gres["allocated"] = node["allocated"][-1]
        rows = associations(TREE)
        rows[LAB].update(lab or {})
        for row in rows[ANA:]:
            row["access"] = {"qos": ["normal", "spare"]}
        members = {
            "tres": TRES, "associations": rows, "jobs": jobs, "nodes": nodes, "reservations": [],
            "licences": [], "has_all_limits": True, "caller": "ana", "slurm_version": "22.05.8",
            "partitions": [{"name": "cpu", "rules": rules or {}, **(cpu or {})},
                           {"name": "gpu", "rules": {}}],
            "qos": [{"name": "normal", "limits": limits or {}}, {"name": "spare"},
                    {"name": "forbidden"}],
            "queue_rules": {"shared_nodes": [[], []]},
            "config": [{"key": key, "value": value} for key, value in {
                "AccountingStorageEnforce": "safe,qos", "SelectType": "select/cons_tres",
                "SelectTypeParameters": "CR_CPU_MEMORY", "SchedulerType": "sched/backfill",
                "AccountingStorageType": "accounting_storage/slurmdbd",
            }.items()],
            **parts,
        }
        return Asker(program, snapshot(**{k: v for k, v in members.items() if v is not None}))

    return make


def check(ask, label, kind, *words, never=False):
    """The first line has `words`. Gives the answer's `job`."""
    answer = ask.json("why", label)
    found = answer["job"]
    assert (found["obstacles"][0]["kind"], found["never"]) == (kind, never), answer["verdict"]
    assert [each for each in words if each not in answer["verdict"]] == [], answer["verdict"]
    assert ("can never start" in answer["verdict"]) == never
    return found


def advice(found):
    return [" ".join(each["command"][1:]) for each in found["suggestions"] if each["command"]]


def test_nothing_holds_it(site):
    assert advice(check(site(job(1)), 1, "none", "next in line")) == []


def test_a_limit_of_an_older_snapshot_counts_whatever_slurm_recorded(program):
    """It has no nodes, no shapes of jobs and no `has_all_limits`."""
    ask = Asker(program, snapshot(
        qos=[{"name": "normal"}, {"name": "tiny", "limits": {"max_tres_per_job": {"billing": 8}}}],
        config=[{"key": "AccountingStorageEnforce", "value": "associations,limits,qos,safe"}],
        jobs=[pending(2, 20, reason="Resources"),
              pending(3, 10, qos=1, cpus=16, tres=[16, 1000, 0, 1, 16], time_limit=600)],
    ))
    found = check(ask, 3, "limit", "QOS tiny has MaxTRESPerJob billing=8", "needs 16", never=True)
    assert advice(found) == ["update JobId=3 NumTasks=1 CPUsPerTask=8 MinCPUsNode=8 NumCPUs=8"]
    check(ask, 2, "unknown", "next in line", "Slurm gives the reason Resources")


@pytest.mark.parametrize("limits, request_, words, change", [
    ({"max_tres_per_node": {"cpu": 2}}, {"cpus": 4}, "MaxTRESPerNode cpu=2, and the job needs 4",
     "CPUsPerTask=2 MinCPUsNode=2 NumCPUs=2"),
    ({"max_tres_per_user": {"cpu": 3}},
     {"cpus": 8, "shape": {"tasks": 8, "cpus_per_task": 1, "cpus_per_node": 1}},
     "MaxTRESPerUser cpu=3", "NumTasks=3 MinCPUsNode=1 NumCPUs=3"),
    ({"min_tres_per_job": {"cpu": 4}}, {}, "MinTRESPerJob cpu=4, and the job asks for 1", None),
    ({"max_wall": 45 * 60}, {}, "MaxWall=45 minutes, and the job needs 60", "TimeLimit=0:45:00"),
    ({"max_tres_per_job": {"mem": 600}}, {}, "mem=600M", "MinMemoryNode=600"),
    ({"max_tres_per_job": {"node": 1}}, {"cpus": 4, "nodes": 2}, "node=1",
     "NumNodes=1-1 NumTasks=1 NumCPUs=2"),
    ({"max_tres_per_job": {"cpu": 7}}, {"shape": {"sharing": "exclusive"}}, "needs 8", None),
])
def test_a_job_outside_what_its_qos_allows(site, limits, request_, words, change):
    found = check(site(job(1, **request_), limits=limits), 1, "limit", "QOS normal", words,
                  never=True)
    changes = [each for each in advice(found) if "Partition=" not in each]
    assert changes == [f"update JobId=1 {each}" for each in (change, "QOS=spare") if each]


@pytest.mark.parametrize("limits, request_, kind", [
    # Whole nodes meet the minimum, and eight tasks may be put on two nodes.
    ({"min_tres_per_job": {"cpu": 4}}, {"shape": {"sharing": "exclusive"}}, "none"),
    ({"max_tres_per_node": {"cpu": 4}},
     {"cpus": 8, "shape": {"tasks": 8, "max_nodes": 0, "cpus_per_task": 1, "cpus_per_node": 1}},
     "limit"),
    # Slurm has got as far as nodes, so an operator may have set the time limit.
    ({"max_wall": 60}, {"reason": "Resources"}, "limit"),
    # The controller reports MaxTime for a requeued job that gave no time limit.
    ({"max_wall": 60}, {"minutes": 600, "restarts": 1}, "none"),
])
def test_never_is_not_said_of_a_job_that_may_start(site, limits, request_, kind):
    check(site(job(1, **request_), limits=limits, cpu={"max_time": 10 * HOUR}), 1, kind)


@pytest.mark.parametrize("spent, no_decay, settings, refills, never", [
    (3, True, {}, False, False), (3, False, {}, True, False),
    (701, True, {}, False, True), (701, False, {}, True, False),
    (701, False, {"half_life": 0}, False, True),
    (701, True, {"reset_period": "monthly"}, True, False),
])
def test_a_budget(site, spent, no_decay, settings, refills, never):
    held = 800 - spent
    ask = site(job(1, cpus=2, minutes=150), settings=settings,
               qos=[{"name": "grant", "no_decay": no_decay,
                     "limits": {"grp_tres_mins": {"cpu": 1000}}}],
               qos_use={"0": {"tres_mins": [spent] + [0] * 5, "tres_run_mins": [held] + [0] * 5}})
    found = check(ask, 1, "limit", "QOS grant has GrpTRESMins cpu=1,000", "needs 300 CPU-minutes",
                  f"{spent} CPU-minutes spent, {held} held by running jobs and 200 left",
                  never=never)
    assert {"spent": spent, "held": held, "left": 200, "used": 800, "refills": refills}.items() <= (
        found["limit"].items()
    )
    assert ("never refills" in ask.text("why", 1)) != refills
    assert advice(found)[0] == "update JobId=1 TimeLimit=1:40:00"


def test_another_account_is_offered_if_the_limit_is_the_accounts(site):
    ask = site(job(1), lab={"limits": {"grp_jobs": 3}, "used": {"jobs": 3}})
    found = check(ask, 1, "limit", "account lab has GrpJobs=3, with 3 running")
    assert advice(found) == ["update JobId=1 Account=gym"]


@pytest.mark.parametrize("of_account, owner", [(1800, "account lab"), (7200, "ana in lab")])
def test_an_inherited_limit_belongs_to_the_account_that_set_it(site, of_account, owner):
    rows = associations(TREE)
    rows[LAB]["limits"], rows[ANA]["limits"] = {"max_wall": of_account}, {"max_wall": 1800}
    check(site(job(1), associations=rows), 1, "limit", f": {owner} has MaxWall=30", never=True)


@pytest.mark.parametrize("caller, kind", [("ana", "none"), (None, "limit")])
def test_a_max_limit_that_has_not_reached_the_controllers_association(site, caller, kind):
    check(site(job(1), lab={"limits": {"max_wall": 1800}}, caller=caller), 1, kind,
          never=kind == "limit")


def test_a_job_that_seems_exempt_from_a_limit_is_told_what_else_stops_it(site):
    ask = site(job(1, reason="ReqNodeNotAvail", required_nodes="c1"), limits={"max_wall": 60},
               states={"c1": {"state": "drained"}})
    check(ask, 1, "node_state", "c1")
    assert "MaxWall" in ask.text("why", 1)


def test_the_old_reason_of_a_deferred_job_is_no_sign_of_an_exemption(site):
    ask = site(job(1, reason="ReqNodeNotAvail", eligible=NOW + 3600), limits={"max_wall": 60})
    check(ask, 1, "limit", "MaxWall", never=True)


@pytest.mark.parametrize("per, release, change", [
    ("node", "22.05.8", "Gres=gpu:1"), ("job", "23.02.8", "TresPerJob=gres:gpu:1"),
    ("job", "23.11.1", "TresPerJob=gres/gpu:1"),
])
def test_fewer_gpus_are_offered(site, per, release, change):
    wanting = job(2, gpus=2, partition=GPU,
                  shape={"gres": [{"name": "gpu", "count": 2, "per": per}]})
    over = site(wanting, limits={"max_tres_per_job": {"gres/gpu": 1}}, slurm_version=release)
    assert f"update JobId=2 {change}" in advice(check(over, 2, "limit", never=True))
    busy = site(running(1, "g1", gpus=1, partition=GPU), wanting, slurm_version=release)
    assert f"update JobId=2 {change}" in advice(check(busy, 2, "resources"))


def test_a_size_that_can_start_is_offered_while_another_limit_is_full(site):
    ask = site(running(1, cpus=4), job(2, cpus=4),
               limits={"max_tres_per_job": {"cpu": 2}, "max_tres_per_user": {"cpu": 4}})
    assert "NumCPUs=2" in advice(check(ask, 2, "limit", "MaxTRESPerJob", never=True))[0]


def test_fewer_nodes_are_offered_where_the_tasks_on_each_are_fixed(site):
    shape = {"tasks": 8, "tasks_per_node": 4, "cpus_per_task": 1}
    ask = site(job(1, cpus=8, nodes=2, shape=shape), limits={"max_tres_per_job": {"cpu": 4}})
    assert advice(check(ask, 1, "limit", never=True))[0].endswith("1-1 NumTasks=4 NumCPUs=4")


def test_fewer_nodes_are_not_offered_for_a_range_of_tasks(site):
    def commands(tasks):
        array = job(1, cpus=8, nodes=2, array_id=1, array_tasks=tasks)
        ask = site(array, limits={"max_tres_per_job": {"node": 1}})
        return " ".join(advice(check(ask, 1, "limit", never=True)))

    assert "JobId=1_3 NumNodes=1-1" in commands("3")
    assert "NumNodes" not in commands("3-4")


@pytest.mark.parametrize("state, kind", [("drained", "unknown"), ("up", "resources")])
def test_a_job_may_be_exclusive_only_by_a_partition_that_slurm_has_not_tried(site, state, kind):
    ask = site(running(1, "c1"), running(2, "c2"), running(3, "g1", partition=GPU),
               both_partitions(job(4, shape={"sharing": "exclusive"})),
               states={"g1": {"state": state}},
               partitions=[{"name": "cpu", "rules": {}},
                           {"name": "gpu", "rules": {}, "exclusive": True}])
    check(ask, 4, kind, "a node to itself")


def test_an_exclusive_job_counts_all_the_gpus_of_its_node(site):
    ask = site(job(1, gpus=1, partition=GPU, shape={"sharing": "exclusive"}),
               limits={"max_tres_per_job": {"gres/gpu": 1}})
    check(ask, 1, "limit", "the job needs 2", never=True)


def test_the_mark_of_a_failed_dependency_that_was_removed_is_explained(site):
    ask = site(job(1, reason="DependencyNeverSatisfied"))
    check(ask, 1, "dependency", "though it has no dependency", never=True)


def test_a_reservation_that_has_not_begun_is_named_though_the_size_is_in_doubt(site):
    later = {"name": "class", "start": NOW + HOUR, "end": NOW + DAY, "nodes": "c1",
             "users": ["ana"]}
    ask = site(job(1, memory=10000, reservation="class",
                   shape={"memory": {"mb": 10000, "per": "cpu"}}),
               cpu={"exclusive": True}, reservations=[later])
    check(ask, 1, "reservation", "class")


def test_gpus_that_slurm_still_reports_after_a_cut_do_not_count(site):
    ask = site(job(1, gpus=1, partition=GPU, tres=tres(1, gpus=2)),
               limits={"max_tres_per_job": {"gres/gpu": 1}})
    check(ask, 1, "none")


def test_a_partition_that_may_not_admit_the_owner_is_not_said_to_have_room(site):
    parts = {"partitions": [{"name": "cpu", "rules": {}},
                            {"name": "gpu", "rules": {"allow_groups": ["owners"]}}],
             "states": {"c1": {"state": "down"}, "c2": {"state": "down"}}}
    found = check(site(both_partitions(job(2)), **parts), 2, "node_state", "partition cpu")
    assert "AllowGroups=owners" in found["placements"][0]["verdict"]
    # A job that runs there shows that ana is a member.
    check(site(running(1, "g1", partition=GPU), both_partitions(job(2)), **parts), 2, "none")


def test_a_move_is_offered_with_what_it_costs(site):
    qos = [{"name": "normal", "limits": {"max_wall": 60}}, {"name": "spare", "usage_factor": 2},
           {"name": "forbidden", "preempts": ["spare"]}]
    text = site(job(1), qos=qos, queue_rules={"preemption": "qos"}).text("why", 1)
    assert "Other jobs may then preempt it. It is then billed 2 a second, and not 1." in text


def test_a_deadline_is_told_as_the_time_left_to_start(site):
    ask = site(job(1, hold="user", deadline=NOW + 3 * HOUR))
    assert "Slurm cancels it unless it starts within 2 hours" in ask.text("why", 1)


def test_whole_nodes_explain_a_count_that_the_job_did_not_ask_for(site):
    ask = site(job(1, shape={"sharing": "exclusive"}), limits={"max_tres_per_job": {"cpu": 4}})
    assert "It asks for 1 CPU, but gets whole nodes" in ask.text("why", 1)


def test_mcs_labels_are_not_passed_over(site):
    ask = site(job(1), config=[{"key": "MCSParameters", "value": "enforced,select"}])
    check(ask, 1, "unknown", "MCS labels")


def test_an_inherited_limit_passes_over_accounts_that_set_none(site):
    rows = associations(TREE)
    rows[0]["limits"] = rows[ANA]["limits"] = {"max_wall": 1800}
    check(site(job(1), associations=rows), 1, "limit", "account root has MaxWall", never=True)


@pytest.mark.parametrize("whole_tree, kind", [(True, "priority"), (False, "unknown")])
def test_a_limits_reason_stands_only_where_limits_may_be_hidden(site, whole_tree, kind):
    ask = site(job(1), job(2, reason="AssocGrpCpuLimit"), whole_tree=whole_tree)
    check(ask, 2, kind)
    assert "Slurm gives the reason AssocGrpCpuLimit" in ask.text("why", 2)


def test_a_part_is_not_sent_to_the_nodes_of_another_part(site):
    ask = site(job(30, het_id=30), job(31, partition=GPU, het_id=30, het_offset=1),
               cpu={"up": False})
    assert advice(check(ask, 30, "partition", "Job 30+0")) == []


def test_a_permanent_obstacle_is_named_before_passing_ones(site):
    ask = site(job(1, cpus=4, priority=0, hold="user"),
               limits={"grp_jobs": 1, "max_tres_per_job": {"cpu": 2}}, qos_use={"0": {"jobs": 1}})
    found = check(ask, 1, "limit", "MaxTRESPerJob", never=True)
    assert [each["kind"] for each in found["obstacles"]] == ["limit", "held", "limit"]


@pytest.mark.parametrize("cpu, rules, setting, words, never", [
    ({"up": False}, {}, "State", "partition cpu is down", False),
    ({"up": False}, {"accepts_jobs": False}, "State", "is inactive", False),
    ({"max_time": 1800}, {}, "MaxTime", "MaxTime=30 minutes, and the job asks for 1 hour", True),
    ({}, {"allow_accounts": ["gym"]}, "AllowAccounts", "does not admit account lab", True),
    ({}, {"deny_accounts": ["lab"]}, "DenyAccounts", "does not admit account lab", True),
    ({}, {"allow_qos": ["spare"]}, "AllowQos", "does not admit QOS normal", True),
    ({}, {"deny_qos": ["normal"]}, "DenyQos", "does not admit QOS normal", True),
    ({}, {"min_nodes": 2}, "MinNodes", "MinNodes=2, and the job asks for 1", True),
    ({}, {"max_memory": {"mb": 500}}, "MaxMemPerNode", "500M, and the job asks for 1,000M", True),
    ({}, {"requires_reservation": True}, "ReqResv", "only jobs that have a reservation", True),
])
def test_a_partitions_settings(site, cpu, rules, setting, words, never):
    found = check(site(job(1), cpu=cpu, rules=rules), 1, "partition", words, never=never)
    assert found["obstacles"][0]["setting"] == setting
    assert "update JobId=1 Partition=gpu" in advice(found)


@pytest.mark.parametrize("version, kind", [("22.05.8", "partition"), ("23.02.0", "none")])
def test_an_allowed_account_admits_those_below_it_in_later_releases(site, version, kind):
    check(site(job(1), rules={"allow_accounts": ["root"]}, slurm_version=version), 1, kind,
          never=kind == "partition")


@pytest.mark.parametrize("reason, kind", [("InvalidQOS", "partition"), ("Priority", "none")])
def test_a_qos_outside_the_association_counts_once_slurm_objects(site, reason, kind):
    found = check(site(job(1, qos=2, reason=reason)), 1, kind, never=kind == "partition")
    assert advice(found) == [f"update JobId=1 QOS={name}" for name in ("normal", "spare")
                             if found["never"]]


def test_a_change_of_qos_keeps_the_time_limit_where_slurm_would_replace_it(site):
    waiting = job(1, qos=2, reason="InvalidQOS", time_limit=5400)
    found = check(site(waiting, slurm_version="25.05.8"), 1, "partition", never=True)
    assert advice(found)[0] == "update JobId=1 QOS=normal TimeLimit=1:30:00"


def test_a_qos_can_lift_a_partitions_limit(site):
    ask = site(job(1), cpu={"max_time": 60}, qos=[{"name": "long", "lifts_max_time": True}])
    check(ask, 1, "none")


def test_a_shorter_time_limit_fits_every_rule_at_once(site):
    found = check(site(job(1), cpu={"max_time": 1800}, limits={"max_wall": 1200}), 1, "partition",
                  never=True)
    assert advice(found) == ["update JobId=1 TimeLimit=0:20:00"]


def test_more_nodes_than_the_partition_allows_or_has(site):
    found = check(site(job(1, cpus=2, nodes=2), rules={"max_nodes": 1}), 1, "partition",
                  "MaxNodes=1", never=True)
    assert advice(found) == ["update JobId=1 NumNodes=1-1 NumTasks=1 NumCPUs=1"]
    check(site(job(1, cpus=3, nodes=3)), 1, "no_node_fits", "3 nodes", never=True)


@pytest.mark.parametrize("fields, kind, words, changes", [
    ({"priority": 0, "hold": "user"}, "held", "held by its owner", ["release 1"]),
    ({"priority": 0, "hold": "administrator", "reason": "JobHeldAdmin"}, "held",
     "only an administrator", []),
    ({"priority": 0, "hold": "user", "requeued_held": True, "reason_text": "launch failed"}, "held",
     "launch failed", ["release 1"]),
    ({"eligible": NOW + 3 * HOUR}, "begin_time", "in 3 hours", ["update JobId=1 StartTime=now"]),
    ({"eligible": NOW + 120, "restarts": 1, "last_run": "preempted"}, "preempted",
     "was preempted and requeued, and may start again in 2 minutes", []),
    ({"eligible": NOW + 120, "restarts": 1, "last_run": "node_failure"}, "begin_time",
     "after a node failed", []),
    ({"reason": "BurstBufferStageIn"}, "unknown", "Slurm gives the reason BurstBufferStageIn", []),
    ({"reason": "AssocGrpBB", "reason_text": "full"}, "unknown", 'AssocGrpBB ("full")', []),
    ({"reason": "PartitionDown"}, "unknown", "Slurm gives the reason PartitionDown", []),
])
def test_holds_begin_times_and_what_cannot_be_checked(site, fields, kind, words, changes):
    assert advice(check(site(job(1, **fields)), 1, kind, words)) == changes


@pytest.mark.parametrize("most, named", [(1, True), (2, False)])
def test_an_accrue_limit_is_named_only_if_it_is_reached(site, most, named):
    ask = site(job(1), job(2, accrue=0), limits={"max_jobs_accrue": most})
    assert ("MaxJobsAccruePerUser" in ask.text("why", 2)) == named


def after(number, dependency, **more):
    return job(number, reason="Dependency", **more,
               dependency=re.sub(r"(?<!\))(?=[,?]|$)", "(unfulfilled)", dependency))


#: Job 1 can never start, 2 runs, 3 is held, and tasks 2 and 3 of array 4 can never start.
TARGETS = (job(1, cpus=9), running(2), job(3, priority=0, hold="user"),
           running(5, array_id=4, array_tasks="1"), job(4, cpus=9, array_id=4, array_tasks="2-3"))


@pytest.mark.parametrize("dependency, words, never", [
    ("afterok:1", "and job 1 cannot start", True),
    ("afterany:1", "and job 1 cannot start", True),
    ("afterok:2", "job 2 is running, with at most 59 minutes", False),
    ("after:2+30", "job 2 started 20 seconds ago", False),
    ("afterok:3", "job 3 is held by its owner", False),
    ("afterok:2,afterok:1", "and job 1 cannot start", True),
    ("afterok:1?afterok:2", "job 2 is running", False),
    ("afterok:1?afterok:9(failed)", "job 1", True),
    ("afterok:2,afterok:9(failed)", "afterok:9, which has failed", True),
    ("afterok:9", "no longer pending or running", False),
    ("afterok:4_*", "job 4_[2-3] cannot start", True),
    ("afterok:4_1", "job 4_1 is running", False),
    ("afterok:4_3", "job 4_[2-3] cannot start", True),
])
def test_a_dependency_is_followed(site, dependency, words, never):
    check(site(*TARGETS, after(10, dependency)), 10, "dependency", words, never=never)


@pytest.mark.parametrize("task, never", [("1", False), ("2", True)])
def test_aftercorr_follows_the_task_of_the_same_number(site, task, never):
    dependent = after(11, "aftercorr:4_*", array_id=10, array_tasks=task)
    check(site(*TARGETS, dependent), 11, "dependency", never=never)


@pytest.mark.parametrize("name, user, words, never", [
    ("job1", "ana", "job 1 cannot start", True), ("job2", "ana", "job 2 is running", False),
    ("job1", "ben", "singleton", False),
])
def test_a_singleton_waits_for_its_users_jobs_of_that_name(site, name, user, words, never):
    check(site(*TARGETS, after(10, "singleton", name=name, user=user)), 10, "dependency", words,
          never=never)


def test_a_chain_leads_to_its_cause_and_both_cures(site):
    ask = site(job(1, cpus=4), running(2), after(3, "afterok:1"), after(4, "afterany:2,afterok:3"),
               limits={"max_tres_per_job": {"cpu": 2}})
    found = check(ask, 4, "dependency", "through job 3", "job 1 is held back by a limit",
                  never=True)
    assert [(each["kind"], each["job"]) for each in found["obstacles"]] == [
        ("dependency", "4"), ("limit", "1"),
    ]
    assert advice(found)[0].startswith("update JobId=1 CPUsPerTask=2")
    assert advice(found)[-1] == "update JobId=4 Dependency=afterany:2"


@pytest.mark.parametrize("way_out, never", [("", True), ("?afterok:3", False)])
def test_a_circle_of_dependencies(site, way_out, never):
    ask = site(after(1, f"afterok:2{way_out}"), after(2, "afterok:1"), running(3))
    for number in (1, 2):
        check(ask, number, "dependency", "circle" if never else "job 3 is running", never=never)
    assert [row["never"] for row in ask.json("queue")["jobs"]] == [never] * 2


def test_a_chain_as_long_as_the_queue(site):
    chain = [pending(n, 5, dependency=f"afterok:{n - 1}(unfulfilled)") for n in range(2, 3001)]
    check(site(job(1, cpus=9), *chain), 3000, "dependency", "2,995 more", "job 1", never=True)


def test_a_hidden_dependency_is_not_guessed_at(site):
    check(site(after(2, "afterok:1"), whole_queue=False), 2, "dependency", "PrivateData")


@pytest.mark.parametrize("throttle, kind", [(2, "array_throttle"), (3, "none")])
def test_an_arrays_throttle(site, throttle, kind):
    ask = site(*(running(n + 1, array_id=1, array_tasks=str(n)) for n in (1, 2)),
               job(1, array_id=1, array_tasks=f"3-9%{throttle}", array_throttle=throttle, tasks=7))
    found = check(ask, "1_3", kind, "Job 1_3 ")
    if kind == "array_throttle":
        assert "2 of 2 tasks running" in found["obstacles"][0]["text"]
        assert advice(found) == ["update JobId=1 ArrayTaskThrottle=3"]


def test_each_partition_has_a_verdict_that_slurms_reason_does_not_change(site):
    answers = [
        site(running(1, cpus=8), running(2, "c2", cpus=8),
             both_partitions(job(3, cpus=8, reason=reason))).json("why", 3)
        for reason in ("Resources", "BadConstraints", "PartitionConfig", "Priority")
    ]
    for answer in answers:
        assert answer["verdict"].startswith("Job 3 (in partition cpu) is next in line, and waits")
        assert answer["job"]["placements"] == answers[0]["job"]["placements"]
        assert not answer["job"]["never"]
    assert [(each["partition"], each["never"]) for each in answers[0]["job"]["placements"]] == [
        ("gpu", True), ("cpu", False),
    ]
    check(site(both_partitions(job(3, cpus=9))), 3, "no_node_fits", never=True)


@pytest.mark.parametrize("gpus, kind, never", [(1, "resources", False), (3, "no_node_fits", True)])
@pytest.mark.parametrize("typed", ["30", "30+0", "30+1"])
def test_the_blocking_part_of_a_heterogeneous_job_comes_first(site, typed, gpus, kind, never):
    ask = site(running(1, "g1", gpus=2, partition=GPU), job(30, het_id=30),
               job(31, gpus=gpus, partition=GPU, het_id=30, het_offset=1))
    found = check(ask, typed, kind, "Job 30+1 ", never=never)
    assert [(part["label"], part["never"]) for part in found["parts"]] == [
        ("30+1", never), ("30+0", False),
    ]


@pytest.mark.parametrize("limits, words", [
    ({"max_tres_per_user": {"cpu": 3}}, "cpu=3, with 0 taken, and the job needs 4"),
    ({"max_jobs_per_account": 1}, "with 0 running, and the job's parts count as 2"),
    ({"grp_tres_run_mins": {"cpu": 200}}, "needs 240 CPU-minutes"),
])
def test_the_parts_of_a_heterogeneous_job_share_a_limit(site, limits, words):
    parts = (job(30, cpus=2, het_id=30), job(31, cpus=2, het_id=30, het_offset=1))
    check(site(*parts, limits=limits), 30, "limit", words, never=True)
    check(site(parts[0], {**parts[1], **job(31, qos=1)}, limits=limits), 30, "none")


def test_billing_is_that_of_the_partition_that_it_is_in_now(site):
    check(site(job(1, tres=[1, 1000, 0, 1, 9, 0]), limits={"max_tres_per_job": {"billing": 8}}), 1,
          "none")


@pytest.mark.parametrize("reason, kind", [("QOSMaxCpuPerJobLimit", "limit"), ("Priority", "none")])
def test_a_limit_that_only_the_larger_whole_nodes_break(site, reason, kind):
    ask = site(job(1, shape={"sharing": "exclusive"}, reason=reason),
               limits={"max_tres_per_job": {"cpu": 8}}, states={"c2": {"tres": tres(16)}})
    assert advice(check(ask, 1, kind)) == []


def reservation(name, start, **more):
    return {"name": name, "start": NOW + start, "end": NOW + start + 8 * HOUR, "nodes": "c[1-2]",
            **more}


def test_the_longest_time_limit_before_maintenance(site):
    ask = site(job(1, minutes=600, reason="ReqNodeNotAvail"),
               reservations=[reservation("upgrade", 5 * HOUR, maintenance=True, users=["root"])])
    shorter, elsewhere = advice(check(ask, 1, "window", "upgrade"))
    assert re.fullmatch(r"update JobId=1 TimeLimit=4:5\d:00", shorter)
    assert elsewhere == "update JobId=1 Partition=gpu"


@pytest.fixture
def crowded(site):
    """Only jobs 5 and 6 can start, once job 9 has ended."""
    return site(
        running(9, "c2", cpus=8), job(1, reservation="class"), job(2, required_nodes="c1"),
        job(3, cpus=9, array_id=3, array_tasks="1-10:3%2", array_throttle=2),
        job(4, cpus=9, user="ben", association=ANA + 2), job(5), job(6),
        job(7, priority=0, hold="user"), states={"c1": {"state": "drained", "reason": "bad DIMM"}},
        reservations=[reservation("class", DAY, users=["ana"])],
    )


def test_a_job_that_cannot_start_is_in_nobodys_way(crowded):
    check(crowded, 1, "reservation", "class")
    check(crowded, 2, "node_state", "c1", "drained", "bad DIMM")
    assert check(crowded, 5, "resources", "next in line")["position"] == 1
    behind = check(crowded, 6, "resources", "behind 1 job")["obstacles"][1]
    assert (behind["kind"], behind["jobs"]) == ("priority", ["5"])


def test_queue_puts_first_what_can_start_and_gives_each_cause(crowded):
    listing = crowded.json("queue")
    assert [(row["id"], row["position"], row["kind"], row["waits_for"])
            for row in listing["jobs"]] == [
        (5, 1, "resources", "turn"), (6, 2, "resources", "turn"),
        (1, None, "reservation", "circumstance"), (2, None, "node_state", "circumstance"),
        (3, None, "no_node_fits", "request"), (4, None, "no_node_fits", "request"),
        (7, None, "held", "held"),
    ]
    assert listing["length"] == 2
    lines = crowded.text("queue", "--noheader").splitlines()
    assert lines[2].endswith("reservation class") and "never starts" in lines[4]


def test_bare_why_sums_up_the_callers_jobs_by_cause(crowded):
    assert [(each["kind"], each["count"], each["never"], each["jobs"])
            for each in crowded.json("why")["pending"]] == [
        ("no_node_fits", 4, True, ["3_[1-10:3%2]"]), ("resources", 2, False, ["5", "6"]),
        ("held", 1, False, ["7"]), ("reservation", 1, False, ["1"]),
        ("node_state", 1, False, ["2"]),
    ]
    assert "ana has 9 pending jobs" in crowded.text("why")


def test_the_jobs_of_a_caller_without_an_account_are_summed_up_too(program):
    ask = Asker(program, snapshot(caller="ana", jobs=[pending(1, 0, hold="user")]))
    assert [each["kind"] for each in ask.json("why")["pending"]] == ["held"]
    assert "no accounts" in ask.run("why").stderr


def test_a_command_is_quoted_for_the_shell(site):
    name = "it's $(reboot)"
    ask = site(job(1, array_id=1, array_tasks="2-8:3%4"), partitions=[
        {"name": "cpu", "up": False}, {"name": name, "rules": {}},
    ])
    command, = (line for line in ask.text("why", 1).splitlines() if "scontrol" in line)
    assert shlex.split(command) == ["scontrol", "update", "JobId=1_[2,5,8]", f"Partition={name}"]
