# SPDX-License-Identifier: GPL-2.0-or-later
"""Follows jobs from submission to start, doing what `why` says and seeing what slurmctld does.

`why` is asked while the schedulers are stopped, so each answer is also a prediction of their next
pass. The code for a site is a generator that yields the method of Desk that it has to wait for,
and follow() makes that call once for all the sites.
"""

import json
import re
import shlex
from collections import Counter
from dataclasses import dataclass, field
from typing import Callable, Iterator, Optional, Sequence

from harness import CommandError
from help_desk.desk import Desk, Json, first_id
from help_desk.random_sites import Site
from help_desk.removals import remove, remove_all_that_passes, remove_reservations

Wait = Callable[[Desk], None]
Waits = Iterator[Wait]

#: Several times the longest chain of obstacles that has been seen.
_MOST_STEPS = 40
#: Right only for a job that the next pass starts. `unknown` then quotes an outdated reason.
_NO_CAUSE = ("none", "unknown")


@dataclass
class Tally:
    #: Jobs that a pass left pending, and that were followed until they started.
    pending: int = 0
    #: Jobs that started in their first pass, as `why` had said.
    at_once: int = 0
    #: Jobs called `never` that stayed pending on an idle, healthy site.
    never: int = 0
    #: By the kind of obstacle.
    removed: Counter[str] = field(default_factory=Counter)
    #: The same, for the obstacles after whose removal the job started.
    last: Counter[str] = field(default_factory=Counter)
    #: By what the command changes.
    suggested: Counter[str] = field(default_factory=Counter)
    #: A story for each job about which `why` was wrong.
    wrong: list[str] = field(default_factory=list)


def follow(
    desk: Desk, sites: Sequence[Site], pending_jobs: int, after_pass: Callable[[], None]
) -> Tally:
    """Follows one job after another at each site, until `pending_jobs` have had to wait."""
    tally = Tally()
    waits: dict[Waits, Wait] = {_serve(site, pending_jobs, tally): Desk.settle for site in sites}
    while waits:
        call = Desk.settle if Desk.settle in waits.values() else Desk.schedule
        call(desk)
        if call == Desk.schedule:
            after_pass()
        for work in [work for work in waits if waits[work] == call]:
            if awaited := next(work, None):
                waits[work] = awaited
            else:
                del waits[work]
    return tally


def _serve(site: Site, pending_jobs: int, tally: Tally) -> Waits:
    number = 0
    while tally.pending + len(tally.wrong) < pending_jobs:
        number += 1
        earlier = len(site.history)
        site.begin_case(number)
        # Most of what earlier jobs met, and the jobs themselves, stay to make a mess for the next.
        site.end([row.label for row in site.jobs("PENDING")[:-3]] + [
            row.label for row in site.jobs("RUNNING") if site.random.random() < 0.3
        ])
        yield Desk.settle
        case = Case(site, site.new_job(), tally)
        try:
            yield from case.follow()
        except (AssertionError, CommandError) as error:
            tally.wrong.append(case.story(error, earlier))
            site.end([row.label for row in site.jobs()])
            yield Desk.settle


def _identity(obstacle: Json) -> list[object]:
    """What tells an obstacle from another, without the figures."""
    names = ("kind", "job", "partition", "setting", "reservation", "resource", "nodes", "jobs")
    limit = obstacle.get("limit") or {}
    return [*map(obstacle.get, names), *map(limit.get, ("owner", "name", "tres"))]


