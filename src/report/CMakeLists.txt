# SPDX-License-Identifier: GPL-2.0-or-later
fairway_library(report fairway_engine fairway_config)
