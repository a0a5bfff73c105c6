// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/algorithms/classic.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/levels.hpp"

namespace fairway {
namespace {

/// The ratio of usage to shares is the owner's, times the association's own among its siblings.
/// Where the two pull in opposite directions, the second fades as the first leaves 1.
double depth_oblivious_usage(const PlaceInLevel& place) {
    if (!(place.norm_shares > 0 && place.norm_usage > 0 && place.owner_norm_shares > 0 &&
          place.owner_effective_usage > 0 && place.level_norm_usage > 0)) {
        return place.norm_usage;
    }
    constexpr double fading = 5;
    // Logarithms, because in a deep tree the ratios themselves overflow.
    const double owner = std::log(place.owner_effective_usage) - std::log(place.owner_norm_shares);
    const double local = std::log(place.norm_usage / place.level_norm_usage) -
                         std::log(place.norm_shares / place.owner_norm_shares);
    const double exponent = owner * local >= 0 ? 1 : 1 / (1 + std::pow(fading * owner, 2));
    return std::min(std::exp(owner + exponent * local + std::log(place.norm_shares)),
                    std::numeric_limits<double>::max());
}

}  // namespace

double classic_factor(double effective_usage, double norm_shares, std::uint32_t dampening) {
    if (!(norm_shares > 0)) return 0;
    return std::exp2(-effective_usage / norm_shares / std::max(dampening, 1U));
}

double effective_usage(const PlaceInLevel& place, Algorithm algorithm) {
    if (place.top_level) return place.norm_usage;
    if (place.uses_parent) return place.owner_effective_usage;
    if (algorithm == Algorithm::depth_oblivious) return depth_oblivious_usage(place);
    return place.norm_usage +
           (place.owner_effective_usage - place.norm_usage) * place.share_of_level;
}

Standings rate_classic(const ShareTree& tree, Algorithm algorithm, std::uint32_t dampening) {
    if (tree.empty()) return {};
    const Levels levels{tree};
    Standings result{.rows = std::vector<Standing>(tree.size())};
    auto& rows = result.rows;

    std::vector<double> level_usage(tree.size(), 0);
    for (Index at = 0; at < tree.size(); ++at) {
        rows[at].norm_usage = normalised_usage(tree[at].usage, tree[0].usage);
        if (at > 0 && !tree[at].uses_parent()) level_usage[levels.owner(at)] += rows[at].norm_usage;
    }

    rows[0].norm_shares = rows[0].effective_usage = 1;
    rows[0].fair_share = rows[0].job_factor = classic_factor(1, 1, dampening);
    for (Index at = 1; at < tree.size(); ++at) {
        const Index owner = levels.owner(at);
        const bool uses_parent = tree[at].uses_parent();
        const auto level_shares = static_cast<double>(levels.shares(owner));
        const double share = uses_parent ? 1 : fraction(tree[at].shares, level_shares);
        Standing& row = rows[at];
        row.norm_shares = rows[owner].norm_shares * share;
        row.effective_usage =
            effective_usage({.top_level = owner == 0,
                             .uses_parent = uses_parent,
                             .share_of_level = level_shares > 0 ? share : 1,
                             .norm_shares = row.norm_shares,
                             .norm_usage = row.norm_usage,
                             .level_norm_usage = level_usage[owner],
                             .owner_norm_shares = rows[owner].norm_shares,
                             .owner_effective_usage = rows[owner].effective_usage},
                            algorithm);
        row.fair_share = classic_factor(row.effective_usage, row.norm_shares, dampening);
        row.job_factor = uses_parent ? rows[owner].fair_share : row.fair_share;
        if (tree[at].is_user) ++result.users;
    }
    return result;
}

}  // namespace fairway
