// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/pool_view.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "core/pools.hpp"
#include "core/standings.hpp"

namespace fairway {
namespace {

/// An account that was not listed has the usage of what was listed under it.
void sum_implied_usage(const Snapshot& snapshot, ShareTree& tree) {
    if (snapshot.implied.empty()) return;
    for (const Index at : snapshot.implied) tree[at].usage = 0;
    for (std::size_t at = tree.size(); at-- > 1;) {
        if (!is_listed(snapshot, tree[at].parent)) tree[tree[at].parent].usage += tree[at].usage;
    }
}

/// What the controller's replies tell of a pool whose figures cannot be worked out.
Standings reported_in_pool(const Snapshot& snapshot, Index pool) {
    constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
    const Cluster& cluster = snapshot.cluster;
    Standings result;
    result.rows.resize(cluster.tree.size(), {unknown, unknown, unknown, unknown, unknown, unknown});
    result.users =
        static_cast<std::uint32_t>(std::ranges::count_if(cluster.tree, &Association::is_user));
    if (snapshot.reported && snapshot.has_pool_shares && cluster.pools[pool].shares.empty()) {
        for (Index at = 0; at < cluster.tree.size(); ++at)
            result.rows[at].norm_shares = snapshot.reported->rows[at].norm_shares;
    }
    // Under interleave a term is a place in the queue.
    const double weight = cluster.settings.weights.fair_share;
    if (weight == 0 || cluster.settings.parameters.interleave) return result;
    for (const JobRecord& record : snapshot.jobs) {
        if (record.job.association == no_index || record.fixed_priority) continue;
        for (const Placement& placement : record.placements) {
            if (!placement.terms || cluster.pool_of(placement.partition) != pool) continue;
            // Before 23.02 a priority that was set by hand can have terms of 0.
            if (!(placement.terms->fair_share > 0)) continue;
            Standing& row = result.rows[record.job.association];
            row.fair_share = row.job_factor = std::min(placement.terms->fair_share / weight, 1.0);
        }
    }
    return result;
}

/// Sets what the standings come from.
void take_pool_figures(const Snapshot& snapshot, Index pool, Snapshot& view) {
    const bool has_usage = shows_pool_usage(snapshot, pool);
    view.cluster.tree = pool_tree(pooled_tree(snapshot.cluster), pool);
    sum_implied_usage(snapshot, view.cluster.tree);
    view.has_usage = snapshot.has_usage && has_usage;
    view.has_shares = snapshot.has_shares && snapshot.has_pool_shares;
    view.whole_tree = snapshot.whole_tree && snapshot.has_pool_shares && has_usage;
    view.reported.reset();
    if (!view.whole_tree) view.reported = reported_in_pool(snapshot, pool);
}

}  // namespace

bool shows_pool_usage(const Snapshot& snapshot, Index pool) {
    const Cluster& cluster = snapshot.cluster;
    // With no usage at all, as in a dump, everybody is idle in every pool.
    if (!snapshot.has_usage || cluster.tree.empty()) return true;
    for (Index at = default_pool + 1; at < cluster.pools.size(); ++at) {
        const bool counts = pool == default_pool || pool == at;
        if (counts && !cluster.pool_usage.by_pool.contains(cluster.pools[at].name)) return false;
    }
    return true;
}

bool shows_pools(const Snapshot& snapshot) {
    return snapshot.cluster.pools.empty() ||
           (snapshot.has_pool_shares && shows_pool_usage(snapshot, default_pool));
}

std::vector<RatedPool> present_pools(const Snapshot& snapshot) {
    std::vector<RatedPool> rated(snapshot.cluster.pools.size());
    for (Index pool = 0; pool < rated.size(); ++pool) {
        Snapshot bare{.cluster = {.settings = snapshot.cluster.settings},
                      .implied = snapshot.implied};
        take_pool_figures(snapshot, pool, bare);
        rated[pool].standings = present_standings(bare);
        rated[pool].tree = std::move(bare.cluster.tree);
    }
    return rated;
}

Snapshot view_of_pool(const Snapshot& snapshot, Index pool) {
    Snapshot view = snapshot;
    take_pool_figures(snapshot, pool, view);
    std::erase_if(view.jobs, [&](const JobRecord& record) {
        return record.pending() || snapshot.cluster.pool_of(record.job.partition) != pool;
    });
    Cluster& cluster = view.cluster;
    view.viewed_pool = cluster.pools[pool].name;
    cluster.pools.clear();
    cluster.settings.parameters.pools.clear();
    for (Partition& partition : cluster.partitions) partition.pool = default_pool;

    if (!shows_pool_usage(snapshot, pool)) {
        view.unseen.emplace_back(
            "The file lacks the usage of the pools, which is in GrpTRESRaw. Save the output of "
            "'fairway snapshot', or of 'sshare -a -P -o "
            "Account,User,Partition,RawShares,RawUsage,GrpTRESRaw'.");
    } else if (cluster.pool_usage.resolution > 0 && snapshot.has_usage) {
        view.unseen.emplace_back(
            "The source has the usage of pools in whole minutes, so figures that are close may be "
            "in another order than on the controller.");
    }
    if (!snapshot.whole_tree && !cluster.tree.empty()) {
        view.unseen.emplace_back(
            "Without the whole tree, a FairShare in a pool shows only in the term of a job that "
            "waits there.");
    }
    return view;
}

std::string in_viewed_pool(const Snapshot& view) {
    if (view.viewed_pool.empty()) return {};
    const bool is_default = view.viewed_pool == default_pool_name;
    return in_pool({.pools = {{}, {.name = view.viewed_pool}}}, is_default ? default_pool : 1);
}

}  // namespace fairway
