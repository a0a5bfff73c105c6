# SPDX-License-Identifier: GPL-2.0-or-later
"""Tickets about waiting jobs, at a site with CPU, GPU and condo partitions, preemption and `safe`.

Each answer is asked for by the job's owner, and then tried on slurmctld.
"""

import dataclasses
import json
import re
import time

import pytest

from harness import Account, Config, Nodes, Tree, User, wait_until
from help_desk.desk import MARK, SETTINGS, Desk, gpu_line

HOUR = 3600
#: How long a job on 8 CPUs takes to bring cleo's usage up to dan's.
CATCHING_UP = 18 * 60

SITE = Config(
    nodes=[Nodes("c", 2, 8, 64000), Nodes("g", 1, 4, 32000, "Gres=gpu:a100:2")],
    partitions=["cpu Nodes=c[1-2] Default=YES", "gpu Nodes=g1",
                "condo Nodes=c2 PriorityTier=10 PreemptMode=OFF"],
    files={"gres.conf": gpu_line("g1", "a100", 2)},
    tree=Tree(
        [Account("lab"), Account("pair")],
        [User("ana", "lab"), User("ben", "lab"),
         User("cleo", "pair", usage=10**6), User("dan", "pair", usage=10**6 + 8 * CATCHING_UP)],
        MARK | {"narrow": "MaxTRESPerNode=cpu=2", "wide": "MinTRESPerJob=cpu=4",
                "grant": "GrpTRESMins=cpu=1000 Flags=NoDecay"},
    ),
    settings=SETTINGS | {
        "AccountingStorageEnforce": "safe,qos", "AccountingStorageTRES": "gres/gpu",
        "PreemptType": "preempt/partition_prio", "PreemptMode": "REQUEUE", "Licenses": "matlab:3",
    },
)


@pytest.fixture(scope="module")
def shared(services, make_schedulers, make_module_cluster):
    schedulers = make_schedulers()
    # A requeued job waits for its credential to expire.
    settings = {**SITE.settings, "AuthInfo": f"socket={services.munge_socket()},cred_expire={HOUR}"}
    config = schedulers.fitted(dataclasses.replace(SITE, settings=settings))
    return Desk(make_module_cluster(config), schedulers)


@pytest.fixture
def desk(shared):
    yield shared
    shared.settle()
    shared.end([row.label for row in shared.jobs.values() if row.user != "root"])
    shared.settle()
    for name in re.findall(r"ReservationName=(\w+)", shared.scontrol("show reservations").stdout):
        shared.scontrol(f"delete ReservationName={name}")
    if drained := shared.cluster.run("sinfo", "-hN", "-pcpu,gpu", "-tdrain", "-o%N").stdout.split():
        shared.scontrol(f"update NodeName={','.join(drained)} State=RESUME")
        shared.settle()


class Answer:
    """`why JOB`, as its owner gets it."""

    def __init__(self, desk, label):
        self._desk, self._owner = desk, desk.jobs[label].user
        self.text = desk.cluster.fairway("why", label, user=self._owner).stdout
        self.line = self.text.splitlines()[0]
        self.job = desk.why(label, self._owner)["job"]
        self.obstacle = self.job["obstacles"][0]

    def names(self, kind, *facts, never=False, **members):
        """The first obstacle has these members, and the first line matches each of `facts`."""
        assert (self.obstacle["kind"], self.job["never"]) == (kind, never), self.text
        assert {key: self.obstacle[key] for key in members} == members, self.text
        assert [fact for fact in facts if not re.search(fact, self.line)] == [], self.text
        assert ("never" in self.line) == never, self.text
        return self

    def suggested(self, key):
        """The value that the first suggestion to change `key` gives it, and the command."""
        commands = [each["command"] or [] for each in self.job["suggestions"]]
        found = [(word.split("=")[1], command) for command in commands for word in command
                 if word.startswith(f"{key}=")]
        assert found, self.text
        return found[0]

    def take_advice(self, key):
        self._desk.cluster.run(*self.suggested(key)[1], user=self._owner)


def running(desk, options):
    job = desk.occupy(options, "ben")
    assert job
    return job


