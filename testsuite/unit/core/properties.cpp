// SPDX-License-Identifier: GPL-2.0-or-later
#include <algorithm>
#include <array>
#include <map>
#include <numeric>

#include "support/property.hpp"
#include "trees.hpp"

namespace fairway::test {
namespace {

constexpr std::array algorithms{Algorithm::fair_tree, Algorithm::classic,
                                Algorithm::depth_oblivious};

Index below(std::size_t count) {
    return *rc::gen::resize(100, rc::gen::inRange<Index>(0, static_cast<Index>(count)));
}

/// Few distinct values, so that ties are common. `odd_shares` allows 0 and `parent`. The last row
/// is a user.
Tree random_tree(bool odd_shares) {
    constexpr std::array<std::uint32_t, 7> shares{1, 1, 2, 3, 10, 0, parent_shares};
    const auto some_shares = [&] { return shares[below(odd_shares ? 7 : 5)]; };
    Tree tree;
    std::vector<Index> accounts{root};
    for (Index left = below(8); left > 0; --left) {
        const Index parent = accounts[below(accounts.size())];
        accounts.push_back(tree.account(parent, some_shares()));
    }
    for (Index left = below(25) + 1; left > 0; --left) {
        const Index parent = accounts[below(accounts.size())];
        const Usage usage = 10.0 * below(5);
        tree.user(parent, usage, some_shares());
    }
    return tree;
}

PROPERTY(under_fair_tree_siblings_norm_shares_add_up_to_1) {
    const Tree tree = random_tree(false);
    const auto rows = tree.under();
    std::map<Index, double> sums;
    for (Index at = 1; at < rows.size(); ++at) sums[tree.rows[at].parent] += rows[at].norm_shares;
    for (const auto& [parent, sum] : sums) RC_ASSERT(std::abs(sum - 1) < 1e-12);
}

PROPERTY(more_usage_never_improves_a_rank) {
    Tree tree = random_tree(true);
    const auto user = static_cast<Index>(tree.rows.size() - 1);
    // Without ties: those merge accounts, and breaking one can lift the last user of either.
    for (Index at = 1; at <= user; ++at) {
        if (tree.rows[at].is_user) add_usage(tree.rows, at, std::sqrt(at + 0.37));
    }
    Tree later = tree;
    add_usage(later.rows, user, 1 + below(100));
    for (const Algorithm algorithm : {Algorithm::fair_tree, Algorithm::classic}) {
        RC_ASSERT(later.under(algorithm)[user].job_factor <=
                  tree.under(algorithm)[user].job_factor + 1e-12);
    }
}

PROPERTY(the_order_of_the_input_changes_nothing) {
    const Tree tree = random_tree(true);
    std::vector<Index> place(tree.rows.size());
    std::iota(place.begin(), place.end(), 0);
    for (std::size_t at = place.size(); at > 1; --at) std::swap(place[at - 1], place[below(at)]);
    std::vector<Index> parents(place.size(), no_index);
    std::vector<Index> original(place.size());
    for (Index at = 0; at < place.size(); ++at) {
        original[place[at]] = at;
        if (at != root) parents[place[at]] = place[tree.rows[at].parent];
    }

    Tree shuffled{{}};
    std::vector<Index> moved(place.size());
    for (const Index next : parents_first(parents, place[root])) {
        Association row = tree.rows[original[next]];
        if (row.parent != no_index) row.parent = moved[row.parent];
        moved[original[next]] = static_cast<Index>(shuffled.rows.size());
        shuffled.rows.push_back(row);
    }
    RC_ASSERT(shuffled.rows.size() == tree.rows.size());
    for (const Algorithm algorithm : algorithms) {
        const auto before = tree.under(algorithm);
        const auto after = shuffled.under(algorithm);
        for (Index at = 0; at < before.size(); ++at) {
            RC_ASSERT(std::abs(before[at].fair_share - after[moved[at]].fair_share) < 1e-12);
        }
    }
}

PROPERTY(decay_alone_changes_no_factor) {
    const Tree tree = random_tree(true);
    Tree faded = tree;
    const double left = 1 / (1.1 + below(1000));
    for (Association& row : faded.rows) row.usage *= left;
    for (const Algorithm algorithm : algorithms) {
        const auto before = tree.under(algorithm);
        const auto after = faded.under(algorithm);
        for (Index at = 0; at < before.size(); ++at) {
            RC_ASSERT(std::abs(before[at].job_factor - after[at].job_factor) < 1e-9);
        }
    }
}

}  // namespace
}  // namespace fairway::test
