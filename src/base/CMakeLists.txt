# SPDX-License-Identifier: GPL-2.0-or-later
fairway_library(base $<IF:$<BOOL:${FAIRWAY_PRECOMPILE}>,fmt::fmt,fmt::fmt-header-only>)
