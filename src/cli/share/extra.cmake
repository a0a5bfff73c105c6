# SPDX-License-Identifier: GPL-2.0-or-later

# The installed program finds its client module by a relative path, so the prefix can be moved.
cmake_path(ABSOLUTE_PATH FAIRWAY_MODULE_DIR BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX}
           OUTPUT_VARIABLE modules)
cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_BINDIR BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX}
           OUTPUT_VARIABLE programs)
file(RELATIVE_PATH modules ${programs} ${modules})
target_compile_definitions(fairway_cli PRIVATE FAIRWAY_MODULES_FROM_PROGRAM="${modules}")

# Only this file depends on which Slurm the program is built for.
set_property(SOURCE slurm_library.cpp PROPERTY COMPILE_DEFINITIONS
             FAIRWAY_SLURM_VERSION="${SLURM_VERSION}" FAIRWAY_SLURM_LIBRARY="${SLURM_FULL_LIBRARY}"
             FAIRWAY_SLURM_API_VERSION=$<IF:$<BOOL:${SLURM_API_VERSION}>,${SLURM_API_VERSION},0>)

# client.cpp says why.
target_link_options(fairway_cli INTERFACE LINKER:--export-dynamic-symbol=error)

if(FAIRWAY_WITH_SLURM)
  add_dependencies(fairway_cli fairway_client)
endif()
