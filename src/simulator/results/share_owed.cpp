// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/results/share_owed.hpp"

#include <numeric>

#include "core/algorithms/classic.hpp"
#include "core/levels.hpp"

namespace fairway::simulator {

std::vector<double> shares_owed(ShareTree tree, std::vector<bool> active) {
    for (auto at = static_cast<Index>(tree.size()); at-- > 1;) {
        if (active[at]) active[tree[at].parent] = true;
        if (!active[at]) tree[at].shares = 0;
    }
    // Classic NormShares is a part of the whole cluster, where Fair Tree's is one of a level.
    const Standings standings = rate_classic(tree, Algorithm::classic, 1);
    const Levels levels{tree};
    std::vector<double> sharers(tree.size());
    for (Index at = 1; at < tree.size(); ++at) {
        if (tree[at].is_user && active[at]) ++sharers[levels.owner(at)];
    }

    std::vector<double> owed(tree.size());
    for (Index at = 1; at < tree.size(); ++at) {
        if (!tree[at].is_user || !active[at]) continue;
        const Index owner = levels.owner(at);
        const double whole = owner == 0 ? 1 : standings.rows[owner].norm_shares;
        owed[at] = tree[at].uses_parent() ? whole / sharers[owner] : standings.rows[at].norm_shares;
    }
    const double total = std::accumulate(owed.begin(), owed.end(), 0.0);
    for (double& part : owed) part = fraction(part, total);
    return owed;
}

}  // namespace fairway::simulator
