// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/pools.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <string_view>
#include <unordered_map>

#include "base/text.hpp"
#include "core/algorithms/fair_tree.hpp"
#include "core/fair_share.hpp"

namespace fairway {
namespace {

std::span<const Usage> carried_usage(const PooledTree& site, Index pool) {
    const auto found = site.usage.by_pool.find(site.pools[pool].name);
    if (found == site.usage.by_pool.end()) return {};
    return std::span{found->second}.first(std::min(found->second.size(), site.tree.size()));
}

/// What the subtraction knows of one association.
struct PoolRemainder {
    /// In the named pools.
    Usage taken = 0;
    /// Its children's in the default pool.
    Usage below = 0;
    /// How far rounding may have moved its usage in the default pool.
    Usage doubt = 0;
};

void leave_default_usage(const PooledTree& site, ShareTree& tree) {
    // Slurm saves and sends usage with six decimals, and each restart rounds to them again.
    constexpr Usage saved_rounding = 1e-5;
    std::vector<PoolRemainder> rows(tree.size());
    for (Index pool = default_pool + 1; pool < site.pools.size(); ++pool) {
        const std::span<const Usage> usage = carried_usage(site, pool);
        for (std::size_t at = 0; at < usage.size(); ++at)
            rows[at].taken += std::max(0.0, usage[at]);
    }
    const Usage cut_off = site.usage.resolution * static_cast<double>(site.pools.size() - 1);
    for (std::size_t at = tree.size(); at-- > 0;) {
        Association& own = tree[at];
        PoolRemainder& row = rows[at];
        if (row.taken > 0) {
            row.doubt += saved_rounding + tie_tolerance * own.usage;
            own.usage = std::max(own.usage - row.taken, 0.0);
            // What is only rounding must not make the idle look busy. Figures that were cut off are
            // each too high, so their sum is no better than the account's own.
            const bool sums = cut_off == 0 || row.below == 0;
            if (sums && own.usage <= row.below + row.doubt + cut_off) own.usage = row.below;
            if (own.usage > 0) {
                const int lost = std::ilogb(row.doubt / tie_tolerance) - std::ilogb(own.usage) + 2;
                own.lost_bits = static_cast<std::uint8_t>(std::clamp(lost, 0, 53));
            }
        }
        if (own.parent == no_index) continue;
        rows[own.parent].below += own.usage;
        rows[own.parent].doubt += row.doubt;
    }
}

}  // namespace

std::vector<const PoolShare*> pool_share_lines(const UsagePool& pool,
                                               std::span<const AssociationName> names) {
    std::unordered_map<std::string_view, const PoolShare*> accounts;
    std::unordered_multimap<std::string_view, const PoolShare*> users;
    for (const PoolShare& line : pool.shares) {
        if (line.user.empty()) {
            accounts.emplace(line.account, &line);
        } else {
            users.emplace(line.user, &line);
        }
    }
    std::vector<const PoolShare*> lines(names.size());
    for (std::size_t at = 0; at < names.size(); ++at) {
        const AssociationName& name = names[at];
        if (name.user.empty()) {
            const auto found = accounts.find(lower_case(name.account));
            if (found != accounts.end()) lines[at] = found->second;
            continue;
        }
        if (users.empty()) continue;
        for (auto [each, end] = users.equal_range(lower_case(name.user)); each != end; ++each) {
            const std::string& account = each->second->account;
            if (account.empty() ? lines[at] == nullptr : equal_ignoring_case(account, name.account))
                lines[at] = each->second;
        }
    }
    return lines;
}

ShareTree pool_tree(const PooledTree& site, Index pool) {
    ShareTree tree = site.tree;
    if (pool == default_pool) {
        leave_default_usage(site, tree);
    } else {
        const std::span<const Usage> usage = carried_usage(site, pool);
        for (std::size_t at = 0; at < tree.size(); ++at) {
            tree[at].usage = at < usage.size() ? std::max(0.0, usage[at]) : 0;
        }
    }
    if (site.pools[pool].shares.empty()) return tree;
    const auto lines = pool_share_lines(site.pools[pool], site.names);
    for (std::size_t at = 1; at < std::min(lines.size(), tree.size()); ++at) {
        if (lines[at] != nullptr) tree[at].shares = lines[at]->shares;
    }
    return tree;
}

bool has_pool(const Cluster& cluster, std::span<const Job> jobs, Index partition) {
    return std::ranges::any_of(jobs, [&](const Job& job) {
        return cluster.pool_of(job.partition) == cluster.pool_of(partition);
    });
}

std::vector<RatedPool> rate_pools(const PooledTree& site, const Settings& settings) {
    std::vector<RatedPool> rated(site.pools.size());
    for (Index pool = 0; pool < rated.size(); ++pool) {
        rated[pool].tree = pool_tree(site, pool);
        rated[pool].standings = fair_share(rated[pool].tree, settings);
    }
    return rated;
}

}  // namespace fairway
