// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/job_context.hpp"
#include "core/levels.hpp"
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
[[nodiscard]] inline double tres_factor(const Job& job, const JobContext& context,
                                        const Settings& settings, std::size_t tres) {
    if (tres >= job.tres.size()) return 0;
    const auto count = static_cast<double>(job.tres[tres]);
    if (!settings.flags.normalise_tres) return count;
    if (tres >= context.partition_tres.size()) return 0;
    return fraction(count, static_cast<double>(context.partition_tres[tres]));
}

/// The factor of an association, partition or QOS.
[[nodiscard]] constexpr double rating_factor(Rating rating, bool normalise) {
    return normalise ? rating.normalised : rating.raw;
}

/// Sets the terms that depend on which of its partitions and QOS a job is under.
inline void weigh_choice(Terms& terms, const Job& job, const JobContext& context,
                         const Settings& settings) {
    const Weights& weights = settings.weights;
    terms.partition =
        weights.partition * rating_factor(context.partition, settings.flags.normalise_partition);
    terms.qos = weights.qos * rating_factor(context.qos, settings.flags.normalise_qos);
    double tres = 0;
    for (std::size_t at = 0; at < weights.tres.size(); ++at) {
        if (weights.tres[at] != 0)
            tres += weights.tres[at] * tres_factor(job, context, settings, at);
    }
    terms.tres = tres;
}

[[nodiscard]] Terms weighted_terms(const Job& job, const JobContext& context,
                                   const Settings& settings, Time now);

/// `sum` cut to a whole number from `lowest_priority` to `highest_priority`.
[[nodiscard]] constexpr std::uint32_t as_priority(double sum) {
    if (!(sum > lowest_priority)) return lowest_priority;
    return sum < highest_priority ? static_cast<std::uint32_t>(sum) : highest_priority;
}

}  // namespace fairway
