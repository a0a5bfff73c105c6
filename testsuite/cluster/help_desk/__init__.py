# SPDX-License-Identifier: GPL-2.0-or-later
"""Tries what `why` says on a real slurmctld.

desk.py          a cluster on which jobs start and end only when a test says so
random_sites.py  seeded sites, with their jobs and mishaps
removals.py      how each kind of obstacle is removed
following.py     takes a job from one obstacle to the next, until it starts
"""
