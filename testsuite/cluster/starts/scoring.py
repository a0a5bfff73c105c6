# SPDX-License-Identifier: GPL-2.0-or-later
"""Planned starts against real ones."""

import json
from typing import Mapping, Optional

from starts.sites import INTERVAL

#: By label.
Starts = Mapping[str, Optional[int]]


def planned_starts(report: str) -> Starts:
    """From what `when --json` printed for single jobs and tasks."""
    return {job["label"]: job["start"]["planned"] for job in json.loads(report)["jobs"]}


def misses(planned: Starts, real: Starts, tolerance: int = 2 * INTERVAL) -> list[str]:
    """The labels. To plan no start is right only for a job that had none."""
    return [
        label for label, start in real.items()
        if abs((planned[label] or 0) - (start or 0)) > tolerance
    ]
