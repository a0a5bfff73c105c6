# SPDX-License-Identifier: GPL-2.0-or-later
fairway_library(engine fairway_rules)
