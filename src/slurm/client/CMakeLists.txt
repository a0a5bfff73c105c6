# SPDX-License-Identifier: GPL-2.0-or-later
# A module that the program loads on demand, so that it starts where Slurm is not installed.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(fairway_client MODULE ${sources})
set_target_properties(fairway_client PROPERTIES PREFIX ""
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

set(headers ${PROJECT_BINARY_DIR}/include/client)
file(MAKE_DIRECTORY ${headers}/slurm)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${headers}/slurm/client SYMBOLIC)
target_include_directories(fairway_client PRIVATE ${headers})
target_link_libraries(fairway_client PRIVATE fairway_model fairway_compat Slurm::full
                                             Threads::Threads ${CMAKE_DL_LIBS})
# A library that lacks a function then fails the load, where the program can explain it.
target_link_options(fairway_client PRIVATE LINKER:-z,now)

install(TARGETS fairway_client LIBRARY DESTINATION ${FAIRWAY_MODULE_DIR})
