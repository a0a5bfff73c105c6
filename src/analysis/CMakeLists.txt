# SPDX-License-Identifier: GPL-2.0-or-later
fairway_library(analysis fairway_core fairway_policy fairway_config fmt::fmt-header-only)
