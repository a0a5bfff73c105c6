// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/fair_share.hpp"

#include "core/algorithms/classic.hpp"
#include "core/algorithms/fair_tree.hpp"

namespace fairway {

Standings fair_share(const ShareTree& tree, const Settings& settings) {
    if (settings.flags.algorithm == Algorithm::fair_tree) return rank_fair_tree(tree);
    return rate_classic(tree, settings.flags.algorithm, settings.dampening);
}

}  // namespace fairway
