# SPDX-License-Identifier: GPL-2.0-or-later
fairway_library(policy fairway_core fmt::fmt-header-only)
