# SPDX-License-Identifier: GPL-2.0-or-later

# Destinations for install():
#
#   FAIRWAY_PLUGIN_DIR        priority_fairway.so
#   FAIRWAY_MULTIFACTOR_DIR   the same plugin as priority_multifactor.so
#   FAIRWAY_MODULE_DIR        modules that the program loads
include(GNUInstallDirs)

set(FAIRWAY_INSTALL_PLUGIN_DIR "" CACHE PATH
    "Where the plugin is installed (default: with Slurm's own, unless the prefix is a private one)")

set(FAIRWAY_MODULE_DIR ${CMAKE_INSTALL_LIBDIR}/fairway)
set(FAIRWAY_MULTIFACTOR_DIR ${FAIRWAY_MODULE_DIR}/multifactor)

# The plugin's folder depends on the prefix, which `cmake --install --prefix` may still change, so
# the install script works it out. The leading slash marks the destination as absolute.
set(FAIRWAY_PLUGIN_DIR [[/${plugin_dir_below_root}]])
if(FAIRWAY_WITH_SLURM)
  configure_file(cmake/PluginDir.cmake.in PluginDir.cmake @ONLY)
  install(SCRIPT ${PROJECT_BINARY_DIR}/PluginDir.cmake)
endif()

# libslurmfull is outside the loader's search path, so an installed module has to keep its folder.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
