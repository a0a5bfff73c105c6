// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/factors.hpp"

#include <algorithm>

#include "core/levels.hpp"

namespace fairway {

double age_factor(const Job& job, const Settings& settings, Time now) {
    if (job.accrue == no_time) return 0;
    const Seconds waited = std::max(now - job.accrue, Seconds{0});
    return waited < settings.max_age ? in_seconds(waited) / in_seconds(settings.max_age) : 1;
}

double size_factor(const Job& job, const JobContext& context, const Settings& settings) {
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

Terms weighted_terms(const Job& job, const JobContext& context, const Settings& settings,
                     Time now) {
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

}  // namespace fairway
