# SPDX-License-Identifier: GPL-2.0-or-later

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(priority_fairway MODULE ${sources})
set_target_properties(priority_fairway PROPERTIES PREFIX ""
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/plugins
                      LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_include_directories(priority_fairway PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(priority_fairway PRIVATE FAIRWAY_VERSION="${PROJECT_VERSION}")
# Every symbol is bound at the start, so a call can go straight to it.
target_compile_options(priority_fairway PRIVATE -fno-plt)
target_link_libraries(priority_fairway PRIVATE fairway_state fairway_policies fairway_config
                      fairway_compat Threads::Threads ${CMAKE_DL_LIBS})
# now: a missing symbol stops the load, not a running controller.
# nodelete: slurmctld unloads the plugin while other threads can still be inside it.
target_link_options(priority_fairway PRIVATE LINKER:-z,now LINKER:-z,nodelete
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

set(alias ${PROJECT_BINARY_DIR}/plugins/multifactor/priority_multifactor.so)
add_custom_command(TARGET priority_fairway POST_BUILD BYPRODUCTS ${alias}
                   COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:priority_fairway> ${alias})

install(TARGETS priority_fairway LIBRARY DESTINATION ${FAIRWAY_PLUGIN_DIR})
install(FILES $<TARGET_FILE:priority_fairway> DESTINATION ${FAIRWAY_MULTIFACTOR_DIR}
        RENAME priority_multifactor.so)
