# SPDX-License-Identifier: GPL-2.0-or-later
find_package(PkgConfig REQUIRED)
pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)
find_library(RAPIDCHECK_LIBRARY rapidcheck REQUIRED)

# The code under test is optimised; optimising the tests would only slow the build.
add_compile_options(-O0)

add_library(unit_support STATIC support/check.cpp)
target_include_directories(unit_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(unit_support PUBLIC PkgConfig::CHECK ${RAPIDCHECK_LIBRARY})

add_custom_target(unit)

# Each folder here tests the target of the same name.
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(REMOVE_ITEM entries support CMakeLists.txt)
foreach(name IN LISTS entries)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_executable(unit_${name} ${sources})
  target_link_libraries(unit_${name} PRIVATE unit_support fairway_${name} fairway_config)
  if(name MATCHES "engine|simulator|sources")
    target_link_libraries(unit_${name} PRIVATE fairway_policies)
  endif()
  add_dependencies(unit unit_${name})
  add_test(NAME ${name} COMMAND unit_${name})
endforeach()
