# SPDX-License-Identifier: GPL-2.0-or-later
"""Fairway against stock, in one run. scripts/bench starts it; doc/speed.md has the method."""
