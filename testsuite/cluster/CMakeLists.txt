# SPDX-License-Identifier: GPL-2.0-or-later
# The tests run the static program too. Some distributions package the C library's archive apart.
find_library(STATIC_C_LIBRARY libc.a)
if(STATIC_C_LIBRARY AND NOT FAIRWAY_SANITIZE)
  add_custom_target(cluster_programs ALL DEPENDS static)
endif()
