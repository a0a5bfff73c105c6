// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/standings.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "core/algorithms/classic.hpp"
#include "core/algorithms/fair_tree.hpp"
#include "core/fair_share.hpp"
#include "core/levels.hpp"

namespace fairway {
namespace standings_detail {
namespace {

constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
constexpr std::array figures{&Standing::norm_shares,     &Standing::norm_usage,
                             &Standing::effective_usage, &Standing::level_fs,
                             &Standing::fair_share,      &Standing::job_factor};

void fill(double& figure, double value) {
    if (std::isnan(figure)) figure = value;
}

void derive_fair_tree(const Snapshot& snapshot, Index at, Index owner, Standing& row) {
    const ShareTree& tree = snapshot.cluster.tree;
    const bool has_usage = snapshot.has_usage && is_listed(snapshot, at);
    // RawUsage has more digits than EffectvUsage, unless it is small or the owner is not the real
    // one.
    double part = row.effective_usage;
    if (has_usage && is_listed(snapshot, owner)) {
        const double exact = fraction(tree[at].usage, tree[owner].usage);
        if (!(std::abs(exact - part) > printed_rounding)) part = exact;
    }
    fill(row.effective_usage, part);
    if (tree[at].uses_parent()) {
        fill(row.level_fs, std::numeric_limits<double>::infinity());
    } else if (!std::isnan(row.norm_shares) && !std::isnan(part) &&
               (part > 0 || !has_usage || tree[at].usage == 0)) {
        fill(row.level_fs, level_fair_share(row.norm_shares, part));
    }
}

void derive_from_columns(const Snapshot& snapshot, Standings& standings) {
    const ShareTree& tree = snapshot.cluster.tree;
    const Settings& settings = snapshot.cluster.settings;
    const Levels levels{tree};
    for (Index at = 1; at < tree.size(); ++at) {
        Standing& row = standings.rows[at];
        if (snapshot.has_usage && is_listed(snapshot, at) && is_listed(snapshot, 0)) {
            fill(row.norm_usage, normalised_usage(tree[at].usage, tree[0].usage));
        }
        if (settings.flags.algorithm == Algorithm::fair_tree) {
            derive_fair_tree(snapshot, at, levels.owner(at), row);
        } else if (!std::isnan(row.norm_shares) && !std::isnan(row.effective_usage)) {
            fill(row.fair_share,
                 classic_factor(row.effective_usage, row.norm_shares, settings.dampening));
        }
        fill(row.job_factor, row.fair_share);
    }
}

}  // namespace
}  // namespace standings_detail

bool is_listed(const Snapshot& snapshot, Index association) {
    return !std::binary_search(snapshot.implied.begin(), snapshot.implied.end(), association);
}

std::uint32_t users_that_fit_ranks(const ShareTree& tree, const Standings& standings,
                                   std::uint32_t at_least) {
    // Beyond this, six decimals fit almost any count.
    constexpr std::uint32_t most = 200'000;
    std::vector<double> factors;
    for (Index at = 0; at < tree.size(); ++at) {
        const double factor = standings.rows[at].fair_share;
        if (tree[at].is_user && factor > 0) factors.push_back(factor);
    }
    for (std::uint32_t users = std::max(at_least, 1U); !factors.empty() && users <= most; ++users) {
        const auto misfit = std::find_if(factors.begin(), factors.end(), [users](double factor) {
            return std::abs(factor - std::round(factor * users) / users) > printed_rounding;
        });
        if (misfit == factors.end()) return users;
        // It is likely to rule out the next count too.
        std::iter_swap(factors.begin(), misfit);
    }
    return 0;
}

Standings completed_standings(const Snapshot& snapshot) {
    using standings_detail::unknown;
    const ShareTree& tree = snapshot.cluster.tree;
    Standings result = snapshot.reported.value_or(Standings{});
    result.rows.resize(tree.size(), {unknown, unknown, unknown, unknown, unknown, unknown});
    if (tree.empty()) return result;

    if (snapshot.whole_tree) {
        const Standings fresh = fair_share(tree, snapshot.cluster.settings);
        for (Index at = 0; at < tree.size(); ++at) {
            for (const auto figure : standings_detail::figures) {
                standings_detail::fill(result.rows[at].*figure, fresh.rows[at].*figure);
            }
        }
        result.users = fresh.users;
        return result;
    }
    standings_detail::derive_from_columns(snapshot, result);
    if (snapshot.cluster.settings.flags.algorithm == Algorithm::fair_tree) {
        result.users = users_that_fit_ranks(tree, result, result.users);
    }
    return result;
}

Standings best_standings(const Snapshot& snapshot) {
    if (!snapshot.whole_tree || !snapshot.has_settings) return completed_standings(snapshot);
    return fair_share(snapshot.cluster.tree, snapshot.cluster.settings);
}

}  // namespace fairway
