// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/share_tree.hpp"

#include "support/check.hpp"

namespace fairway::test {
namespace {

using Order = std::vector<Index>;

SCENARIO(usage_is_added_to_every_ancestor_and_nobody_else) {
    ShareTree tree{{}, {.parent = 0}, {.parent = 1}, {.parent = 1}};
    add_usage(tree, 3, 5);
    add_usage(tree, 1, 2);
    const std::vector<Usage> expected{7, 7, 0, 5};
    for (Index at = 0; at < tree.size(); ++at) EXPECT_NEAR(tree[at].usage, expected[at], 0.0);
}

SCENARIO(parents_come_first_with_each_subtree_in_one_piece) {
    ck_assert((parents_first({4, 3, 1, no_index, 3, 1}, 3) == Order{3, 1, 2, 5, 4, 0}));
}

SCENARIO(orphans_and_loops_are_left_out) {
    ck_assert((parents_first({1, 0, 3, 2, 99, 5}, 0) == Order{0, 1}));
    ck_assert(parents_first({}, 0).empty());
}

SCENARIO(a_chain_of_a_million_accounts_is_ordered) {
    Order parents(1'000'000);
    for (Index at = 0; at < parents.size(); ++at) parents[at] = at + 1;
    const Order order = parents_first(parents, 999'999);
    ck_assert_uint_eq(order.size(), parents.size());
    ck_assert_uint_eq(order.back(), 0);
}

}  // namespace
}  // namespace fairway::test
