// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/stand_ins.hpp"

#include <algorithm>
#include <cmath>

#include "core/levels.hpp"

namespace fairway {
namespace {

/// The shares at an account's level that no listed member holds.
std::uint32_t unseen_shares(const Cluster& cluster, const Standings& standings,
                            const Levels& levels, Index account) {
    // Outside Fair Tree, NormShares is the product of the parts at every level above.
    const bool is_product = cluster.settings.flags.algorithm != Algorithm::fair_tree && account > 0;
    const double whole = is_product ? standings.rows[account].norm_shares : 1;
    double largest = 0;
    double total = 0;
    for (const Index member : levels.members(account)) {
        const double part = standings.rows[member].norm_shares / whole;
        if (cluster.tree[member].uses_parent() || !(part > largest)) continue;
        largest = part;
        total = std::round(cluster.tree[member].shares / part);
    }
    const double unseen = total - static_cast<double>(levels.shares(account));
    return static_cast<std::uint32_t>(std::clamp(unseen, 0.0, parent_shares - 1.0));
}

}  // namespace

ShareTree with_stand_ins(const Snapshot& snapshot, const Standings& standings) {
    const ShareTree& listed = snapshot.cluster.tree;
    const Levels levels{listed};
    std::vector<Usage> claimed(listed.size());
    for (Index at = 1; at < listed.size(); ++at) claimed[listed[at].parent] += listed[at].usage;

    ShareTree tree = listed;
    for (Index at = 0; at < listed.size(); ++at) {
        if (listed[at].is_user) continue;
        const Association others{.parent = at,
                                 .shares = unseen_shares(snapshot.cluster, standings, levels, at),
                                 .usage = std::max(listed[at].usage - claimed[at], 0.0),
                                 .is_user = true};
        if (others.shares > 0 || others.usage > 0) tree.push_back(others);
    }
    return tree;
}

}  // namespace fairway