class Case:
    """One job."""

    def __init__(self, site: Site, label: str, tally: Tally) -> None:
        self.site, self.label, self.tally = site, label, tally
        self._has_waited = False
        self.answer: Json = {}
        # The obstacle that goes last is shown to hold the job alone. For these jobs it is the one
        # that was named first.
        self._works_backwards = site.random.random() < 0.3
        # The others are first asked about when Slurm has given them a reason.
        self._is_predicted = site.random.random() < 0.5
        self._is_site_clear = False
        # The answer says that it rests on Slurm's reason, which the next pass may renew.
        self._trusts_reason = False
        self._has_odd_time_limit = False
        self._removed: Optional[Json] = None

    def follow(self) -> Waits:
        yield Desk.settle
        if self._is_predicted:
            self._ask()
        for _ in range(_MOST_STEPS):
            before = self._states()
            yield Desk.schedule
            if self._has_started():
                self._conclude()
                return
            has_moved = self._states() != before
            if has_moved or not self.answer or self._lacks_cause or self._trusts_reason:
                self._ask()
            self._has_waited = True
            if self.answer["never"] and not self._is_site_clear:
                yield from self._prove_never()
            if self._lacks_cause:
                assert has_moved, "no cause is given, but it did not start"
            else:
                yield from self._take_a_step()
        raise AssertionError("its obstacles have no end")

    def story(self, error: Exception, earlier: int) -> str:
        history = self.site.history
        return "\n".join([
            f"Job {self.label}: {error}", *history[:earlier][-8:], "Its own case:",
            *history[earlier:], *(" ".join(vars(row).values()) for row in self.site.jobs()),
            json.dumps({key: self.answer.get(key) for key in ("obstacles", "suggestions")}),
        ])

    @property
    def _first(self) -> Json:
        """What the first line names: after a dependency, the cause at the end of the chain."""
        obstacles: list[Json] = self.answer["obstacles"]
        first, *rest = obstacles
        is_anothers = rest and first_id(rest[0]["job"]) != first_id(first["job"])
        return rest[0] if first["kind"] == "dependency" and is_anothers else first

    @property
    def _lacks_cause(self) -> bool:
        """An unknown obstacle that names jobs says that it may be those that hold it."""
        return self._first["kind"] in _NO_CAUSE and not self._first["jobs"]

    def _ask(self) -> None:
        assert self.label in self.site.desk.jobs, "it has ended"
        whole = self.site.desk.why(self.label, self.site.desk.jobs[self.label].user)
        self.answer = whole["job"]
        self._trusts_reason = any("that limit is new" in line for line in whole["details"])
        self.site.history.append(f"  why (never={self.answer['never']}): {whole['verdict']}")

    def _states(self) -> dict[str, str]:
        return {row.label: row.state for row in self.site.jobs()}

    def _has_started(self) -> bool:
        assert self.label in self.site.desk.jobs, "Slurm ended it"
        return self.site.desk.jobs[self.label].state == "RUNNING"

    def _conclude(self) -> None:
        if not self.answer:
            return
        assert not self.answer["never"], "it was called never, but started"
        # Backfill may find it a gap before the jobs that are ahead.
        kind = self.answer["obstacles"][0]["kind"]
        assert kind in (*_NO_CAUSE, "priority"), "it started in spite of its obstacle"
        self.tally.pending += self._has_waited
        self.tally.at_once += not self._has_waited
        if self._removed:
            self.tally.last[self._removed["kind"]] += 1
        if self._has_odd_time_limit:
            self.site.end([
                row.label for row in self.site.jobs() if first_id(row.label) == first_id(self.label)
            ])

    def _prove_never(self) -> Waits:
        remove_all_that_passes(self.site, self.label)
        yield Desk.settle
        remove_reservations(self.site)
        yield Desk.settle
        yield Desk.schedule
        assert not self._has_started(), "it was called never, but started on a clear site"
        self._ask()
        assert self.answer["never"], "it was called never, and on a clear site is not"
        self._is_site_clear = True
        self.tally.never += 1

    def _take_a_step(self) -> Waits:
        old = self.answer
        offers = [each for each in old["suggestions"] if each["command"]]
        if offers and self.site.random.random() < 0.5:
            obstacle = self._first
            self._apply(self.site.random.choice(offers))
        else:
            obstacle = self._next_to_remove()
            remove(self.site, obstacle)
            self.tally.removed[obstacle["kind"]] += 1
        self._removed = obstacle
        yield Desk.settle
        self._ask()
        left = [_identity(each) for each in self.answer["obstacles"]]
        assert _identity(obstacle) not in left, "the obstacle is named again"
        assert old["never"] or not self.answer["never"], "it is never now, and was not before"

    def _next_to_remove(self) -> Json:
        first = self._first
        beside: list[Json] = [
            each for each in self.answer["obstacles"]
            if each["job"] == first["job"] and each["partition"] in (first["partition"], None)
            and each["kind"] not in _NO_CAUSE
        ]
        return beside[-1] if self._works_backwards and beside else first

    def _apply(self, suggestion: Json) -> None:
        """As the owner of the job that it changes."""
        command = suggestion["command"]
        job = re.findall(r"\d+", " ".join(command[2:]))[0]
        owner = next(row.user for row in self.site.jobs() if job in (row.id, first_id(row.label)))
        self.site.history.append(f"{shlex.join(command)} as {owner}, as suggested")
        assert not self.site.desk.run(*command, user=owner).stderr
        changes = [word.split("=")[0] for word in command[3:]] or [command[1]]
        self._has_odd_time_limit |= "TimeLimit" in changes
        self.tally.suggested[" ".join(changes)] += 1
