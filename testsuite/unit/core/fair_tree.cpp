// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/algorithms/fair_tree.hpp"

#include <array>

#include "trees.hpp"

namespace fairway::test {
namespace {

SCENARIO(accounts_that_tie_have_their_users_ranked_together) {
    Tree tree;
    const Index idle = tree.user(root, 0);
    const Index a = tree.account(root);
    const Index b = tree.account(root);
    const std::array users{idle, tree.user(a, 10), tree.user(b, 30), tree.user(b, 70),
                           tree.user(a, 90)};
    const std::array expected{1.0, 0.8, 0.6, 0.4, 0.2};
    const auto rows = tree.under();
    for (std::size_t at = 0; at < users.size(); ++at) {
        EXPECT_PRINTED(rows[users[at]].fair_share, expected[at]);
    }
}

SCENARIO(ratios_that_are_equal_on_paper_tie_despite_rounding) {
    int rounded_apart = 0;
    for (std::uint32_t shares = 2; shares < 200; ++shares) {
        Tree tree;
        const Index small = tree.user(root, 0.1, 1);
        const Index large = tree.user(root, 0.1 * shares, shares);
        tree.user(root, 1000, 7);
        const auto rows = tree.under();
        if (rows[small].level_fs != rows[large].level_fs) ++rounded_apart;
        EXPECT_NEAR(rows[small].fair_share, 1.0, 0.0);
        EXPECT_NEAR(rows[large].fair_share, 1.0, 0.0);
    }
    ck_assert_int_gt(rounded_apart, 0);
}

SCENARIO(one_second_in_a_trillion_breaks_a_tie) {
    Tree tree;
    const Index less = tree.user(root, 1e12);
    const Index more = tree.user(root, 1e12 + 1);
    EXPECT_PRINTED(tree.under()[less].fair_share, 1.0);
    EXPECT_PRINTED(tree.under()[more].fair_share, 0.5);
}

SCENARIO(a_user_that_ties_with_an_account_ranks_with_its_best_user) {
    Tree tree;
    const Index alone = tree.user(root, 100);
    const Index lab = tree.account(root);
    const Index best = tree.user(lab, 10);
    const Index worst = tree.user(lab, 90);
    const auto rows = tree.under();
    EXPECT_PRINTED(rows[alone].fair_share, 1.0);
    EXPECT_PRINTED(rows[best].fair_share, 1.0);
    EXPECT_PRINTED(rows[worst].fair_share, 1.0 / 3);
}

SCENARIO(a_tie_with_an_empty_account_passes_to_nobody) {
    Tree tree;
    const Index idle = tree.user(root, 0);
    tree.account(root);
    const Index busy = tree.user(tree.account(root), 5);
    EXPECT_PRINTED(tree.under()[idle].fair_share, 1.0);
    EXPECT_PRINTED(tree.under()[busy].fair_share, 0.5);
}

SCENARIO(parent_users_rank_first_in_their_account) {
    Tree tree;
    const Index lab = tree.account(root, 3);
    tree.account(root, 1);
    const Index heir = tree.user(lab, 990, parent_shares);
    const Index modest = tree.user(lab, 10);
    const auto rows = tree.under();
    EXPECT_PRINTED(rows[heir].norm_shares, 0.75);
    EXPECT_PRINTED(rows[modest].norm_shares, 1.0);
    EXPECT_PRINTED(rows[heir].fair_share, 1.0);
    EXPECT_PRINTED(rows[modest].fair_share, 0.5);
}

SCENARIO(the_users_of_a_parent_account_compete_one_level_up) {
    Tree tree;
    const Index lab = tree.account(root);
    const Index inner = tree.account(tree.account(lab, parent_shares), parent_shares);
    const Index light = tree.user(inner, 10);
    const Index heavy = tree.user(inner, 70);
    const Index direct = tree.user(lab, 20);
    const auto rows = tree.under();
    EXPECT_PRINTED(rows[light].norm_shares, 1.0 / 3);
    EXPECT_PRINTED(rows[light].effective_usage, 0.1);
    EXPECT_PRINTED(rows[light].fair_share, 1.0);
    EXPECT_PRINTED(rows[direct].fair_share, 2.0 / 3);
    EXPECT_PRINTED(rows[heavy].fair_share, 1.0 / 3);
}

SCENARIO(no_shares_rank_last_even_when_idle) {
    Tree tree;
    const Index idle = tree.user(root, 0, 0);
    const Index busy = tree.user(root, 1e9);
    const auto rows = tree.under();
    EXPECT_NEAR(rows[idle].level_fs, 0.0, 0.0);
    EXPECT_PRINTED(rows[idle].fair_share, 0.5);
    EXPECT_PRINTED(rows[busy].fair_share, 1.0);
}

SCENARIO(an_idle_cluster_ranks_everybody_first) {
    Tree tree;
    const Index deep = tree.user(tree.account(tree.account(root, 5)), 0);
    const Index shallow = tree.user(tree.account(root, 1), 0, 9);
    const auto rows = tree.under();
    ck_assert(std::isinf(rows[deep].level_fs));
    EXPECT_PRINTED(rows[deep].fair_share, 1.0);
    EXPECT_PRINTED(rows[shallow].fair_share, 1.0);
}

SCENARIO(a_tree_without_users_has_no_ranks) {
    ck_assert(rank_fair_tree({}).rows.empty());
    ck_assert_uint_eq(rank_fair_tree(Tree{}.rows).users, 0);
}

SCENARIO(extreme_trees_give_finite_ordered_factors) {
    for (const Algorithm algorithm :
         {Algorithm::fair_tree, Algorithm::classic, Algorithm::depth_oblivious}) {
        Tree tree;
        Index bottom = tree.account(root, 0xfffffff0);
        tree.user(root, 4e18, 0xfffffff0);
        for (int depth = 0; depth < 200'000; ++depth) bottom = tree.account(bottom, 0xfffffff0);
        const Index light = tree.user(bottom, 1e18, 0xfffffff0);
        const Index heavy = tree.user(bottom, 3e18, 0xfffffff0);
        const auto rows = tree.under(algorithm);
        EXPECT_PRINTED(rows[light].norm_usage, 0.125);
        ck_assert(rows[light].job_factor <= 1);
        ck_assert(rows[light].job_factor > rows[heavy].job_factor);
        ck_assert(rows[heavy].job_factor > 0);
    }
}

SCENARIO(shares_that_halve_at_each_of_many_levels_stay_finite) {
    for (const Algorithm algorithm : {Algorithm::classic, Algorithm::depth_oblivious}) {
        Tree tree;
        Index bottom = root;
        for (int depth = 0; depth < 1200; ++depth) {
            tree.user(bottom, 0);
            bottom = tree.account(bottom);
        }
        tree.user(bottom, 1e18);
        for (const Standing& row : tree.under(algorithm)) {
            ck_assert(std::isfinite(row.effective_usage));
            ck_assert(row.job_factor >= 0 && row.job_factor <= 1);
        }
    }
}

/// GridUnesp's published `sshare -a`, with made-up names. The 122 other accounts are invented.
SCENARIO(the_reference_table) {
    Tree tree;
    tree.user(root, 0, 0);
    const Index startrek = tree.account(root, 10);
    const Index kirk = tree.user(startrek, 1761930.4);
    const Index picard = tree.user(startrek, 38237843.4);
    const Index spock = tree.user(startrek, 79315.4);
    const Index hogwarts = tree.account(root, 10);
    const std::array idle{tree.user(hogwarts, 0), tree.user(hogwarts, 0), tree.user(hogwarts, 0)};
    const Index hermione = tree.user(hogwarts, 8028212.4);
    const auto invent = [&tree](int accounts, int users, Usage each) {
        for (int count = 0; count < accounts; ++count) {
            const Index account = tree.account(root, 10);
            for (int user = 0; user < users; ++user) tree.user(account, each / users);
        }
    };
    invent(73, 11, 1e6);
    invent(5, 12, 2e7);
    invent(22, 5, 1e8);
    invent(22, 6, (4.630e9 - tree.rows[root].usage) / 22);

    const Standings standings = rank_fair_tree(tree.rows);
    ck_assert_uint_eq(standings.users, 1113);
    const auto expect = [&](Index at, double shares, double usage, double factor) {
        EXPECT_PRINTED(standings.rows[at].norm_shares, shares);
        EXPECT_PRINTED(standings.rows[at].effective_usage, usage);
        EXPECT_PRINTED(standings.rows[at].fair_share, factor);
    };
    expect(startrek, 0.008065, 0.008656, 0);
    expect(kirk, 0.333333, 0.043961, 0.220126);
    expect(picard, 0.333333, 0.954060, 0.219227);
    expect(spock, 0.333333, 0.001979, 0.221024);
    expect(hogwarts, 0.008065, 0.001734, 0);
    for (const Index user : idle) expect(user, 0.25, 0, 0.278527);
    expect(hermione, 0.25, 1, 0.275831);
    EXPECT_NEAR(standings.rows[startrek].level_fs, 0.93, 0.005);
    EXPECT_NEAR(standings.rows[hogwarts].level_fs, 4.65, 0.005);
}

}  // namespace
}  // namespace fairway::test
