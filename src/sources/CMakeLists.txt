# SPDX-License-Identifier: GPL-2.0-or-later
fairway_library(sources fairway_formats fairway_engine)
