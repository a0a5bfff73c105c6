# SPDX-License-Identifier: GPL-2.0-or-later

# fairway_policy(NAME STATE_ID) registers the folder NAME as policy=NAME. Each of its subfolders
# becomes a library, which defines one name in the namespace fairway::NAME:
#
#   rank    std::unique_ptr<Policy> make_policy(const Cluster&)
#   report  extern const PolicyReport report
#   import  Importer importer(), for `fairway import NAME`; this folder is optional
function(fairway_policy name state_id)
  get_property(policies GLOBAL PROPERTY FAIRWAY_POLICIES)
  if(policies MATCHES ",${state_id}\\)")
    message(FATAL_ERROR "Another policy has the number ${state_id}; give ${name} a new one.")
  endif()
  set_property(GLOBAL APPEND_STRING PROPERTY FAIRWAY_POLICIES "POLICY(${name},${state_id})")
  set(parts rank report)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${name}/import)
    list(APPEND parts import)
    set_property(GLOBAL APPEND_STRING PROPERTY FAIRWAY_IMPORTERS "POLICY(${name},${state_id})")
  endif()

  set(uses fairway_engine)
  foreach(part IN LISTS parts)
    set(target fairway_${name}_${part})
    set(headers ${PROJECT_BINARY_DIR}/include/${name}_${part})
    file(MAKE_DIRECTORY ${headers}/policies/${name})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${name}/${part} ${headers}/policies/${name}/${part}
         SYMBOLIC)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/${part}/*.cpp)
    add_library(${target} STATIC ${sources})
    target_include_directories(${target} PUBLIC ${headers})
    target_link_libraries(${target} PUBLIC ${uses})
    fairway_precompile(${target})
    set_property(GLOBAL APPEND PROPERTY FAIRWAY_${part}_LIBRARIES ${target})
    set(uses ${target} fairway_report)
  endforeach()
endfunction()

# fairway_registries(PREFIX) makes PREFIX_policies and PREFIX_reports from the policies so far.
# Only programs and modules link them, so no other folder sees a policy's headers.
function(fairway_registries prefix)
  foreach(list POLICIES IMPORTERS rank_LIBRARIES report_LIBRARIES import_LIBRARIES)
    get_property(${list} GLOBAL PROPERTY FAIRWAY_${list})
  endforeach()
  add_library(${prefix}_policies OBJECT ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/registry.cpp)
  target_link_libraries(${prefix}_policies PUBLIC ${rank_LIBRARIES})
  target_compile_definitions(${prefix}_policies PRIVATE FAIRWAY_POLICIES=${POLICIES})
  add_library(${prefix}_reports OBJECT ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/reports.cpp)
  target_link_libraries(${prefix}_reports PUBLIC ${report_LIBRARIES} ${import_LIBRARIES})
  target_compile_definitions(${prefix}_reports PRIVATE FAIRWAY_POLICIES=${POLICIES}
                                                       FAIRWAY_IMPORTERS=${IMPORTERS})
endfunction()
