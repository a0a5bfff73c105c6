// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <functional>

#include "base/duration.hpp"
#include "base/wording.hpp"
#include "policies/multifactor/report/report.hpp"

namespace fairway::multifactor {
namespace {

std::string reward_of_age(const Snapshot& snapshot) {
    const Settings& settings = snapshot.cluster.settings;
    std::string text = "Waiting";
    if (snapshot.knows("PriorityMaxAge")) text += ", for up to " + in_words(settings.max_age);
    if (!snapshot.knows("PriorityFlags")) return text;
    return text + "; time held or on a dependency " +
           (settings.flags.accrue_always ? "counts too" : "does not count");
}

std::string reward_of_size(const Snapshot& snapshot) {
    if (!snapshot.knows("PriorityFavorSmall")) return "The number of nodes and CPUs";
    const Settings& settings = snapshot.cluster.settings;
    return fmt::format(
        "{} nodes and CPUs{}", settings.favor_small ? "Fewer" : "More",
        settings.flags.small_relative_to_time ? " for each minute of time limit" : "");
}

}  // namespace

std::vector<WeightedFactor> weighted_factors(const SiteView& site) {
    const Cluster& cluster = site.snapshot.cluster;
    const Settings& settings = cluster.settings;
    const PriorityFlags& flags = settings.flags;
    const Weights weights = weights_in_force(site);
    const auto range = [](std::string name, double weight, double highest = 1) {
        return FactorRange{std::move(name), weight, weight * highest};
    };
    const auto top = [](bool normalised, const auto& rows, auto raw) {
        double highest = 1;
        if (normalised) return highest;
        for (const auto& row : rows) highest = std::max(highest, static_cast<double>(raw(row)));
        return highest;
    };
    const auto priority = [](const auto& row) { return row.priority; };
    const auto job_factor = [](const Partition& row) { return row.job_factor; };

    std::vector<WeightedFactor> all{
        {range("fair share", weights.fair_share), TermKind::fair_share, "PriorityWeightFairshare",
         "Fair share",
         settings.parameters.interleave ? "An early turn, by shares, usage and work queued"
                                        : "Having used little of your share lately"},
        {range("age", weights.age), TermKind::age, "PriorityWeightAge", "Age",
         reward_of_age(site.snapshot)},
        {range("qos", weights.qos, top(flags.normalise_qos, cluster.qos, priority)), TermKind::qos,
         "PriorityWeightQOS", "QOS", "The priority of the job's QOS"},
        {range("partition", weights.partition,
               top(flags.normalise_partition, cluster.partitions, job_factor)),
         TermKind::partition, "PriorityWeightPartition", "Partition",
         "The priority of the job's partition"},
        {range("association", weights.association,
               top(flags.normalise_association, cluster.tree, priority)),
         TermKind::association, "PriorityWeightAssoc", "Association",
         "The priority given to your account, or to you in it"},
        {range("size", weights.size), TermKind::size, "PriorityWeightJobSize", "Size",
         reward_of_size(site.snapshot)},
    };
    for (std::size_t at = 0; at < weights.tres.size() && at < cluster.tres.size(); ++at) {
        const auto held = [at](const Partition& row) {
            return at < row.tres.size() ? row.tres[at] : 0;
        };
        all.push_back({range("tres " + cluster.tres[at], weights.tres[at],
                             top(flags.normalise_tres, cluster.partitions, held)),
                       TermKind::tres, "PriorityWeightTRES",
                       "Resource " + literal(cluster.tres[at]),
                       flags.normalise_tres
                           ? "The part of the partition's total that the job asks for"
                           : in_figures(weights.tres[at]) + " points for each one asked for"});
    }
    std::erase_if(all, [](const WeightedFactor& factor) { return factor.weight == 0; });
    std::ranges::stable_sort(all, std::greater{}, &WeightedFactor::points);
    return all;
}

double total_points(const std::vector<WeightedFactor>& factors) {
    double total = 0;
    for (const WeightedFactor& factor : factors) total += std::abs(factor.points);
    return total;
}

}  // namespace fairway::multifactor
