# SPDX-License-Identifier: GPL-2.0-or-later
fairway_library(analysis fairway_report fairway_simulator fairway_state fairway_waits)
