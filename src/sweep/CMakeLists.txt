# SPDX-License-Identifier: GPL-2.0-or-later
fairway_library(sweep fairway_sources fairway_simulator Threads::Threads)
