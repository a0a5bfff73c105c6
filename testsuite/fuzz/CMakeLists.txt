# SPDX-License-Identifier: GPL-2.0-or-later

# One program holds every target, so that there is one link. `run` builds it with Clang and
# libFuzzer; other builds only declare it, for clang-tidy.
file(GLOB sources CONFIGURE_DEPENDS target.cpp targets/*.cpp)
add_executable(fuzz EXCLUDE_FROM_ALL ${sources})
target_include_directories(fuzz PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(fuzz PRIVATE fairway_sources fairway_analysis fairway_policies fairway_reports)
target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