def waiting(desk, options, user="ana", suffix=""):
    """A job that both schedulers have passed over."""
    label = desk.submit(options, user) + suffix
    desk.schedule()
    assert desk.jobs[label].state == "PENDING"
    return label


def starts(desk, label):
    desk.settle()
    desk.schedule()
    return desk.jobs[label].state == "RUNNING"


def reserve(desk, name, words):
    """Gives its start."""
    desk.scontrol(f"create reservation ReservationName={name} {words}")
    return int(re.findall(r"StartTime=(\d+)", desk.cluster.scontrol(f"show reservation {name}"))[0])


def queue(desk, *options):
    listing = json.loads(desk.cluster.fairway("queue", "--json", *options, user="ana").stdout)
    return {row["label"]: row for row in listing["jobs"]}


def seconds(limit):
    days, hours, minutes, rest = re.fullmatch(r"(?:(\d+)-)?(\d+):(\d+):(\d+)", limit).groups("0")
    return ((int(days) * 24 + int(hours)) * 60 + int(minutes)) * 60 + int(rest)


def test_a_job_that_would_run_into_maintenance(desk):
    start = reserve(desk, "upgrade", "StartTime=now+5hours Duration=480 Nodes=ALL Users=root "
                                     "Flags=MAINT,IGNORE_JOBS")
    job = waiting(desk, "-t 10:00:00")
    before = time.time()
    answer = Answer(desk, job).names("window", "upgrade", "maintenance", reservation="upgrade")
    limit = answer.suggested("TimeLimit")[0]
    assert start - time.time() - 15 * 60 <= seconds(limit) < start - before
    assert f"scontrol update JobId={job} TimeLimit={limit}\n" in answer.text
    answer.take_advice("TimeLimit")
    assert starts(desk, job)


@pytest.mark.parametrize("options, node", [("-p gpu", "g1"), ("-w c1", "c1")])
def test_a_job_whose_only_node_is_drained(desk, options, node):
    desk.cluster.run("scontrol", "update", f"NodeName={node}", "State=DRAIN", "Reason=bad DIMM")
    job = waiting(desk, f"-t60 {options}")
    Answer(desk, job).names("node_state", node, "drained", "bad DIMM", nodes=[node])
    desk.scontrol(f"update NodeName={node} State=RESUME")
    assert starts(desk, job)


def test_a_job_that_cannot_run_is_in_nobodys_way(desk):
    desk.scontrol("update NodeName=c1 State=DRAIN Reason=fan")
    holder = running(desk, "-t60 -c8")
    stuck = desk.submit("-t60 -w c1", "ana")
    job = waiting(desk, "-t60 -c8 --nice=1000")
    answer = Answer(desk, job).names("resources", rf"\b{holder}\b", jobs=[holder])
    assert answer.job["jobs_ahead"] == 0
    assert not any(stuck in each["jobs"] for each in answer.job["obstacles"])
    desk.end([holder])
    assert starts(desk, job) and desk.jobs[stuck].state == "PENDING"


def test_each_partition_has_its_verdict_at_every_call(desk):
    holder = running(desk, "-t60 -N2 --exclusive")
    job = desk.submit("-t60 -p cpu,gpu -c8", "ana")
    desk.settle()
    for _ in range(3):
        answer = Answer(desk, job).names("resources", partition="cpu", jobs=[holder])
        verdicts = {each["partition"]: each for each in answer.job["placements"]}
        assert {name: each["never"] for name, each in verdicts.items()} == {
            "cpu": False, "gpu": True,
        }
        assert re.search(r"\b8 CPUs", verdicts["gpu"]["verdict"])
        assert re.search(r"\b4\b", verdicts["gpu"]["verdict"])
        assert verdicts["gpu"]["verdict"] in answer.text
        desk.schedule()
    desk.end([holder])
    assert starts(desk, job)


