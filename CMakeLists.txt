# SPDX-License-Identifier: GPL-2.0-or-later
cmake_minimum_required(VERSION 3.21)
project(fairway VERSION 0.1.0 LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

option(FAIRWAY_WERROR "Treat compiler warnings as errors" OFF)
option(FAIRWAY_TESTS "Build the tests" ON)
option(FAIRWAY_WITH_SLURM "Build the plugin and the client module; off leaves the program" ON)
option(FAIRWAY_PRECOMPILE
       "Precompile headers and link the shared fmt, for a quicker build" OFF)
set(FAIRWAY_SANITIZE "" CACHE STRING
    "Sanitizers, such as address,undefined or thread; Slurm's lock order is then checked too")

# A release is built once, from cold, where one translation unit per folder is much quicker.
string(COMPARE EQUAL ${CMAKE_BUILD_TYPE} Release is_release)
option(CMAKE_UNITY_BUILD "Compile each folder as one translation unit" ${is_release})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

if(FAIRWAY_WITH_SLURM)
  include(cmake/Slurm.cmake)
endif()
include(cmake/Folders.cmake)
include(cmake/Library.cmake)
include(cmake/Documents.cmake)

add_compile_options(-Wall -Wextra -Wconversion -Wno-missing-field-initializers
                    $<$<BOOL:${FAIRWAY_WERROR}>:-Werror>
                    $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12\\.")
  # When it optimises, GCC 12 reports an overlap in every "text" + std::string, and an unset value
  # in the copy of an empty std::optional.
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
endif()
if(FAIRWAY_SANITIZE)
  add_compile_options(-fsanitize=${FAIRWAY_SANITIZE} -fno-sanitize-recover=undefined
                      -fno-omit-frame-pointer -g1)
  add_link_options(-fsanitize=${FAIRWAY_SANITIZE})
  add_compile_definitions(FAIRWAY_CHECK_LOCKS)
endif()

find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

# fairway_folders(TARGET PATTERN...) adds each matching folder that has a CMakeLists.txt, and makes
# TARGET build what those folders build by default.
function(fairway_folders umbrella)
  add_custom_target(${umbrella})
  list(TRANSFORM ARGN APPEND /CMakeLists.txt OUTPUT_VARIABLE patterns)
  file(GLOB list_files CONFIGURE_DEPENDS ${patterns})
  foreach(list_file IN LISTS list_files)
    get_filename_component(folder ${list_file} DIRECTORY)
    add_subdirectory(${folder})
    get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
    foreach(target IN LISTS targets)
      get_target_property(excluded ${target} EXCLUDE_FROM_ALL)
      if(NOT excluded)
        add_dependencies(${umbrella} ${target})
      endif()
    endforeach()
  endforeach()
endfunction()

# `product` is everything that is installed; `plugin` is the part that slurmctld loads.
if(FAIRWAY_WITH_SLURM)
  fairway_folders(product src/* src/slurm/*)
  fairway_folders(plugin plugins/*/*)
  add_dependencies(product plugin)
else()
  fairway_folders(product src/*)
endif()
if(FAIRWAY_TESTS)
  enable_testing()
  fairway_folders(tests testsuite/*)
endif()
