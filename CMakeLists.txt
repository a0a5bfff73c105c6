# SPDX-License-Identifier: GPL-2.0-or-later
cmake_minimum_required(VERSION 3.21)
project(fairway VERSION 0.1.0 LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

option(FAIRWAY_WERROR "Treat compiler warnings as errors" OFF)
option(FAIRWAY_TESTS "Build the tests" ON)
option(FAIRWAY_WITH_SLURM "Build the plugin and the live client; off leaves what reads files" ON)
option(FAIRWAY_SANITIZE "Build with ASan and UBSan, and check Slurm's lock order" OFF)

if(FAIRWAY_WITH_SLURM)
  include(cmake/Slurm.cmake)
endif()
include(cmake/Folders.cmake)
include(cmake/Library.cmake)

add_compile_options(-Wall -Wextra -Wconversion -Wno-missing-field-initializers
                    $<$<BOOL:${FAIRWAY_WERROR}>:-Werror>
                    $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
if(FAIRWAY_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=undefined
                      -fno-omit-frame-pointer -g1)
  add_link_options(-fsanitize=address,undefined)
  add_compile_definitions(FAIRWAY_CHECK_LOCKS)
endif()

find_package(fmt REQUIRED)
find_package(Threads REQUIRED)
if(FAIRWAY_TESTS)
  enable_testing()
endif()

file(GLOB folders CONFIGURE_DEPENDS src/*/CMakeLists.txt)
if(FAIRWAY_WITH_SLURM)
  file(GLOB slurm_folders CONFIGURE_DEPENDS src/slurm/*/CMakeLists.txt plugins/*/*/CMakeLists.txt)
endif()
if(FAIRWAY_TESTS)
  file(GLOB test_folders CONFIGURE_DEPENDS testsuite/*/CMakeLists.txt)
endif()
foreach(list_file IN LISTS folders slurm_folders test_folders)
  get_filename_component(folder ${list_file} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
