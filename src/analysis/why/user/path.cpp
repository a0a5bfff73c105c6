// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/why/user/path.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <unordered_map>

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

/// Where the users ahead cannot be counted, an account decides if it is over its share, and further
/// than any other level that is in doubt.
void mark_by_level(const Inquiry& inquiry, Path& path) {
    PathStep* lowest = nullptr;
    double level = 1;
    for (PathStep& step : path) {
        const double own = inquiry.standings.rows[step.association].level_fs;
        if (step.users_ahead || !(own < level)) continue;
        level = own;
        lowest = &step;
    }
    if (lowest != nullptr && !inquiry.cluster.tree[lowest->association].is_user)
        lowest->decides = true;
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
                                  ? (best[at] > 0 ? best[owner] - best[at] : not_known)
                                  : std::abs(usage_over_shares(at) - usage_over_shares(owner));
        PathStep& step = path.emplace_back(PathStep{.association = at});
        all_seen = all_seen && !std::isnan(effect);
        if (effect >= 0 && ranks_known(inquiry)) {
            step.users_ahead =
                static_cast<std::uint32_t>(std::llround(effect * inquiry.standings.users));
        }
        if (effect > largest) {
            largest = effect;
            deciding = path.size() - 1;
        }
    }
    const bool outweighs_the_rest = fair_tree && 2 * largest > 1 - rows[association].fair_share;
    if (all_seen || outweighs_the_rest) {
        if (largest > 0) path[deciding].decides = true;
    } else if (fair_tree) {
        mark_by_level(inquiry, path);
    }
    std::ranges::reverse(path);
    return path;
}

std::vector<Consumer> heaviest_users(const Inquiry& inquiry, Index account) {
    const ShareTree& tree = inquiry.cluster.tree;
    if (!usage_known(inquiry.snapshot, account)) return {};
    std::vector<Consumer> users;
    std::unordered_map<std::string_view, std::size_t> places;
    for (const Index at : subtree_of(tree, account)) {
        if (!tree[at].is_user || !(tree[at].usage > 0)) continue;
        const std::string& name = inquiry.cluster.names[at].user;
        // Two names that sshare cut alike may be two people's.
        const std::size_t place = name.ends_with('+')
                                      ? users.size()
                                      : places.try_emplace(name, users.size()).first->second;
        Consumer& user = place < users.size() ? users[place] : users.emplace_back();
        user.associations.push_back(at);
        user.part =
            std::min(user.part + normalised_usage(tree[at].usage, tree[account].usage), 1.0);
    }
    std::stable_sort(users.begin(), users.end(), [](auto& a, auto& b) { return a.part > b.part; });
    users.resize(std::min<std::size_t>(users.size(), 3));
    return users;
}

std::vector<Index> subtree_of(const ShareTree& tree, Index account) {
    std::vector<Index> found{account};
    std::vector<bool> inside(tree.size());
    inside[account] = true;
    for (Index at = account + 1; at < tree.size(); ++at) {
        inside[at] = inside[tree[at].parent];
        if (inside[at]) found.push_back(at);
    }
    return found;
}

bool usage_known(const Snapshot& snapshot, Index association) {
    return snapshot.has_usage && is_listed(snapshot, association);
}

}  // namespace fairway::why
