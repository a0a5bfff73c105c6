// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/site_view.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/why/wording.hpp"
#include "config/assignments.hpp"

namespace fairway {

bool SiteView::has_database() const {
    const Assignment* const storage = find_assignment(snapshot.config, "AccountingStorageType");
    if (storage == nullptr) return !snapshot.has_settings || !whole_config;
    return storage->value.ends_with("slurmdbd");
}

Weights SiteView::weights() const {
    Weights result = snapshot.cluster.settings.weights;
    if (!has_database()) result.age = result.fair_share = 0;
    return result;
}

std::uint32_t SiteView::users() const {
    const ShareTree& tree = snapshot.cluster.tree;
    if (!snapshot.whole_tree) return 0;
    return static_cast<std::uint32_t>(std::count_if(
        tree.begin(), tree.end(), [](const Association& row) { return row.is_user; }));
}

std::vector<FactorRange> factor_ranges(const SiteView& site) {
    const Cluster& cluster = site.snapshot.cluster;
    const PriorityFlags& flags = cluster.settings.flags;
    const Weights weights = site.weights();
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

std::string in_figures(double number) {
    const bool whole = std::abs(number) >= 99.95 && std::abs(number) < 1e18;
    return whole ? why::grouped(number) : fmt::format("{:.3g}", number);
}

}  // namespace fairway
