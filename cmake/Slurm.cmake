# SPDX-License-Identifier: GPL-2.0-or-later

# Finds the installed Slurm and the internal headers of the same version.
#
#   Slurm::headers     the source tree and its generated headers, as system includes
#   Slurm::full        libslurmfull, which Slurm's own commands use; includes Slurm::headers
#   SLURM_VERSION      of the headers, such as 22.05.8
#   SLURM_RELEASE      its first two parts, such as 22.05
#   SLURM_API_VERSION  what slurm_api_version() returns in that release
#   SLURM_PLUGIN_DIR   Slurm's default PluginDir
#   SLURM_FULL_LIBRARY, SLURM_LIBRARY   paths of libslurmfull and, if installed, libslurm

set(SLURM_SOURCE_DIR "" CACHE PATH "Slurm's source tree (default: the one from scripts/setup)")
set(SLURM_BUILD_DIR "" CACHE PATH "Where Slurm's configure was run, if not in its source tree")
set(SLURM_PREFIX "" CACHE PATH "Where Slurm is installed, if its commands are not on PATH")
option(FAIRWAY_MATCH_INSTALLED_SLURM
       "Require the headers to match the installed Slurm; turn off to check compilation only" ON)

set(known_slurm_releases 22.05 23.02 23.11 24.05 24.11 25.05 25.11 26.05)

# Sets `version` to that of the Slurm which `library` belongs to. Packages keep the header that says
# it apart from the library, so it may be absent. The commands are no help then: a host may have
# none, and without a slurm.conf `sinfo --version` searches DNS for one and fails.
function(read_installed_version library)
  string(REGEX REPLACE "/lib(64)?(/[^/]+)?/slurm[^/]*/[^/]+$" "" prefix ${library})
  set(header ${prefix}/include/slurm/slurm_version.h)
  if(EXISTS ${header})
    file(STRINGS ${header} definition REGEX "^#define[ \t]+SLURM_VERSION_NUMBER[ \t]")
    string(REGEX MATCH "0x[0-9a-fA-F]+" number "${definition}")
  endif()
  if(number)
    math(EXPR major "${number} >> 16")
    math(EXPR minor "100 + (${number} >> 8 & 255)")
    math(EXPR micro "${number} & 255")
    string(SUBSTRING ${minor} 1 2 minor)
    set(answer ${major}.${minor}.${micro})
  else()
    try_run(ran compiled ${PROJECT_BINARY_DIR}/ask_slurm ${CMAKE_CURRENT_LIST_DIR}/ask_slurm.c
            LINK_LIBRARIES ${CMAKE_DL_LIBS} RUN_OUTPUT_VARIABLE answer ARGS ${library})
    if(NOT ran EQUAL 0)
      message(FATAL_ERROR
              "The version of the Slurm in ${prefix} is unknown: it has no ${header}, and its "
              "library does not say (${answer}). Install Slurm's development files, or name "
              "another Slurm with -DSLURM_PREFIX=DIR.")
    endif()
  endif()
  string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${answer}")
  set(version ${version} PARENT_SCOPE)
endfunction()

function(find_installed_slurm)
  find_program(sinfo sinfo NO_CACHE)
  if(SLURM_PREFIX)
    # Neither another Slurm nor an earlier answer may stand in for the one that was named.
    set(places ${SLURM_PREFIX} NO_DEFAULT_PATH)
    unset(SLURM_FULL_LIBRARY CACHE)
    unset(SLURM_LIBRARY CACHE)
  elseif(sinfo)
    file(REAL_PATH ${sinfo} sinfo)
    get_filename_component(places ${sinfo}/../.. ABSOLUTE)
  endif()
  set(folders lib64 lib/${CMAKE_LIBRARY_ARCHITECTURE} lib)
  list(TRANSFORM folders APPEND /slurm OUTPUT_VARIABLE upstream_folders)
  list(TRANSFORM folders APPEND /slurm-wlm OUTPUT_VARIABLE debian_folders)
  find_library(SLURM_FULL_LIBRARY slurmfull HINTS ${places}
               PATH_SUFFIXES ${upstream_folders} ${debian_folders} slurm slurm-wlm)
  if(NOT SLURM_FULL_LIBRARY)
    return()
  endif()

  get_filename_component(plugin_dir ${SLURM_FULL_LIBRARY} DIRECTORY)
  find_library(SLURM_LIBRARY slurm HINTS ${plugin_dir}/.. NO_DEFAULT_PATH)
  set(SLURM_PLUGIN_DIR ${plugin_dir} PARENT_SCOPE)

  read_installed_version(${SLURM_FULL_LIBRARY})
  set(installed_slurm_version ${version} PARENT_SCOPE)
  # An upgrade of Slurm then makes the next build check the headers again.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${SLURM_FULL_LIBRARY})
endfunction()

