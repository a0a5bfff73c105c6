# SPDX-License-Identifier: GPL-2.0-or-later
# The tests run the static program too. Some distributions package the archives for it apart.
include(CheckCXXSourceCompiles)
set(CMAKE_REQUIRED_LIBRARIES -static -lz -lpcre2-8)
check_cxx_source_compiles("int main() {}" FAIRWAY_CAN_LINK_STATICALLY)
if(FAIRWAY_CAN_LINK_STATICALLY AND NOT FAIRWAY_SANITIZE)
  add_custom_target(cluster_programs ALL DEPENDS static)
endif()
