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
#include "core/stand_ins.hpp"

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

/// Six decimals leave few digits of a small figure, or none.
bool is_blurred(double printed) {
    return printed < 1e-3 && std::abs(printed * 1e6 - std::round(printed * 1e6)) < 1e-9;
}

/// Takes `exact`, which comes from RawShares and RawUsage, if it prints as `figure` did.
void sharpen(double& figure, double exact) {
    if (is_blurred(figure) && std::abs(exact - figure) < 0.5e-6) figure = exact;
}

/// The shares of a level in a partial tree show in the NormShares of its largest member.
void sharpen_norm_shares(const Snapshot& snapshot, Standings& standings) {
    const auto is_small = [](const Standing& row) { return is_blurred(row.norm_shares); };
    if (!snapshot.has_shares ||
        std::none_of(standings.rows.begin() + 1, standings.rows.end(), is_small))
        return;
    const Standings padded =
        fair_share(with_stand_ins(snapshot, standings), snapshot.cluster.settings);
    for (Index at = 1; at < standings.rows.size(); ++at) {
        sharpen(standings.rows[at].norm_shares, padded.rows[at].norm_shares);
    }
}

/// A NormShares of 0 may stand for a very small part, unless RawShares is 0 too.
bool norm_shares_known(const Snapshot& snapshot, Index at, const Standing& row) {
    return row.norm_shares > 0 ||
           (row.norm_shares == 0 && snapshot.has_shares && snapshot.cluster.tree[at].shares == 0);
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
    sharpen(row.effective_usage, part);
    if (tree[at].uses_parent()) {
        fill(row.level_fs, std::numeric_limits<double>::infinity());
    } else if (norm_shares_known(snapshot, at, row) && !std::isnan(part) &&
               (part > 0 || !has_usage || tree[at].usage == 0)) {
        const double level = level_fair_share(row.norm_shares, part);
        fill(row.level_fs, level);
        sharpen(row.level_fs, level);
    }
}

void derive_from_columns(const Snapshot& snapshot, Standings& standings) {
    const ShareTree& tree = snapshot.cluster.tree;
    const Settings& settings = snapshot.cluster.settings;
    const Levels levels{tree};
    sharpen_norm_shares(snapshot, standings);
    for (Index at = 1; at < tree.size(); ++at) {
        Standing& row = standings.rows[at];
        if (snapshot.has_usage && is_listed(snapshot, at) && is_listed(snapshot, 0)) {
            fill(row.norm_usage, normalised_usage(tree[at].usage, tree[0].usage));
        }
        if (settings.flags.algorithm == Algorithm::fair_tree) {
            derive_fair_tree(snapshot, at, levels.owner(at), row);
        } else if (norm_shares_known(snapshot, at, row) && !std::isnan(row.effective_usage)) {
            fill(row.fair_share,
                 classic_factor(row.effective_usage, row.norm_shares, settings.dampening));
        }
        fill(row.job_factor, row.fair_share);
    }
}

void fill_from_tree(const Snapshot& snapshot, Standings& standings) {
    const Standings fresh = fair_share(snapshot.cluster.tree, snapshot.cluster.settings);
    for (Index at = 0; at < fresh.rows.size(); ++at) {
        Standing& row = standings.rows[at];
        for (const auto figure : figures) fill(row.*figure, fresh.rows[at].*figure);
        for (const auto figure :
             {&Standing::norm_shares, &Standing::effective_usage, &Standing::level_fs}) {
            sharpen(row.*figure, fresh.rows[at].*figure);
        }
    }
    standings.users = fresh.users;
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
        standings_detail::fill_from_tree(snapshot, result);
    } else {
        standings_detail::derive_from_columns(snapshot, result);
    }
    if (snapshot.cluster.settings.flags.algorithm != Algorithm::fair_tree) return result;
    for (Index at = 1; at < tree.size(); ++at) {
        if (!tree[at].is_user || !awaits_cycle(snapshot, at)) continue;
        result.rows[at].fair_share = result.rows[at].job_factor = 0;
        if (result.users > 0) --result.users;
    }
    if (!snapshot.whole_tree) result.users = users_that_fit_ranks(tree, result, result.users);
    return result;
}

bool awaits_cycle(const Snapshot& snapshot, Index association) {
    if (!snapshot.reported || association == 0 ||
        snapshot.cluster.settings.flags.algorithm != Algorithm::fair_tree)
        return false;
    const Standing& row = snapshot.reported->rows[association];
    const Association& own = snapshot.cluster.tree[association];
    if (own.is_user && !std::isnan(row.fair_share)) {
        // Outside Fair Tree, which a file may not rule out, usage can bring FairShare to 0.
        return row.fair_share == 0 && !(row.effective_usage > 0);
    }
    const bool has_shares = row.norm_shares > 0 || (snapshot.has_shares && own.shares > 0);
    return row.level_fs == 0 && !(row.effective_usage > 0) && has_shares &&
           (own.is_user || !own.uses_parent());
}

Standings present_standings(const Snapshot& snapshot) {
    Standings result = completed_standings(snapshot);
    const ShareTree& tree = snapshot.cluster.tree;
    for (Index at = 1; at < tree.size(); ++at) {
        if (!awaits_cycle(snapshot, at)) continue;
        const bool idle = tree[at].usage == 0 || tree[at].uses_parent();
        result.rows[at].level_fs = tree[at].shares == 0 ? 0
                                   : idle               ? HUGE_VAL
                                                        : standings_detail::unknown;
    }
    return result;
}

Standings best_standings(const Snapshot& snapshot) {
    bool afresh = snapshot.knows("PriorityFlags");
    // The source's ranks are among fewer users than there are now.
    for (Index at = 1; at < snapshot.cluster.tree.size(); ++at)
        afresh |= awaits_cycle(snapshot, at);
    if (!snapshot.whole_tree || !afresh) return present_standings(snapshot);
    return fair_share(snapshot.cluster.tree, snapshot.cluster.settings);
}

}  // namespace fairway
