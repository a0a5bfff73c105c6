# SPDX-License-Identifier: GPL-2.0-or-later
include(Registry.cmake)

# The default comes first. A number stands for its policy in saved state, so it is never reused.
fairway_policy(multifactor 0)
fairway_policy(htcondor 1)
fairway_policy(maui 2)

find_library(PCRE2_LIBRARY pcre2-8 REQUIRED)
fairway_shared_or_static(pcre2 ${PCRE2_LIBRARY} pcre2-8)
target_link_libraries(fairway_htcondor_rank PRIVATE ${pcre2})

fairway_registries(fairway)
