# SPDX-License-Identifier: GPL-2.0-or-later
"""One line of the benchmark's table."""

from dataclasses import dataclass
from typing import Optional


@dataclass(frozen=True)
class Result:
    work: str
    measured: float
    #: None for a figure that is only reported.
    target: Optional[float]
    unit: str
    #: Whether more is better.
    at_least: bool
    #: What `measured` was worked out from.
    detail: str = ""

    @property
    def holds(self) -> bool:
        if self.target is None:
            return True
        return self.measured >= self.target if self.at_least else self.measured <= self.target

    def line(self) -> str:
        goal = ""
        if self.target is not None:
            goal = f"{'>=' if self.at_least else '<='} {_figure(self.target)}"
        verdict = "" if self.target is None else "holds" if self.holds else "SHORT"
        measured = f"{_figure(self.measured)} {self.unit}"
        return f"{self.work:<66} {measured:>16} {goal:>12} {verdict:<5}  {self.detail}".rstrip()


def times_less(work: str, stock: float, ours: float, target: Optional[float], unit: str) -> Result:
    detail = f"stock {_figure(stock)} {unit}, Fairway {_figure(ours)} {unit}"
    return Result(work, stock / ours, target, "x", True, detail)


def times_as_much(
    work: str, value: float, base: float, target: Optional[float], unit: str
) -> Result:
    detail = f"{_figure(value)} against {_figure(base)} {unit}"
    return Result(work, value / base, target, "x", False, detail)


def _figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
