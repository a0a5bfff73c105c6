// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/job_context.hpp"
#include "model/job.hpp"
#include "model/settings.hpp"

namespace fairway {

/// Slurm keeps priority 0 for held jobs.
inline constexpr std::uint32_t lowest_priority = 1;
inline constexpr std::uint32_t highest_priority = 0xffffffff;

/// The weighted terms of a multifactor priority: the columns of `sprio`.
struct Terms {
    double age = 0;
    double association = 0;
    double fair_share = 0;
    double size = 0;
    double partition = 0;
    double qos = 0;
    double tres = 0;
    double site = 0;
    /// Subtracted.
    double nice = 0;

    [[nodiscard]] double sum() const {
        return age + association + fair_share + size + partition + qos + tres + site - nice;
    }
};

/// The wait over PriorityMaxAge: 0 to 1.
[[nodiscard]] double age_factor(const Job& job, const Settings& settings, Time now);

/// 0 to 1, by PriorityFavorSmall and SMALL_RELATIVE_TO_TIME.
[[nodiscard]] double size_factor(const Job& job, const JobContext& context,
                                 const Settings& settings);

/// The job's part of one TRES of its partition, or its bare count under NO_NORMAL_TRES.
[[nodiscard]] double tres_factor(const Job& job, const JobContext& context,
                                 const Settings& settings, std::size_t tres);

/// The factor of an association, partition or QOS.
[[nodiscard]] constexpr double rating_factor(Rating rating, bool normalise) {
    return normalise ? rating.normalised : rating.raw;
}

[[nodiscard]] Terms weighted_terms(const Job& job, const JobContext& context,
                                   const Settings& settings, Time now);

/// `sum` cut to a whole number from `lowest_priority` to `highest_priority`.
[[nodiscard]] constexpr std::uint32_t as_priority(double sum) {
    if (!(sum > lowest_priority)) return lowest_priority;
    return sum < highest_priority ? static_cast<std::uint32_t>(sum) : highest_priority;
}

}  // namespace fairway
