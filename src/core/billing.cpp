// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/billing.hpp"

#include <algorithm>

namespace fairway {

BillingRate billing_rate(const Cluster& cluster, Index partition,
                         std::span<const std::uint64_t> tres) {
    if (tres.empty()) return 0;
    if (partition == no_index || cluster.partitions[partition].billing_weights.empty()) {
        return static_cast<double>(tres[tres_index::cpu]);
    }
    const auto& weights = cluster.partitions[partition].billing_weights;
    const BillingRule rule = cluster.settings.flags.billing;
    const auto only_largest_counts = [&](std::size_t at) {
        if (at == tres_index::cpu || at == tres_index::memory || at == tres_index::node) {
            return rule != BillingRule::sum;
        }
        return rule == BillingRule::max_tres && cluster.tres[at].starts_with("gres/");
    };

    double largest = 0;
    double sum = 0;
    for (std::size_t at = 0; at < std::min(tres.size(), weights.size()); ++at) {
        if (at == tres_index::billing || weights[at] == 0) continue;
        const double cost = static_cast<double>(tres[at]) * weights[at];
        if (only_largest_counts(at)) {
            largest = std::max(largest, cost);
        } else {
            sum += cost;
        }
    }
    return largest + sum;
}

BillingRate billing_rate(const Cluster& cluster, Index partition, Index qos,
                         std::span<const std::uint64_t> tres) {
    const double factor = qos == no_index ? 1 : cluster.qos[qos].usage_factor;
    return billing_rate(cluster, partition, tres) * factor;
}

}  // namespace fairway
