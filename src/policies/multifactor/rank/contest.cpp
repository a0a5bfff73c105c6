// SPDX-License-Identifier: GPL-2.0-or-later
#include "policies/multifactor/rank/contest.hpp"

#include <algorithm>
#include <tuple>

#include "core/classic.hpp"
#include "core/levels.hpp"

namespace fairway::interleave {
namespace {

// Fair share cannot tell apart associations with no shares, nor those that use `parent`. These
// slopes leave them last and first, and let them take turns among themselves.
constexpr double slope_without_shares = 1e100;
constexpr double slope_of_a_tie = 1e-100;

/// The owners in the order that settles ties: by real fair share, then by their oldest job.
std::vector<Index> by_real_standing(std::span<const dry_run::Owner> owners,
                                    const Standings& standings) {
    std::vector<std::tuple<double, std::uint32_t, Index>> keys;
    keys.reserve(owners.size());
    for (Index at = 0; at < owners.size(); ++at) {
        const Index association = owners[at].association;
        const double factor = association == no_index ? 0 : standings.rows[association].job_factor;
        keys.emplace_back(-factor, owners[at].oldest_job, at);
    }
    std::sort(keys.begin(), keys.end());
    std::vector<Index> order;
    order.reserve(keys.size());
    for (const auto& key : keys) order.push_back(std::get<2>(key));
    return order;
}

}  // namespace

Contest::Contest(const RankInput& input, std::span<const dry_run::Owner> owners)
    : tree_(input.cluster.tree),
      standings_(input.standings),
      algorithm_(input.cluster.settings.flags.algorithm),
      nodes_{{.association = 0, .level = 0}},
      levels_(1),
      node_of_owner_(owners.size()) {
    dry_run::IndexMap accounts;
    accounts.set(0, 0);
    for (const Index owner : by_real_standing(owners, standings_)) {
        const Index association = owners[owner].association;
        const bool in_tree = association != no_index && association != 0;
        const Index parent = in_tree ? account_node(tree_[association].parent, accounts) : 0;
        const Index node = add_node(in_tree ? association : no_index, parent);
        nodes_[node].owner = owner;
        nodes_[node].charged = owners[owner].running;
        node_of_owner_[owner] = node;
        if (owners[owner].jobs > 0) take_seats(node);
    }
    for (Level& level : levels_) {
        level.keys.resize(level.members.size());
        level.order = dry_run::Tournament{level.members.size()};
    }
    for (std::size_t at = nodes_.size(); at-- > 1;) {
        nodes_[nodes_[at].parent].charged += nodes_[at].charged;
        set_term(nodes_[at]);
    }
    if (algorithm_ == Algorithm::depth_oblivious) {
        sum_level_usage();
    } else {
        post_all_keys();
    }
}

/// The node at whose level the children of `association` compete.
Index Contest::account_node(Index association, dry_run::IndexMap& known) {
    path_.clear();
    for (; known.find(association) == no_index; association = tree_[association].parent) {
        path_.push_back(association);
    }
    Index node = known.find(association);
    std::reverse(path_.begin(), path_.end());
    for (const Index account : path_) {
        if (!tree_[account].uses_parent()) {
            node = add_node(account, node);
            nodes_[node].level = static_cast<Index>(levels_.size());
            levels_.emplace_back();
        }
        known.set(account, node);
    }
    return node;
}

Index Contest::add_node(Index association, Index parent) {
    nodes_.push_back({.parent = parent, .association = association});
    return static_cast<Index>(nodes_.size() - 1);
}

void Contest::take_seats(Index node) {
    for (; node != 0 && nodes_[node].seat == no_index; node = nodes_[node].parent) {
        std::vector<Index>& members = levels_[nodes_[nodes_[node].parent].level].members;
        nodes_[node].seat = static_cast<Index>(members.size());
        members.push_back(node);
    }
}

void Contest::set_term(Node& node) const {
    const bool by_level = algorithm_ == Algorithm::fair_tree;
    const bool in_tree = node.association != no_index;
    const Association own = in_tree ? tree_[node.association] : Association{.shares = 0};
    const double norm_shares = in_tree ? standings_.rows[node.association].norm_shares : 0;
    if (by_level ? own.shares == 0 : !(norm_shares > 0)) {
        node.slope = slope_without_shares;
        node.term = node.slope * (1 + node.charged);
        return;
    }
    if (own.uses_parent()) {
        node.slope = slope_of_a_tie;
        // Outside Fair Tree, such a user directly under the root has the root's own factor.
        const bool as_root = !by_level && node.parent == 0;
        if (as_root) node.slope = 1;
        node.term = (as_root ? tree_[0].usage : 0) + node.slope * node.charged;
        return;
    }
    if (by_level) {
        node.slope = 1.0 / own.shares;
    } else if (algorithm_ == Algorithm::classic) {
        const double above = standings_.rows[nodes_[node.parent].association].norm_shares;
        const PlaceInLevel unit_of_usage{
            .top_level = node.parent == 0, .share_of_level = norm_shares / above, .norm_usage = 1};
        node.slope = effective_usage(unit_of_usage, algorithm_) / norm_shares;
    } else if (node.owner != no_index) {
        node.slope = 1 / norm_shares;
    }
    node.term = node.slope * (own.usage + node.charged);
}

void Contest::post_key(const Node& node) {
    Level& above = levels_[nodes_[node.parent].level];
    double key = node.term;
    if (node.level != no_index) {
        const Level& below = levels_[node.level];
        if (below.order.empty()) return above.order.vacate(node.seat);
        if (algorithm_ != Algorithm::fair_tree) key += below.keys[below.order.winner()];
    }
    above.keys[node.seat] = key;
    above.order.set(node.seat, key);
}

void Contest::post_all_keys() {
    for (std::size_t at = nodes_.size(); at-- > 1;) {
        if (nodes_[at].seat != no_index) post_key(nodes_[at]);
    }
}

void Contest::sum_level_usage() {
    if (tree_.empty()) return;
    const Levels levels{tree_};
    for (const Node& node : nodes_) {
        if (node.level == no_index) continue;
        for (const Index member : levels.members(node.association)) {
            if (!tree_[member].uses_parent()) levels_[node.level].usage += tree_[member].usage;
        }
    }
}

void Contest::rate_depth_oblivious() {
    std::vector<Usage> level_usage;
    level_usage.reserve(levels_.size());
    for (const Level& level : levels_) level_usage.push_back(level.usage);
    for (const Node& node : std::span{nodes_}.subspan(1)) {
        if (node.association == no_index || tree_[node.association].uses_parent()) continue;
        level_usage[nodes_[node.parent].level] += node.charged;
    }

    const Usage total = (tree_.empty() ? 0 : tree_[0].usage) + nodes_[0].charged;
    std::vector<double> effective(levels_.size(), 1);
    for (Node& node : std::span{nodes_}.subspan(1)) {
        if (node.seat == no_index || node.slope == slope_without_shares) continue;
        const Association& own = tree_[node.association];
        const Node& parent = nodes_[node.parent];
        const double norm_shares = standings_.rows[node.association].norm_shares;
        const double usage =
            effective_usage({.top_level = node.parent == 0 && !own.uses_parent(),
                             .uses_parent = own.uses_parent(),
                             .norm_shares = norm_shares,
                             .norm_usage = normalised_usage(own.usage + node.charged, total),
                             .level_norm_usage = fraction(level_usage[parent.level], total),
                             .owner_norm_shares = standings_.rows[parent.association].norm_shares,
                             .owner_effective_usage = effective[parent.level]},
                            algorithm_);
        if (node.level != no_index) {
            effective[node.level] = usage;
            continue;
        }
        constexpr double tie_breaker = 1e-9;
        node.slope = 1 / norm_shares;
        node.term = node.slope * usage * (total + tie_breaker * node.charged);
    }
    post_all_keys();

    // Exact for the first `effort / nodes` tasks, and about `effort` nodes for each doubling after.
    constexpr std::size_t effort = 1024;
    next_rating_ = charges_ + 1 + charges_ * nodes_.size() / effort;
}

Index Contest::best() {
    if (algorithm_ == Algorithm::depth_oblivious && charges_ >= next_rating_) {
        rate_depth_oblivious();
    }
    const Node* node = nodes_.data();
    while (node->level != no_index) {
        const Level& level = levels_[node->level];
        node = &nodes_[level.members[level.order.winner()]];
    }
    return node->owner;
}

void Contest::charge(Index owner, Usage cost, bool leaves) {
    ++charges_;
    nodes_[0].charged += cost;
    for (Index at = node_of_owner_[owner]; at != 0; at = nodes_[at].parent) {
        Node& node = nodes_[at];
        node.charged += cost;
        node.term += node.slope * cost;
        if (leaves && node.owner != no_index) {
            levels_[nodes_[node.parent].level].order.vacate(std::exchange(node.seat, no_index));
        } else {
            post_key(node);
        }
    }
}

}  // namespace fairway::interleave
