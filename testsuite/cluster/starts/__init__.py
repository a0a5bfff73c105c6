# SPDX-License-Identifier: GPL-2.0-or-later
"""Tries the plan of `when` on a real slurmctld.

sites.py    seeded sites and their queues
playing.py  takes a snapshot, and lets the controller run until every job has started
real_clock.py  the same on the real clock, run by hand
scoring.py  planned starts against real ones
"""
