# SPDX-License-Identifier: GPL-2.0-or-later
"""What every association and QOS owes, from the jobs' times and what the administrator did.

It knows nothing of the plugin's files or figures. An event that is only known to lie between two
seconds makes the answer a range, so each question is asked for the least and for the most.
"""

import math
from dataclasses import dataclass, field
from typing import Optional


@dataclass(frozen=True)
class Moment:
    earliest: int
    latest: int


class Setting:
    """A value that changes over time."""

    def __init__(self, value: float) -> None:
        self.changes = [(Moment(0, 0), value)]

    def set(self, moment: Moment, value: float) -> None:
        self.changes.append((moment, value))

    def during(self, second: int) -> list[float]:
        values: list[float] = []
        for moment, value in self.changes:
            if moment.latest <= second:
                values = [value]
            elif moment.earliest <= second:
                values.append(value)
        return values


@dataclass(eq=False)
class Holder:
    """An account, one association of a user, or a QOS."""

    name: str
    parent: Optional["Holder"] = None
    is_user: bool = False
    deleted: bool = False
    reset: Moment = Moment(0, 0)
    #: For a QOS.
    usage_factor: Setting = field(default_factory=lambda: Setting(1))
    decays: bool = True

    def is_within(self, other: "Holder") -> bool:
        return self is other or (self.parent is not None and self.parent.is_within(other))

    @property
    def key(self) -> tuple[str, str]:
        return (self.parent.name, self.name) if self.parent and self.is_user else (self.name, "")


@dataclass
class Run:
    user: Holder
    #: The job's own, and its partition's if it has one.
    qos: list[Holder]
    cpus: int
    billing: float
    start: int
    #: None while it runs.
    end: Optional[Moment] = None
    #: From each end that a crash may have undone to the restart. The job did not really run then,
    #: so that time may be free, or be charged after the restart, under the terms of then.
    undone: list[Moment] = field(default_factory=list)
    partition: str = ""
    #: The part of it that has been given back.
    refunded: float = 0

    def charged_at(self, second: int, most: bool) -> list[int]:
        """The seconds under whose terms one of its seconds may have been charged."""
        late = [span for span in self.undone if span.earliest <= second < span.latest]
        if late and not most:
            return []
        return [second, *(at for span in late for at in range(second, span.latest + 1))]


@dataclass(frozen=True)
class Recount:
    """It prices all earlier running time by the settings of its moment."""

    moment: Moment
    #: By partition, the billing for a CPU.
    weights: dict[str, float]


class Book:
    def __init__(self, half_life: float) -> None:
        #: Seconds; infinite for no decay.
        self.half_life = Setting(half_life)
        self.runs: list[Run] = []
        #: Those that have not been undone.
        self.recounts: list[Recount] = []

    def _terms_of(self, second: int) -> int:
        """The second whose settings hold for this one."""
        return max(second, self.recounts[-1].moment.earliest) if self.recounts else second

    def _billings(self, run: Run, second: int) -> list[float]:
        if not self.recounts:
            return [run.billing]
        moment, weights = self.recounts[-1].moment, self.recounts[-1].weights
        recounted = [run.cpus * weights[run.partition]] * (second < moment.latest)
        return recounted + [run.billing] * (second >= moment.earliest)

    def owed(
        self, holder: Holder, now: int, most: bool, partition: Optional[str] = None
    ) -> tuple[float, float]:
        """Billing-seconds and CPU-seconds, in one partition or all."""
        pick = max if most else min
        weights = self._weights(now, most) if holder.decays else {}
        billed = cpu = 0.0
        for run in self.runs:
            if holder not in run.qos and not run.user.is_within(holder):
                continue
            if partition not in (None, run.partition):
                continue
            reset = (holder if holder in run.qos else run.user).reset
            end = run.end or Moment(now, now)
            since = reset.earliest if most else reset.latest
            for second in range(run.start, min(now, end.latest if most else end.earliest)):
                prices = [
                    (at >= since) * factor * weights.get(at, 1)
                    for at in run.charged_at(second, most)
                    for factor in run.qos[0].usage_factor.during(self._terms_of(at))
                ]
                counted = pick(prices, default=0) * (1 - run.refunded)
                billed += pick(self._billings(run, second)) * counted
                cpu += run.cpus * counted
        return billed, cpu

    def least_kept(self, since: int, now: int) -> float:
        """The part of older usage that decay must have left."""
        return math.pow(0.5, sum(1 / min(self.half_life.during(at)) for at in range(since, now)))

    def _weights(self, now: int, most: bool) -> dict[int, float]:
        """What a second of running time still counts for."""
        weights = {}
        kept = 1.0
        for second in reversed(range(min((run.start for run in self.runs), default=now), now)):
            half_lives = self.half_life.during(self._terms_of(second))
            rate = math.log(2) / (max if most else min)(half_lives)
            weights[second] = kept * (-math.expm1(-rate) / rate if rate else 1)
            kept *= math.exp(-rate)
        return weights
