# SPDX-License-Identifier: GPL-2.0-or-later
"""Seeded histories of jobs, edits, settings, refunds and crashes on slurmctld, beside a book.

After each start the usage is read once. It must be what the book says, and no less than what decay
has left of sshare's last figures. Two of the partitions are pools, except in every fourth history.
"""

import dataclasses
import json
import math
import os
import random
import re
import time

import pytest

from harness import FAIRWAY, STOCK, Account, Nodes, Tree, User, state, wait_until
from plugin.books import next_checkpoint, wait_noticed, wait_saved
from plugin.model_book import Book, Holder, Moment, Recount, Run
from plugin.refund_site import is_recorded

SEEDS = range(int(os.environ.get("FAIRWAY_MODEL_SEEDS", 4)))
STARTS = 6
ACCOUNTS = {"north": "root", "south": "root", "lab": "north", "shop": "south"}
NAMES = [f"user{index}" for index in range(40)]
ACTIVE = ("RUNNING", "SUSPENDED")
#: Each is one partition of the same name.
POOLS = ("governed", "billed")


def now():
    # time(), which Slurm uses, lags the clock by a tick.
    return int(time.time() - 0.01)


def by_now():
    return int(time.time())


def partitions(weight):
    return [
        "plain Nodes=ALL Default=YES", "governed Nodes=ALL QOS=ofpartition",
        f"billed Nodes=ALL TRESBillingWeights=CPU={weight}",
    ]


