// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/why/user/path.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/standings.hpp"

namespace fairway::why {
namespace {

constexpr double not_known = std::numeric_limits<double>::quiet_NaN();

/// The NormShares of a whole level add up to 1, but for sshare's six decimals.
bool level_is_whole(const Inquiry& inquiry, Index account) {
    if (inquiry.snapshot.whole_tree) return true;
    double shares = 0;
    double rounding = 0;
    for (const Index member : inquiry.levels.members(account)) {
        if (inquiry.cluster.tree[member].uses_parent()) continue;
        shares += inquiry.standings.rows[member].norm_shares;
        rounding += 1e-6;
    }
    return shares + rounding >= 1;
}

}  // namespace

std::vector<double> best_fair_shares(const Inquiry& inquiry) {
    const ShareTree& tree = inquiry.cluster.tree;
    std::vector<double> best(tree.size());
    for (auto at = static_cast<Index>(tree.size()); at-- > 1;) {
        if (tree[at].is_user) {
            best[at] = inquiry.standings.rows[at].fair_share;
        } else if (tree[at].uses_parent()) {
            continue;
        } else if (!level_is_whole(inquiry, at)) {
            best[at] = not_known;
        }
        double& owners = best[inquiry.levels.owner(at)];
        owners = std::isnan(best[at]) ? not_known : std::max(owners, best[at]);
    }
    if (!best.empty()) best[0] = 1;
    return best;
}

Path path_to(const Inquiry& inquiry, const std::vector<double>& best, Index association) {
    const auto& rows = inquiry.standings.rows;
    const bool fair_tree = inquiry.uses_fair_tree();
    const auto usage_over_shares = [&](Index at) {
        return at == 0 ? 1 : rows[at].effective_usage / rows[at].norm_shares;
    };
    Path path;
    std::size_t deciding = 0;
    double largest = 0;
    bool all_seen = true;
    for (Index at = association; at != 0; at = inquiry.levels.owner(at)) {
        const Index owner = inquiry.levels.owner(at);
        const double effect = fair_tree
                                  ? best[owner] - best[at]
                                  : std::abs(usage_over_shares(at) - usage_over_shares(owner));
        PathStep& step = path.emplace_back(PathStep{.association = at});
        all_seen = all_seen && !std::isnan(effect);
        if (effect >= 0 && rank_from_bottom(inquiry, association)) {
            step.users_ahead =
                static_cast<std::uint32_t>(std::llround(effect * inquiry.standings.users));
        }
        if (effect > largest) {
            largest = effect;
            deciding = path.size() - 1;
        }
    }
    const bool outweighs_the_rest = fair_tree && 2 * largest > 1 - rows[association].fair_share;
    if (largest > 0 && (all_seen || outweighs_the_rest)) path[deciding].decides = true;
    std::ranges::reverse(path);
    return path;
}

std::vector<Consumer> heaviest_users(const Inquiry& inquiry, Index account) {
    const ShareTree& tree = inquiry.cluster.tree;
    if (!usage_known(inquiry.snapshot, account)) return {};
    std::vector<Consumer> users;
    std::vector<bool> inside(tree.size());
    inside[account] = true;
    for (Index at = account + 1; at < tree.size(); ++at) {
        inside[at] = inside[tree[at].parent];
        if (inside[at] && tree[at].is_user && tree[at].usage > 0) {
            users.push_back({at, normalised_usage(tree[at].usage, tree[account].usage)});
        }
    }
    std::stable_sort(users.begin(), users.end(), [](auto& a, auto& b) { return a.part > b.part; });
    users.resize(std::min<std::size_t>(users.size(), 3));
    return users;
}

bool usage_known(const Snapshot& snapshot, Index association) {
    return snapshot.has_usage && is_listed(snapshot, association);
}

}  // namespace fairway::why
