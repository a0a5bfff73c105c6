// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/algorithms/classic.hpp"

#include <array>

#include "trees.hpp"

namespace fairway::test {
namespace {

SCENARIO(a_sites_logged_factor_includes_dampening) {
    // The log rounds the shares to four digits.
    EXPECT_NEAR(classic_factor(0.111913, 0.002453, 10), 0.042337, 3e-5);
}

SCENARIO(the_classic_factor_halves_with_each_share_used) {
    EXPECT_NEAR(classic_factor(0, 0.2, 1), 1.0, 0.0);
    EXPECT_NEAR(classic_factor(0.2, 0.2, 1), 0.5, 0.0);
    EXPECT_NEAR(classic_factor(0.4, 0.2, 1), 0.25, 0.0);
    EXPECT_NEAR(classic_factor(0.4, 0.2, 2), 0.5, 0.0);
    EXPECT_NEAR(classic_factor(0, 0, 1), 0.0, 0.0);
}

/// The figures of the example in Slurm's guide to the classic algorithm.
SCENARIO(the_published_classic_example) {
    Tree tree;
    const Index a = tree.account(root, 40);
    const Index d = tree.account(root, 60);
    const Index c = tree.account(a, 10);
    const std::array users{tree.user(tree.account(a, 30), 200), tree.user(c, 250), tree.user(c, 0),
                           tree.user(tree.account(d, 25), 250), tree.user(tree.account(d, 35), 0)};
    tree.user(root, 300, 0);
    const std::array shares{0.3, 0.05, 0.05, 0.25, 0.35};
    const std::array usage{0.3875, 0.275, 0.15, 0.25, 0.145833};
    const std::array factors{0.408479, 0.022097, 0.125, 0.5, 0.749154};
    const auto rows = tree.under(Algorithm::classic);
    for (std::size_t at = 0; at < users.size(); ++at) {
        EXPECT_PRINTED(rows[users[at]].norm_shares, shares[at]);
        EXPECT_PRINTED(rows[users[at]].effective_usage, usage[at]);
        EXPECT_PRINTED(rows[users[at]].fair_share, factors[at]);
    }
    EXPECT_PRINTED(tree.under(Algorithm::classic, 2)[users[3]].fair_share, std::sqrt(0.5));
}

SCENARIO(a_parent_user_has_the_factor_of_its_account) {
    for (const Algorithm algorithm : {Algorithm::classic, Algorithm::depth_oblivious}) {
        Tree tree;
        tree.user(root, 50, 3);
        const Index lab = tree.account(root, 1);
        const Index idle = tree.user(lab, 0, parent_shares);
        const Index busy = tree.user(lab, 50, parent_shares);
        EXPECT_PRINTED(tree.under(algorithm)[idle].job_factor, 0.25);
        EXPECT_PRINTED(tree.under(algorithm)[busy].job_factor, 0.25);
    }
}

SCENARIO(depth_oblivious_ignores_levels_that_are_on_target) {
    for (const int depth : {1, 2, 30}) {
        Tree tree;
        tree.user(root, 100);
        Index bottom = root;
        for (int level = 0; level < depth; ++level) bottom = tree.account(bottom);
        const Index light = tree.user(bottom, 25);
        const Index heavy = tree.user(bottom, 75);
        const auto rows = tree.under(Algorithm::depth_oblivious);
        EXPECT_PRINTED(rows[light].fair_share, std::exp2(-0.5));
        EXPECT_PRINTED(rows[heavy].fair_share, std::exp2(-1.5));
    }
}

SCENARIO(depth_oblivious_fades_a_user_that_pulls_against_its_account) {
    Tree tree;
    tree.user(root, 25);
    const Index lab = tree.account(root);  // at 1.5 times its share
    const Index light = tree.user(lab, 15);
    const Index heavy = tree.user(lab, 60);
    const auto rows = tree.under(Algorithm::depth_oblivious);
    const double fading = 1 / (1 + 25 * std::log(1.5) * std::log(1.5));
    EXPECT_PRINTED(rows[heavy].fair_share, std::exp2(-1.5 * 1.6));
    EXPECT_PRINTED(rows[light].fair_share, std::exp2(-1.5 * std::pow(0.4, fading)));
}

}  // namespace
}  // namespace fairway::test
