# SPDX-License-Identifier: GPL-2.0-or-later
# Headers only, so that the plugin and the client each link to Slurm in their own way.
set(headers ${PROJECT_BINARY_DIR}/include/compat)
file(MAKE_DIRECTORY ${headers}/slurm)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${headers}/slurm/compat SYMBOLIC)

add_library(fairway_compat INTERFACE)
target_include_directories(fairway_compat INTERFACE ${headers})
target_link_libraries(fairway_compat INTERFACE Slurm::headers)
