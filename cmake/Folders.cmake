# SPDX-License-Identifier: GPL-2.0-or-later

# Where things are installed.
#
#   FAIRWAY_PLUGIN_DIR        priority_fairway.so
#   FAIRWAY_MULTIFACTOR_DIR   the same plugin as priority_multifactor.so
#   FAIRWAY_MODULE_DIR        modules that the program loads
include(GNUInstallDirs)

set(FAIRWAY_MODULE_DIR ${CMAKE_INSTALL_LIBDIR}/fairway)
set(FAIRWAY_MULTIFACTOR_DIR ${FAIRWAY_MODULE_DIR}/multifactor)
set(FAIRWAY_PLUGIN_DIR ${SLURM_PLUGIN_DIR})
if(NOT FAIRWAY_PLUGIN_DIR)
  set(FAIRWAY_PLUGIN_DIR ${CMAKE_INSTALL_LIBDIR}/slurm)
endif()

# libslurmfull is outside the loader's search path, so an installed module has to keep its folder.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
