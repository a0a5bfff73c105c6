// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "slurm/compat/slurm.hpp"

namespace fairway::slurm {

/// Before 24.05 a QOS stores MaxTRESRunMinsPerUser and PerAccount, but nothing counts against them.
template <typename Used = slurmdb_used_limits_t>
inline constexpr bool enforces_run_minutes_per_member = requires(Used used) {
    used.tres_run_secs;
};

}  // namespace fairway::slurm