function(find_slurm_source)
  if(SLURM_SOURCE_DIR)
    get_filename_component(tree ${SLURM_SOURCE_DIR} ABSOLUTE)
    set(slurm_source ${tree} PARENT_SCOPE)
    return()
  endif()
  foreach(cache IN ITEMS "$ENV{FAIRWAY_CACHE}" "$ENV{XDG_CACHE_HOME}/fairway"
                         "$ENV{HOME}/.cache/fairway" /var/cache/fairway)
    if(EXISTS ${cache}/slurm-${installed_slurm_version}/config.h)
      set(slurm_source ${cache}/slurm-${installed_slurm_version} PARENT_SCOPE)
      return()
    endif()
  endforeach()
  message(FATAL_ERROR
          "The internal headers of Slurm ${installed_slurm_version} were not found. On Debian, run "
          "scripts/setup. For a Slurm that is not Debian's, unpack the source of that version, run "
          "its ./configure, and name it with -DSLURM_SOURCE_DIR=DIR (./configure "
          "--with-slurm-source=DIR; for the scripts, SLURM_SOURCE_DIR in the environment).")
endfunction()

function(read_slurm_version)
  if(NOT EXISTS ${slurm_source}/src/slurmctld/slurmctld.h)
    message(FATAL_ERROR
            "${slurm_source} is not Slurm's source tree: it has no src/slurmctld/slurmctld.h. A "
            "development package is not enough. Name the unpacked source with "
            "-DSLURM_SOURCE_DIR=DIR, or on Debian leave that empty and run scripts/setup.")
  endif()
  set(pattern "^#define SLURM_VERSION_STRING \"(([0-9]+\\.[0-9]+)\\.[0-9]+)")
  if(EXISTS ${slurm_build}/config.h AND EXISTS ${slurm_build}/slurm/slurm_version.h)
    file(STRINGS ${slurm_build}/config.h definition REGEX ${pattern})
  endif()
  if(NOT "${definition}" MATCHES ${pattern})
    message(FATAL_ERROR
            "Slurm's config.h and slurm/slurm_version.h are not in ${slurm_build}. Run ./configure "
            "there (nothing has to be compiled), or name the folder where it was run with "
            "-DSLURM_BUILD_DIR=DIR.")
  endif()
  set(SLURM_VERSION ${CMAKE_MATCH_1} PARENT_SCOPE)
  set(SLURM_RELEASE ${CMAKE_MATCH_2} PARENT_SCOPE)
  file(STRINGS ${slurm_build}/config.h definition REGEX "^#define SLURM_API_VERSION ")
  string(REGEX MATCH "0x[0-9a-f]+" number "${definition}")
  set(SLURM_API_VERSION ${number} PARENT_SCOPE)
endfunction()

function(require_known_release version)
  string(REGEX MATCH "^[0-9]+\\.[0-9]+" release ${version})
  if(NOT release IN_LIST known_slurm_releases)
    list(JOIN known_slurm_releases ", " releases)
    message(FATAL_ERROR
            "Fairway ${PROJECT_VERSION} does not know Slurm ${release}, and the controller's "
            "internals change with each release. It knows ${releases}. Use a Fairway that lists "
            "your release, or build without the plugin: -DFAIRWAY_WITH_SLURM=OFF.")
  endif()
endfunction()

find_installed_slurm()
if(NOT installed_slurm_version AND (FAIRWAY_MATCH_INSTALLED_SLURM OR NOT SLURM_SOURCE_DIR))
  message(FATAL_ERROR
          "No installed Slurm was found (looked for libslurmfull.so). On Debian, run "
          "scripts/setup. Elsewhere, name Slurm's prefix with -DSLURM_PREFIX=DIR. To build only "
          "the program, which then asks Slurm's commands, use -DFAIRWAY_WITH_SLURM=OFF.")
endif()
if(FAIRWAY_MATCH_INSTALLED_SLURM)
  require_known_release(${installed_slurm_version})
endif()

find_slurm_source()
set(slurm_build ${slurm_source})
if(SLURM_BUILD_DIR)
  get_filename_component(slurm_build ${SLURM_BUILD_DIR} ABSOLUTE)
endif()
read_slurm_version()

require_known_release(${SLURM_VERSION})
if(FAIRWAY_MATCH_INSTALLED_SLURM AND NOT SLURM_VERSION STREQUAL installed_slurm_version)
  message(FATAL_ERROR
          "The headers in ${slurm_source} are Slurm ${SLURM_VERSION}, but the Slurm in "
          "${SLURM_PLUGIN_DIR} is ${installed_slurm_version} and would refuse the plugin. Name the "
          "source of ${installed_slurm_version} with -DSLURM_SOURCE_DIR=DIR, or the other Slurm "
          "with -DSLURM_PREFIX=DIR.")
endif()
message(STATUS "Slurm ${SLURM_VERSION}: headers in ${slurm_source}")
set(FAIRWAY_SLURM_VERSION ${SLURM_VERSION} CACHE INTERNAL "For the name of the Debian package")

add_library(Slurm::headers INTERFACE IMPORTED)
target_include_directories(Slurm::headers SYSTEM INTERFACE ${slurm_build} ${slurm_source})

add_library(Slurm::full INTERFACE IMPORTED)
target_link_libraries(Slurm::full INTERFACE Slurm::headers)
if(SLURM_FULL_LIBRARY)
  target_link_libraries(Slurm::full INTERFACE ${SLURM_FULL_LIBRARY})
endif()