@pytest.mark.parametrize("options, resource, facts", [
    ("--mem=64000", "mem", ["memory", "1,000"]), ("--exclusive", "cpu", ["itself", "1 short"]),
])
def test_a_small_job_keeps_a_whole_node_from_another(desk, options, resource, facts):
    small = running(desk, "-t60 -w c1 -c1 --mem=1000")
    job = waiting(desk, f"-t60 -w c1 {options}")
    Answer(desk, job).names(
        "resources", "c1", *facts, resource=resource, nodes=["c1"], jobs=[small]
    )
    desk.end([small])
    assert starts(desk, job)


def test_a_job_for_tomorrows_class(desk):
    start = reserve(desk, "class", "StartTime=now+1day Duration=120 Nodes=c1 Users=ana")
    running(desk, "-t60 -N2 --exclusive")
    job = desk.submit("-t60 --reservation=class", "ana")
    other = waiting(desk, "-t60 --nice=1000")
    answer = Answer(desk, job).names(
        "reservation", "class", time.strftime("%H:%M", time.gmtime(start)), reservation="class"
    )
    assert "Accrue" not in answer.text and "accrue limit" not in answer.text
    rows = queue(desk, "-u", "ana")
    assert (rows[other]["position"], rows[job]["position"]) == (1, None)


@pytest.mark.parametrize("options, facts, limit", [
    ("-q narrow -c4", ["QOS narrow", "MaxTRESPerNode", "cpu=2"], ("MaxTRESPerNode", 2, 4)),
    ("-q wide -c1", ["QOS wide", "MinTRESPerJob", "cpu=4"], ("MinTRESPerJob", 4, 1)),
])
def test_a_job_outside_the_size_that_its_qos_allows(desk, options, facts, limit):
    job = waiting(desk, f"-t60 {options}")
    answer = Answer(desk, job).names("limit", *facts, never=True)
    assert tuple(answer.obstacle["limit"][key] for key in ("name", "limit", "asked")) == limit
    answer.take_advice("QOS")
    assert starts(desk, job)


def test_more_nodes_than_the_partition_has(desk):
    # Later releases refuse such a job, so the partition shrinks afterwards.
    job = desk.submit("-t60 -N2", "ana")
    desk.scontrol("update PartitionName=cpu Nodes=c1")
    try:
        assert not starts(desk, job)
        Answer(desk, job).names("no_node_fits", "2 nodes", "partition cpu has 1", never=True)
    finally:
        desk.scontrol("update PartitionName=cpu Nodes=c[1-2]")
    assert starts(desk, job)


def test_a_budget_of_which_a_running_job_holds_most(desk):
    holder = running(desk, "-q grant -c8 -t100")
    wait_until(lambda: desk.cluster.qos_usage()["grant"].tres_minutes["cpu"], "a minute's charge")
    job = waiting(desk, "-q grant -c2 -t150")
    answer = Answer(desk, job).names(
        "limit", "QOS grant", "GrpTRESMins", "CPU.minutes", "spent", "held", "left"
    )
    limit = answer.obstacle["limit"]
    assert (limit["limit"], limit["asked"], limit["refills"]) == (1000, 300, False)
    assert 1 <= limit["spent"] <= desk.cluster.qos_usage()["grant"].tres_minutes["cpu"] + 1
    # Slurm cuts each figure to whole minutes.
    assert limit["spent"] + limit["held"] == pytest.approx(800, abs=1)
    assert limit["left"] == pytest.approx(200, abs=1)
    assert re.search("(never|not) refill", answer.text)
    assert 90 * 60 <= seconds(answer.suggested("TimeLimit")[0]) <= 100 * 60
    answer.take_advice("TimeLimit")
    assert starts(desk, job) and desk.jobs[holder].state == "RUNNING"


def test_a_chain_of_dependencies_on_a_job_that_can_never_start(desk):
    cause = desk.submit("-t60 -q narrow -c4", "ana")
    between = desk.submit(f"-t60 -d afterok:{cause}", "ana")
    job = waiting(desk, f"-t60 -d afterok:{between}")
    answer = Answer(desk, job).names(
        "dependency", rf"\b{cause}\b", "QOS narrow", "MaxTRESPerNode", never=True
    )
    last = answer.job["obstacles"][1]
    assert (last["kind"], last["job"], last["limit"]["name"]) == ("limit", cause, "MaxTRESPerNode")


