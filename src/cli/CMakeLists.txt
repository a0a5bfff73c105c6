# SPDX-License-Identifier: GPL-2.0-or-later
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# Subcommands register themselves, so the linker would drop them from a static library.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(fairway_cli OBJECT ${sources})

set(headers ${PROJECT_BINARY_DIR}/include/cli)
file(MAKE_DIRECTORY ${headers})
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${headers}/cli SYMBOLIC)
target_include_directories(fairway_cli PRIVATE ${headers})
target_compile_definitions(fairway_cli PRIVATE FAIRWAY_VERSION="${PROJECT_VERSION}")
target_link_libraries(
  fairway_cli PRIVATE fairway_sweep fairway_analysis
                  CLI11::CLI11 nlohmann_json::nlohmann_json)
fairway_precompile(fairway_cli)
if(FAIRWAY_WITH_SLURM)
  add_dependencies(fairway_cli fairway_client)
endif()

# What one subcommand alone needs of the build.
file(GLOB extras CONFIGURE_DEPENDS */extra.cmake)
foreach(extra IN LISTS extras)
  include(${extra})
endforeach()

add_executable(fairway)
set_target_properties(fairway PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(fairway PRIVATE fairway_cli fairway_policies fairway_reports)
install(TARGETS fairway)
