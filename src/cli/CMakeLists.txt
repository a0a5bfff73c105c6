# SPDX-License-Identifier: GPL-2.0-or-later
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# Subcommands register themselves, so their objects go into the program and not into a library,
# from which the linker would drop them.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(fairway ${sources})
set_target_properties(fairway PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

set(headers ${PROJECT_BINARY_DIR}/include/cli)
file(MAKE_DIRECTORY ${headers})
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${headers}/cli SYMBOLIC)
target_include_directories(fairway PRIVATE ${headers})
target_compile_definitions(fairway PRIVATE FAIRWAY_VERSION="${PROJECT_VERSION}")
target_link_libraries(
  fairway PRIVATE fairway_sources fairway_analysis $<TARGET_NAME_IF_EXISTS:fairway_simulator>
                  CLI11::CLI11 nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})

# What one subcommand alone needs of the build.
file(GLOB extras CONFIGURE_DEPENDS */extra.cmake)
foreach(extra IN LISTS extras)
  include(${extra})
endforeach()

install(TARGETS fairway)
