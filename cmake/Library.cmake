# SPDX-License-Identifier: GPL-2.0-or-later

# fairway_library(NAME [dependency...]) makes the target fairway_NAME from every source file in
# and below the current folder.
#
# A target sees only the headers of the folders that it depends on, through a link in the build
# tree, so a dependency that the design forbids fails to compile.
function(fairway_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_SOURCE_DIR})
  set(headers ${PROJECT_BINARY_DIR}/include/${name})
  get_filename_component(link_folder ${headers}/${folder} DIRECTORY)
  file(MAKE_DIRECTORY ${link_folder})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${headers}/${folder} SYMBOLIC)

  add_library(fairway_${name} STATIC ${sources})
  target_include_directories(fairway_${name} PUBLIC ${headers})
  target_link_libraries(fairway_${name} PUBLIC ${ARGN})
  fairway_precompile(fairway_${name})
endfunction()

# Nearly every file has <chrono> through base/units.hpp, and scripts/lint sees that fmt is included
# where it is used, so this hides no missing include.
function(fairway_precompile target)
  if(NOT FAIRWAY_PRECOMPILE)
    return()
  endif()
  if(NOT TARGET precompiled)
    file(TOUCH ${PROJECT_BINARY_DIR}/precompiled.cpp)
    add_library(precompiled OBJECT ${PROJECT_BINARY_DIR}/precompiled.cpp)
    target_link_libraries(precompiled PRIVATE fmt::fmt)
    target_precompile_headers(precompiled PRIVATE <chrono> <fmt/format.h>)
  endif()
  target_precompile_headers(${target} REUSE_FROM precompiled)
endfunction()

# Sets `variable` to what links `library`, or in the static program the archive libNAME.a.
function(fairway_shared_or_static variable library name)
  set(${variable} $<IF:$<BOOL:$<TARGET_PROPERTY:FAIRWAY_STATIC>>,-l${name},${library}> PARENT_SCOPE)
endfunction()
