# SPDX-License-Identifier: GPL-2.0-or-later
# The target `static` links the program's own objects into static/fairway, which needs no library.
add_library(fairway_without_loader OBJECT EXCLUDE_FROM_ALL without_loader.cpp)
target_link_libraries(fairway_without_loader PRIVATE fairway_sources)

add_executable(static EXCLUDE_FROM_ALL)
set_target_properties(static PROPERTIES OUTPUT_NAME fairway FAIRWAY_STATIC ON
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/static)
target_link_libraries(
  static PRIVATE fairway_without_loader fairway_cli fairway_policies fairway_reports)
target_link_options(static PRIVATE -static $<$<CONFIG:Release>:-s>)
