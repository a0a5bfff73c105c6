// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "model/cluster.hpp"

namespace fairway {

/// Whether any limit is set.
[[nodiscard]] inline bool limits_anything(const Limits& limits) {
    return limits.grp_jobs || limits.grp_wall || limits.max_jobs || limits.max_wall ||
           limits.max_jobs_per_account || limits.min_priority || !limits.grp_tres.empty() ||
           !limits.grp_tres_mins.empty() || !limits.grp_tres_run_mins.empty() ||
           !limits.max_tres_per_job.empty() || !limits.max_tres_per_user.empty() ||
           !limits.max_tres_per_account.empty();
}

}  // namespace fairway
