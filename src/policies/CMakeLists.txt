# SPDX-License-Identifier: GPL-2.0-or-later
find_library(PCRE2_LIBRARY pcre2-8 REQUIRED)
fairway_library(policies fairway_engine ${PCRE2_LIBRARY})
