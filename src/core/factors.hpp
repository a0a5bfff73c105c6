// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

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
[[nodiscard]] inline double age_factor(const Job& job, const Settings& settings, Time now) {
    if (job.accrue == no_time) return 0;
    const Seconds waited = std::max(now - job.accrue, Seconds{0});
    return waited < settings.max_age ? in_seconds(waited) / in_seconds(settings.max_age) : 1;
}

/// 0 to 1, by PriorityFavorSmall and SMALL_RELATIVE_TO_TIME.
[[nodiscard]] inline double size_factor(const Job& job, const JobContext& context,
                                        const Settings& settings) {
    if (context.cluster_nodes == 0 || context.cluster_cpus == 0) return 0;
    const double nodes = fraction(job.nodes, context.cluster_nodes);
    const double cpus = fraction(job.cpus, context.cluster_cpus);
    double size = job.cpus > 0 ? (nodes + cpus) / 2 : nodes;
    if (settings.flags.small_relative_to_time) {
        const Seconds limit =
            job.time_limit > Seconds{0} ? job.time_limit : context.partition_max_time;
        size = limit > Seconds{0} ? std::max(nodes, cpus) / (in_seconds(limit) / 60) : 1;
    }
    return std::clamp(settings.favor_small ? 1 - size : size, 0.0, 1.0);
}

/// The job's part of one TRES of its partition, or its bare count under NO_NORMAL_TRES.
[[nodiscard]] inline double tres_factor(const Job& job, const JobContext& context,
                                        const Settings& settings, std::size_t tres) {
    if (tres >= job.tres.size()) return 0;
    const auto count = static_cast<double>(job.tres[tres]);
    if (!settings.flags.normalise_tres) return count;
    if (tres >= context.partition_tres.size()) return 0;
    return fraction(count, static_cast<double>(context.partition_tres[tres]));
}

/// The sum of every `tres_factor` times its weight. It runs for each partition of each job, so it
/// looks at the flag and the bounds once.
[[nodiscard]] inline double tres_term(const Job& job, const JobContext& context,
                                      const Settings& settings) {
    const std::span<const double> weights = settings.weights.tres;
    std::size_t count = std::min(weights.size(), job.tres.size());
    double term = 0;
    if (!settings.flags.normalise_tres) {
        for (std::size_t at = 0; at < count; ++at)
            term += weights[at] * static_cast<double>(job.tres[at]);
        return term;
    }
    count = std::min(count, context.partition_tres.size());
    for (std::size_t at = 0; at < count; ++at) {
        if (const std::uint64_t held = context.partition_tres[at]; held != 0)
            term += weights[at] * (static_cast<double>(job.tres[at]) / static_cast<double>(held));
    }
    return term;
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
    terms.tres = tres_term(job, context, settings);
}

[[nodiscard]] inline Terms weighted_terms(const Job& job, const JobContext& context,
                                          const Settings& settings, Time now) {
    const Weights& weights = settings.weights;
    const PriorityFlags& flags = settings.flags;
    Terms terms{.age = weights.age * age_factor(job, settings, now),
                .association = weights.association *
                               rating_factor(context.association, flags.normalise_association),
                .fair_share = weights.fair_share * context.fair_share,
                .size = weights.size > 0 ? weights.size * size_factor(job, context, settings) : 0,
                .site = static_cast<double>(job.site),
                .nice = static_cast<double>(job.nice)};
    weigh_choice(terms, job, context, settings);
    return terms;
}

/// `sum` cut to a whole number from `lowest_priority` to `highest_priority`.
[[nodiscard]] constexpr std::uint32_t as_priority(double sum) {
    if (!(sum > lowest_priority)) return lowest_priority;
    return sum < highest_priority ? static_cast<std::uint32_t>(sum) : highest_priority;
}

}  // namespace fairway
