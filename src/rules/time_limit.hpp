// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "base/units.hpp"

namespace fairway {

/// The time limit that a job runs with, which may be `unlimited_time`. `asked` and `default_time`
/// are 0 if the job or its partition gives none. `limits_allow` is `JobLimits::longest_allowed`.
/// Slurm cuts none of these to fit another: a job whose default is too long just waits.
[[nodiscard]] constexpr Seconds time_limit_of(Seconds asked, Seconds default_time, Seconds max_time,
                                              Seconds limits_allow = unlimited_time) {
    if (asked > Seconds{0}) return asked;
    if (default_time > Seconds{0}) return default_time;
    return limits_allow < unlimited_time ? limits_allow : max_time;
}

/// `limit`, or `assumed` if that sets no bound.
[[nodiscard]] constexpr Seconds bounded_or(Seconds limit, Seconds assumed) {
    return limit > Seconds{0} && limit < unlimited_time ? limit : assumed;
}

}  // namespace fairway
