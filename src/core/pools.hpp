// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <span>
#include <vector>

#include "model/cluster.hpp"
#include "model/job.hpp"
#include "model/standing.hpp"

namespace fairway {

/// What the pools' trees are made from.
struct PooledTree {
    /// With the usage of all pools together.
    const ShareTree& tree;
    /// Indexed like `tree`. It may be empty if no pool has shares of its own.
    std::span<const AssociationName> names;
    std::span<const UsagePool> pools;
    const PoolUsage& usage;
};

[[nodiscard]] inline PooledTree pooled_tree(const Cluster& cluster) {
    return {cluster.tree, cluster.names, cluster.pools, cluster.pool_usage};
}

/// The tree with one pool's usage and shares. The default pool has what the others leave of the
/// whole. No usage is below zero, and an account keeps that of its deleted children.
[[nodiscard]] ShareTree pool_tree(const PooledTree& site, Index pool);

/// By position in `names`, the line that gives an association its shares in `pool`, or null. A line
/// for a user in one account goes before one for the user in all.
[[nodiscard]] std::vector<const PoolShare*> pool_share_lines(
    const UsagePool& pool, std::span<const AssociationName> names);

/// Whether one of `jobs` is in the same pool as `partition`.
[[nodiscard]] bool has_pool(const Cluster& cluster, std::span<const Job> jobs, Index partition);

/// Indexed like the pools, and so empty without any.
[[nodiscard]] std::vector<RatedPool> rate_pools(const PooledTree& site, const Settings& settings);

}  // namespace fairway
