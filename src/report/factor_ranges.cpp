// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/factor_ranges.hpp"

#include <algorithm>
#include <cmath>

#include "rules/in_force.hpp"

namespace fairway {

std::vector<FactorRange> factor_ranges(const SiteView& site) {
    const Cluster& cluster = site.snapshot.cluster;
    const PriorityFlags& flags = cluster.settings.flags;
    const Weights weights = weights_in_force(site);
    const auto top = [](bool normalised, const auto& rows, auto raw) {
        double highest = 1;
        if (normalised) return highest;
        for (const auto& row : rows) highest = std::max(highest, static_cast<double>(raw(row)));
        return highest;
    };
    const auto priority = [](const auto& row) { return row.priority; };

    std::vector<FactorRange> ranges;
    const auto add = [&](std::string name, std::string_view key, double weight, double factor) {
        if (weight != 0) ranges.push_back({std::move(name), key, weight, weight * factor});
    };
    add("fair share", "PriorityWeightFairshare", weights.fair_share, 1);
    add("age", "PriorityWeightAge", weights.age, 1);
    add("qos", "PriorityWeightQOS", weights.qos, top(flags.normalise_qos, cluster.qos, priority));
    add("partition", "PriorityWeightPartition", weights.partition,
        top(flags.normalise_partition, cluster.partitions,
            [](const Partition& row) { return row.job_factor; }));
    add("association", "PriorityWeightAssoc", weights.association,
        top(flags.normalise_association, cluster.tree, priority));
    add("size", "PriorityWeightJobSize", weights.size, 1);
    for (std::size_t at = 0; at < weights.tres.size() && at < cluster.tres.size(); ++at) {
        add("tres " + cluster.tres[at], "PriorityWeightTRES", weights.tres[at],
            top(flags.normalise_tres, cluster.partitions,
                [at](const Partition& row) { return at < row.tres.size() ? row.tres[at] : 0; }));
    }
    return ranges;
}

double total_points(const std::vector<FactorRange>& ranges) {
    double total = 0;
    for (const FactorRange& range : ranges) total += std::abs(range.points);
    return total;
}

}  // namespace fairway