class History:
    """Does each thing to the cluster, and writes it in the book."""

    def __init__(self, make_cluster, seed, is_tidy=False):
        self.rng = random.Random(seed)
        #: No crash makes slurmctld forget a job, which would spoil the records for a recount.
        self.is_tidy = is_tidy
        self.pools = POOLS if seed % 4 != 3 else ()
        #: By the change's number: the run, and the part that it gave back.
        self.refunds = {}
        self.recounts = []
        self.limits = seed % 2 == 0
        self.weight = 2
        self.accounts = {"root": Holder("root")}
        for name, parent in ACCOUNTS.items():
            self.accounts[name] = Holder(name, self.accounts[parent])
        self.unused_names = iter(NAMES)
        self.users = [
            Holder(next(self.unused_names), self.accounts[name], is_user=True)
            for name in [*ACCOUNTS, "lab", "shop"]
        ]
        self.qos = {name: Holder(name) for name in ("normal", "dear", "ofpartition")}
        self.qos["budget"] = Holder("budget", decays=False)
        self.book = Book(math.inf)
        #: By job id: the run, and when it was last seen running.
        self.runs = {}
        self.seen_running = {}
        self.last_job = 0
        self.batch_jobs = set()
        self.last_launch = 0
        self.last_edit = self.jobs_saved = 0
        self.cluster = make_cluster(
            tree=Tree(
                [Account(name, parent) for name, parent in ACCOUNTS.items()],
                [User(user.name, user.parent.name) for user in self.users],
                qos={"dear": "", "ofpartition": "", "budget": "Flags=NoDecay"},
            ),
            logins=NAMES, nodes=[Nodes(cpus=8000, memory=4000000)],
            partitions=partitions(self.weight),
            settings={
                "AccountingStorageEnforce": "limits,qos" if self.limits else "qos",
                "PriorityParameters": ",".join([
                    f"calc_period={1 if seed % 4 < 2 else 600}",
                    *(f"pool={name}:{name}" for name in self.pools),
                ]),
                "AccountingStorageTRES": ",".join(f"license/pool_{name}" for name in POOLS),
            },
        )

    def living(self):
        return [user for user in self.users if not user.deleted]

    def running(self):
        return [job for job, run in self.runs.items() if run.end is None]

    # Jobs

    def start_job(self):
        user = self.rng.choice(self.living())
        cpus = self.rng.randrange(60, 240)
        qos = self.rng.choice(["normal", "dear", "dear", "budget"])
        partition = self.rng.choice(["plain", "governed", "billed"])
        options = f"-c{cpus} -t60 -A{user.parent.name} -q{qos} -p{partition}"
        self.cluster.hail_nodes()
        if self.rng.random() < 0.4:
            job = self.cluster.submit(options, user=user.name)
            self.batch_jobs.add(job)
            self.cluster.wait_state(job, "RUNNING")
            self.last_launch = time.time()
            # A change after that moment makes sure of another save.
            self.cluster.scontrol(f"update JobId={job} Comment=launched")
        else:
            job = self.cluster.allocate(options, user=user.name)
        self.last_job = job
        self.seen_running[job] = start = self.cluster.wait_state(job, "RUNNING").start
        self.runs[job] = Run(
            user, [self.qos[qos], *[self.qos["ofpartition"]] * (partition == "governed")],
            cpus, cpus * (self.weight if partition == "billed" else 1), start, partition=partition,
        )
        self.book.runs.append(self.runs[job])

    def end_job(self):
        if not self.running():
            return
        job = self.rng.choice(self.running())
        self.read_jobs()
        if job in self.batch_jobs and self.rng.random() < 0.7:
            if not self.limits and self.runs[job].end is None:
                # Slurm then announces no end, and wipes the run: see "Limits" in doc/state.md.
                wait_noticed(self.cluster, job, self.runs[job].start)
            self.cluster.run("scontrol", "requeuehold", job, check=False)
        else:
            self.cluster.run("scancel", job, check=False)
        wait_until(lambda: self.read_jobs() or self.runs[job].end, f"job {job} to end")

    def pass_time(self):
        second = by_now()
        wait_until(lambda: now() > second, "the next second")

    def read_jobs(self, crash=None):
        """slurmctld's record says when a run ended. A crash can undo an end, or forget a run."""
        asked = now()
        records = self.cluster.jobs()
        for job, run in self.runs.items():
            record = records.get(job)
            if crash and run.end and not self.was_saved(run):
                run.undone.append(Moment(run.end.earliest, by_now()))
            is_same_run = record is not None and record.start == run.start
            if is_same_run and record.state in ACTIVE:
                run.end = None
                self.seen_running[job] = asked
            elif is_same_run and record.state != "PENDING" and record.end <= by_now():
                run.end = Moment(record.end, record.end)
            elif crash and record and record.submit >= crash.latest and not self.was_saved(run):
                # It may have come back to life, and been requeued again.
                run.end = Moment(min(crash.earliest, (run.end or crash).earliest), by_now())
            elif crash and (run.end is None or run.end.latest >= crash.latest - 2):
                # It is paid up to the last cycle at least, and what was shown is checked apart.
                end = run.end or crash
                run.end = Moment(min(crash.earliest, end.earliest), end.latest)
            elif run.end is None:
                run.end = Moment(self.seen_running[job], by_now() + (not self.limits))
            if not is_same_run and record and record.state in ACTIVE:
                self.start_afresh(job, record.start)

    def note_save(self):
        self.jobs_saved = state.saved_at(self.cluster.state_dir / "job_state") - 1

    def was_saved(self, run):
        """Whether slurmctld had saved its end when that was last noted."""
        return run.end is not None and run.end.latest < self.jobs_saved

    def start_afresh(self, job, start):
        """slurmctld has started it again after a crash, and has billed it as it saw fit."""
        record = self.cluster.scontrol(f"show job {job}")
        billing = re.findall(r"\s(?:Alloc)?TRES=\S*?billing=(\d+)", record) or [0]
        run = dataclasses.replace(self.runs[job], start=start, end=None, undone=[], refunded=0)
        run.billing = int(billing[0])
        self.runs[job], self.seen_running[job] = run, start
        self.book.runs.append(run)

    # Accounts and QOS

    def edit(self, words, has_arrived):
        """Returns the time in which an edit takes effect, which is from the last cycle on."""
        last_cycle = self.cluster.last_cycle()
        self.cluster.sacctmgr(words)
        if self.cluster.controller.running:
            wait_until(has_arrived, f"slurmctld to hear of: {words}")
        self.last_edit = time.time()
        return Moment(last_cycle, by_now())

    def add_user(self, name=None, unlike=()):
        account = self.accounts[self.rng.choice([each for each in ACCOUNTS if each not in unlike])]
        user = Holder(name or next(self.unused_names), account, is_user=True)
        self.users.append(user)
        self.edit(
            f"add user {user.name} account={account.name}",
            lambda: user.key in self.cluster.association_usage(),
        )

    def delete_user(self):
        """Returns one who had run something, unless slurmdbd still counts a job as running."""
        # A crash brings a job back to life if slurmctld has not saved its end yet.
        self.note_save()
        busy = [run.user for run in self.book.runs if not self.was_saved(run)]
        idle = [run.user for run in self.book.runs if not run.user.deleted and run.user not in busy]
        if not idle or len(self.living()) < 3:
            return None
        user = self.rng.choice(idle)
        self.cluster.run("sacctmgr", "-i", "delete", "user", user.name, check=False)
        if self.cluster.sacctmgr(f"-nP show assoc user={user.name}"):
            return None
        user.deleted = True
        if self.cluster.controller.running:
            wait_until(lambda: user.key not in self.cluster.association_usage(), "the deletion")
        self.last_edit = time.time()
        return user

    def replace_user(self):
        self.add_user()
        self.delete_user()

    def move_user(self):
        if user := self.delete_user():
            earlier = [each.parent.name for each in self.users if each.name == user.name]
            if len(earlier) < len(ACCOUNTS):
                self.add_user(user.name, unlike=earlier)

    def move_account(self):
        account = self.accounts[self.rng.choice(["lab", "shop"])]
        account.parent = self.accounts["south" if account.parent.name == "north" else "north"]
        self.edit(
            f"modify account {account.name} set parent={account.parent.name}",
            lambda: f"ParentAccount={account.parent.name}("
            in self.cluster.association_usage()[account.key].text,
        )

    def reset(self):
        """Slurm announces no reset, so it is safe only once the plugin has seen it."""
        wait_until(lambda: time.time() > self.last_edit + 1, "earlier edits to be saved")
        usage = self.read_usage()
        choices = [each for each in usage if usage[each].raw > 0 and each.name != "root"]
        if not choices:
            return
        holder = self.rng.choice(choices)
        whose = f"{'account' if holder.parent else 'qos'} {holder.name}"
        if holder.is_user:
            whose = f"user {holder.name} where account={holder.parent.name}"
        print(" ", whose)
        resets = self.cluster.log().count("Resetting usage for")
        with next_checkpoint(self.cluster):
            moment = self.edit(
                f"modify {whose} set RawUsage=0",
                lambda: self.cluster.log().count("Resetting usage for") > resets,
            )
        for each in [holder, *(user for user in self.users if user.is_within(holder))]:
            each.reset = moment

    def change_usage_factor(self, down=None):
        setting = self.qos["dear"].usage_factor
        factor = self.rng.choice([each for each in (0.5, 2, 5) if each != setting.changes[-1][1]])
        updates, before = self.count_updates(), now()
        words = f"modify qos dear set UsageFactor={factor}"
        moment = self.edit(words, lambda: self.count_updates() > updates)
        # It counts from the plugin's last look before it.
        setting.set(down or Moment(max(moment.earliest, before - 2), moment.latest), factor)

    def count_updates(self):
        """slurmctld shows no UsageFactor, but counts the messages that it has dealt with."""
        text = self.cluster.run("sdiag").stdout if self.cluster.controller.running else ""
        return sum(map(int, re.findall(r"ACCOUNTING_UPDATE_MSG.*?count:(\d+)", text)))

    # Refunds and recounts

    def change(self, *words):
        """Returns the change's number. No crash can undo it."""
        return json.loads(self.cluster.fairway(*words, "--reason=model", "--json").stdout)["id"]

    def has_known_price(self, run):
        """A refund takes a recount to have gone by today's weights, and says so."""
        recounts = self.book.recounts
        return (
            run.partition != "billed" or not recounts or run.start > recounts[-1].moment.latest
            or recounts[-1].weights["billed"] == self.weight
        )

    def refund(self):
        self.read_jobs()
        self.note_save()
        choices = [
            job for job, run in self.runs.items()
            if self.was_saved(run) and not run.undone and run.refunded < 1
            and run.end.earliest > run.start and self.has_known_price(run)
            and is_recorded(self.cluster, job, run.start)
        ]
        if not choices:
            return
        job = self.rng.choice(choices)
        run = self.runs[job]
        level = self.rng.choice([each for each in (0.25, 0.5, 1) if each > run.refunded])
        print(" ", job, level)
        words = ("refund", f"{job}@{run.start}", f"--percent={100 * level}")
        self.refunds[self.change(*words)] = run, level - run.refunded
        run.refunded = level
        assert self.change(*words) is None

    def undo_refund(self):
        choices = [number for number, (run, _) in self.refunds.items() if self.has_known_price(run)]
        if choices:
            number = self.rng.choice(choices)
            run, part = self.refunds.pop(number)
            self.change("refund", f"--undo={number}")
            run.refunded -= part

    def recount(self):
        wait_until(lambda: now() > self.last_edit, "the last edit to be past")
        before = now()
        self.recounts.append(self.change("recount", "--apply"))
        weights = {"plain": 1, "governed": 1, "billed": self.weight}
        self.book.recounts.append(Recount(Moment(before, by_now()), weights))

    def undo_recount(self):
        result = self.cluster.fairway("refund", f"--undo={self.recounts[-1]}", check=False)
        if result.returncode == 0:
            self.recounts.pop()
            self.book.recounts.pop()
        else:
            assert len(self.recounts) > 1 and "recount before is not known" in result.stderr

    # Settings and starts

    def swap(self):
        """Without jobs or decay, stock leaves every figure as it is."""
        while self.running():
            self.end_job()
        self.cluster.restart({"PriorityDecayHalfLife": 0})
        before = self.read_usage()
        for plugin in (STOCK, FAIRWAY):
            self.cluster.swap_plugin(plugin)
            for holder, found in self.read_usage().items():
                assert found.raw == pytest.approx(before[holder].raw, abs=0.011), holder.name
                assert found.tres_minutes == pytest.approx(before[holder].tres_minutes, abs=1)

    def write_settings(self):
        minutes = self.rng.choice([0, 1, 2])
        self.weight = self.rng.choice([0, 2, 3])
        self.cluster.configure(
            {"PriorityDecayHalfLife": minutes}, partitions=partitions(self.weight)
        )
        return 60 * minutes or math.inf

    def reconfigure(self):
        before = self.cluster.last_cycle()
        half_life = self.write_settings()
        with next_checkpoint(self.cluster):
            self.cluster.reconfigure()
        self.book.half_life.set(Moment(before, by_now()), half_life)
        self.last_edit = time.time()

    def start_again(self):
        cluster = self.cluster
        self.read_jobs()
        crashes = self.rng.random() < 0.8
        # If slurmctld forgot a batch job's start, it would launch it twice and drain the node.
        wait_until(lambda: state.saved_at(cluster.state_dir / "job_state") > self.last_launch,
                   "the start of a batch job to be saved")
        if self.is_tidy:
            wait_saved(cluster)
        shown_at = cluster.last_cycle()
        shown = cluster.shares()
        cluster.kill_controller() if crashes else cluster.stop_controller()
        down = Moment(cluster.last_cycle(), by_now())

        self.note_save()
        if self.rng.random() < 0.3:
            self.change_usage_factor(down)
        if self.rng.random() < 0.3:
            self.book.half_life.set(down, self.write_settings())
        if self.rng.random() < 0.3:
            self.delete_user()
        forgets_jobs = crashes and self.rng.random() < 0.25 and not self.is_tidy
        print("  crash:", crashes, "-c:", forgets_jobs, down)
        # slurmd refuses to start a job id again.
        cluster.configure({"FirstJobId": self.last_job + 1})
        cluster.start_controller(*["-c"] * forgets_jobs)
        self.last_edit = time.time()

        earliest = cluster.last_cycle()
        usage, shares = self.read_usage(), cluster.shares()
        self.read_jobs(down)
        self.check(usage, range(earliest, by_now() + 1))
        kept = self.book.least_kept(shown_at, by_now())
        for key in shown.keys() & shares.keys():
            # sshare cuts usage to a whole number.
            assert int(shares[key]["RawUsage"]) + 1 > kept * int(shown[key]["RawUsage"]), key

    def read_usage(self):
        associations, qos = self.cluster.association_usage(), self.cluster.qos_usage()
        usage = {each: associations[each.key] for each in [*self.accounts.values(), *self.living()]}
        return usage | {each: qos[name] for name, each in self.qos.items()}

    def check(self, usage, cycles):
        """Each figure is as of one of `cycles`."""
        wrong = []
        for run in self.book.runs:
            names = [each.name for each in (run.user, *run.qos)]
            print(" ", *names, run.billing, run.start, run.end)
        for holder, found in usage.items():
            least = [*map(min, zip(*(self.book.owed(holder, at, most=False) for at in cycles)))]
            most = [*map(max, zip(*(self.book.owed(holder, at, most=True) for at in cycles)))]
            print(f"  {holder.name}: {found.raw} in {least[0]:.2f} to {most[0]:.2f}")
            minutes = found.tres_minutes["cpu"]
            if not least[0] - 0.01 <= found.raw <= most[0] + 0.01:
                wrong.append((holder.name, found.raw, least[0], most[0]))
            if self.limits and not least[1] / 60 - 1.01 < minutes <= most[1] / 60 + 0.01:
                wrong.append((holder.name, f"{minutes} CPU minutes", least[1] / 60, most[1] / 60))
            if holder not in self.qos.values():
                wrong += self.check_pools(holder, found, cycles)
        assert not wrong, self.cluster.jobs()

    def check_pools(self, holder, found, cycles):
        """Each pool has its partition's usage, and they leave the rest to the default pool."""
        # Slurm shows whole minutes.
        shown = {name: 60 * found.tres_minutes[f"license/pool_{name}"] for name in POOLS}
        if not self.pools:
            return [(holder.name, name) for name in POOLS if shown[name] > 0]
        ranges = {name: (usage, usage + 60) for name, usage in shown.items()}
        rest = found.raw - sum(shown.values())
        ranges["plain"] = (rest - 120, rest)
        return [
            (holder.name, name, low) for name, (low, high) in ranges.items()
            if all(high + 0.01 < self.book.owed(holder, at, False, name)[0] for at in cycles)
            or all(low - 0.01 > self.book.owed(holder, at, True, name)[0] for at in cycles)
        ]


