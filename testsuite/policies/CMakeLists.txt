# SPDX-License-Identifier: GPL-2.0-or-later
fairway_policy(toy 200)

# The program and the plugin again, with that policy in them. Neither is installed.
fairway_registries(toy)

add_executable(fairway-toy)
target_link_libraries(fairway-toy PRIVATE fairway_cli toy_policies toy_reports)
set_target_properties(fairway-toy PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_custom_target(toy DEPENDS fairway-toy)

if(FAIRWAY_WITH_SLURM)
  add_library(toy_plugin MODULE)
  target_link_libraries(toy_plugin PRIVATE fairway_plugin toy_policies)
  set_target_properties(toy_plugin PROPERTIES PREFIX "" OUTPUT_NAME priority_fairway
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/toy-plugin)
  add_dependencies(toy toy_plugin)
endif()
