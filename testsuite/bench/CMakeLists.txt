# SPDX-License-Identifier: GPL-2.0-or-later
find_package(benchmark REQUIRED)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)

add_executable(bench_engine engine.cpp)
target_link_libraries(bench_engine PRIVATE fairway_policies benchmark::benchmark)
add_executable(bench_change change.cpp)
target_link_libraries(bench_change PRIVATE fairway_state)
add_custom_target(bench DEPENDS bench_engine bench_change)

if(FAIRWAY_WITH_SLURM)
  add_library(bench_probe MODULE probe.cpp)
  target_link_libraries(bench_probe PRIVATE fairway_compat ${CMAKE_DL_LIBS})

  add_executable(bench_submit submit.cpp)
  target_link_libraries(bench_submit PRIVATE fairway_compat Slurm::full)
  add_dependencies(bench bench_probe bench_submit)
endif()
