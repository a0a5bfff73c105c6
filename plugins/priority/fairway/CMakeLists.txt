# SPDX-License-Identifier: GPL-2.0-or-later

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(fairway_plugin OBJECT ${sources})
target_include_directories(fairway_plugin PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(fairway_plugin PRIVATE FAIRWAY_VERSION="${PROJECT_VERSION}")
# Every symbol is bound at the start, so a call can go straight to it.
target_compile_options(fairway_plugin PRIVATE -fno-plt)
target_link_libraries(fairway_plugin PRIVATE fairway_state fairway_engine fairway_config
                      fairway_compat Threads::Threads ${CMAKE_DL_LIBS})
# now: a missing symbol stops the load, not a running controller.
# nodelete: slurmctld unloads the plugin while other threads can still be inside it.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(fairway_plugin INTERFACE LINKER:-z,now LINKER:-z,nodelete
                    LINKER:--version-script=${exports})

add_library(priority_fairway MODULE)
target_link_libraries(priority_fairway PRIVATE fairway_plugin fairway_policies)
set_target_properties(priority_fairway PROPERTIES PREFIX "" LINK_DEPENDS ${exports}
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/plugins)

set(alias ${PROJECT_BINARY_DIR}/plugins/multifactor/priority_multifactor.so)
add_custom_command(TARGET priority_fairway POST_BUILD BYPRODUCTS ${alias}
                   COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:priority_fairway> ${alias})

install(TARGETS priority_fairway LIBRARY DESTINATION ${FAIRWAY_PLUGIN_DIR})
install(FILES $<TARGET_FILE:priority_fairway> DESTINATION ${FAIRWAY_MULTIFACTOR_DIR}
        RENAME priority_multifactor.so)
