// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/metrics/pools.hpp"

#include <utility>

#include "core/pool_view.hpp"
#include "core/standings.hpp"
#include "report/pools.hpp"

namespace fairway::metrics {
namespace {

void add_pool_association(const Snapshot& snapshot, Index pool, const RatedPool& rated, Index at,
                          Gauges& gauges) {
    const Cluster& cluster = snapshot.cluster;
    const Association& association = rated.tree[at];
    const Standing& row = rated.standings.rows[at];
    const bool has_usage = snapshot.has_usage && shows_pool_usage(snapshot, pool);
    GaugeLabels labels = labels_of(cluster.names[at]);
    labels.emplace_back("pool", cluster.pools[pool].name);
    gauges.select(std::move(labels));
    if (has_usage)
        gauges.add("pool_usage_billing_seconds", association.usage, "RawUsage in a pool.");
    if (at == 0) return;
    if (snapshot.has_shares && snapshot.has_pool_shares && !association.uses_parent())
        gauges.add("pool_shares", association.shares, "RawShares in a pool.");
    gauges.add("pool_shares_ratio", row.norm_shares, "NormShares in a pool.");
    if (!has_usage) return;
    const bool fair_tree = cluster.settings.flags.algorithm == Algorithm::fair_tree;
    gauges.add("pool_usage_ratio", row.norm_usage, "NormUsage: the part of a pool's usage.");
    gauges.add("pool_effective_usage", row.effective_usage, "EffectvUsage in a pool.");
    if (fair_tree && !association.uses_parent())
        gauges.add("pool_level_fair_share", row.level_fs, "LevelFS in a pool.");
    if (association.is_user || !fair_tree)
        gauges.add("pool_fair_share", row.fair_share, "FairShare in a pool, by which its jobs go.");
}

}  // namespace

void add_pools(const Snapshot& snapshot, Gauges& gauges) {
    const Cluster& cluster = snapshot.cluster;
    const std::vector<RatedPool> rated = present_pools(snapshot);
    for (Index pool = 0; pool < rated.size(); ++pool) {
        for (const std::string& name : partitions_of_pool(cluster, pool)) {
            if (gauges.hidden.partitions) break;
            gauges.select({{"pool", cluster.pools[pool].name}, {"partition", name}});
            gauges.add("pool_partition_info", 1, "The partitions of each pool.");
        }
        for (Index at = 0; at < cluster.tree.size() && !gauges.hidden.hides_accounts(); ++at) {
            if (!is_listed(snapshot, at) || (cluster.tree[at].is_user && !gauges.names_users))
                continue;
            add_pool_association(snapshot, pool, rated[pool], at, gauges);
        }
    }
}

}  // namespace fairway::metrics
