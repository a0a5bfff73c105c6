# SPDX-License-Identifier: GPL-2.0-or-later
fairway_library(state fairway_core)
