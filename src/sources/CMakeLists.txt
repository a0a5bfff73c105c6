# SPDX-License-Identifier: GPL-2.0-or-later
fairway_library(sources fairway_formats fairway_engine Threads::Threads ${CMAKE_DL_LIBS})

# The installed program finds its client module by a relative path, so the prefix can be moved.
cmake_path(ABSOLUTE_PATH FAIRWAY_MODULE_DIR BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX}
           OUTPUT_VARIABLE modules)
cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_BINDIR BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX}
           OUTPUT_VARIABLE programs)
file(RELATIVE_PATH modules ${programs} ${modules})

# Only this file depends on which Slurm the program is built for.
set_property(SOURCE module.cpp PROPERTY COMPILE_DEFINITIONS
             FAIRWAY_MODULES_FROM_PROGRAM="${modules}"
             FAIRWAY_SLURM_VERSION="${SLURM_VERSION}" FAIRWAY_SLURM_LIBRARY="${SLURM_FULL_LIBRARY}"
             FAIRWAY_SLURM_API_VERSION=$<IF:$<BOOL:${SLURM_API_VERSION}>,${SLURM_API_VERSION},0>)

# The static program replaces these two, so each must be an object of its own.
set_property(SOURCE module.cpp host_names.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)

# module.cpp says why.
target_link_options(fairway_sources INTERFACE LINKER:--export-dynamic-symbol=error)