STEPS = {
    History.start_job: 5, History.end_job: 5, History.pass_time: 6, History.replace_user: 2,
    History.move_user: 1, History.move_account: 1, History.reset: 1,
    History.change_usage_factor: 1, History.reconfigure: 1, History.refund: 4,
    History.undo_refund: 1,
}


def take(history, steps):
    for step in steps:
        print(f"{time.time():.2f}", step.__name__)
        step(history)


@pytest.mark.parametrize("seed", SEEDS)
def test_usage_equals_the_book_after_each_start(make_cluster, seed):
    history = History(make_cluster, seed)
    for _ in range(STARTS):
        steps = history.rng.choices(list(STEPS), list(STEPS.values()), k=6)
        take(history, [History.start_job, History.start_job, *steps, History.start_again])
    assert history.book.owed(history.accounts["root"], now(), most=False)[0] > 1000
    history.swap()


@pytest.mark.parametrize("seed", SEEDS[:len(SEEDS) // 2])
def test_so_it_does_with_recounts(make_cluster, seed):
    history = History(make_cluster, seed, is_tidy=True)
    take(history, [*[History.start_job] * 4, History.pass_time, *[History.end_job] * 3])
    for last in (History.refund, History.recount, History.undo_refund, History.undo_recount):
        steps = history.rng.choices(list(STEPS), list(STEPS.values()), k=3)
        steps += [History.change_usage_factor, History.reconfigure, History.refund]
        steps += [History.recount] * (last == History.undo_refund)
        history.rng.shuffle(steps)
        take(history, [History.start_job, *steps, last, History.start_again])
    assert history.book.recounts and history.cluster.log().count(": refund of") > 0