def test_a_heterogeneous_job_of_which_only_the_cpu_part_fits(desk):
    holder = running(desk, "-t60 -p gpu --gres=gpu:2")
    cpu_part = waiting(desk, "-t60 -p cpu -c2 : -t60 -p gpu --gres=gpu:1", suffix="+0")
    gpu_part = cpu_part.replace("+0", "+1")
    for label in (cpu_part, gpu_part):
        answer = Answer(desk, label).names(
            "resources", re.escape(gpu_part), "GPU|gpu", job=gpu_part, jobs=[holder]
        )
        assert [part["label"] for part in answer.job["parts"]] == [gpu_part, cpu_part]
        assert cpu_part in answer.text
    assert desk.why(cpu_part[:-2], "ana")["job"]["obstacles"][0]["job"] == gpu_part
    desk.end([holder])
    assert starts(desk, gpu_part)


def test_two_licences_of_which_one_is_free(desk):
    holder = running(desk, "-t60 -L matlab:2")
    job = waiting(desk, "-t60 -L matlab:2")
    answer = Answer(desk, job).names(
        "licence", "matlab", r"\b2\b", r"\b1\b", r"\b3\b", licence="matlab", jobs=[holder]
    )
    assert re.search(rf"\b{holder}\b", answer.line)
    desk.end([holder])
    assert starts(desk, job)


def test_an_array_at_its_throttle(desk):
    task = waiting(desk, "-t60 -a 1-5%2", suffix="_3")
    Answer(desk, task).names("array_throttle", "2 of 2")
    desk.end([task.replace("_3", "_1")])
    assert starts(desk, task)


def test_a_job_that_was_preempted_and_requeued(desk):
    job = desk.submit("-t60 -w c2 -c8 --requeue", "ana")
    assert starts(desk, job)
    desk.wait_for_script(job)
    owners = desk.submit("-t60 -p condo -c8", "ben")
    desk.schedule()
    assert starts(desk, owners) and desk.jobs[job].state == "PENDING"
    Answer(desk, job).names("preempted", "preempted")


def test_the_tasks_of_an_array_that_runs_one_at_a_time(desk):
    second = waiting(desk, "-t60 -a 1-200%1", suffix="_2")
    last = second.replace("_2", "_200")
    for task, hours in ((second, 1), (last, 199)):
        answer = Answer(desk, task).names("array_throttle", "1 of 1")
        assert "next in line" not in answer.text
        began = desk.cluster.job(int(desk.jobs[second.replace("_2", "_1")].id)).start
        assert answer.obstacle["start"] == pytest.approx(began + hours * HOUR, abs=60)


def test_a_lead_turns_because_the_leaders_running_task_is_charged(desk):
    running(desk, "-t600 -w c2 -c8")
    task = waiting(desk, "-t60 -c8 -a 1-200", "cleo", suffix="_2")
    job = waiting(desk, "-t60 -c8", "dan")
    began = desk.cluster.job(int(desk.jobs[task.replace("_2", "_1")].id)).start
    desk.cluster.wait_cycle()
    answer = json.loads(desk.cluster.fairway("why", "--json", job, task, user="dan").stdout)
    assert answer["leader"] == answer["other"]["id"]
    assert answer["taken"] + answer["turns_after_seconds"] == pytest.approx(
        began + CATCHING_UP, abs=120
    )


def test_the_first_job_of_a_partition_is_first_whatever_waits_elsewhere(desk):
    running(desk, "-t60 -N2 --exclusive")
    running(desk, "-t60 -p gpu --gres=gpu:2")
    elsewhere = desk.submit("-t60", "ana")
    first = desk.submit("-t60 -p gpu --gres=gpu:2 --nice=1000", "ana")
    second = waiting(desk, "-t60 -p gpu --gres=gpu:2 --nice=2000")
    for job, ahead in ((elsewhere, 0), (first, 0), (second, 1)):
        answer = Answer(desk, job).names("resources")
        assert answer.job["position_among_rivals"] == answer.job["jobs_ahead"] + 1 == ahead + 1
        assert f"osition {ahead + 2}" not in answer.text
