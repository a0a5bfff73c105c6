// SPDX-License-Identifier: GPL-2.0-or-later
#include "sources/saved_output.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/algorithms/classic.hpp"
#include "core/fair_share.hpp"
#include "core/levels.hpp"
#include "core/stand_ins.hpp"
#include "core/standings.hpp"

namespace fairway {
namespace saved_output {
namespace {

/// Whether the row can tell the classic formula from a rank, as halves and quarters cannot.
bool tells_formula(const Standing& row) {
    if (!(row.fair_share > 0 && row.fair_share < 1 && row.effective_usage > printed_rounding &&
          row.norm_shares > printed_rounding)) {
        return false;
    }
    const double halvings = -std::log2(row.fair_share);
    return std::abs(halvings - std::round(halvings)) > 1e-3;
}

bool follows_formula(const Standing& row, std::uint32_t dampening) {
    const auto factor = [&](double towards) {
        return classic_factor(row.effective_usage - towards, row.norm_shares + towards, dampening) +
               towards;
    };
    return factor(-printed_rounding) <= row.fair_share &&
           row.fair_share <= factor(printed_rounding);
}

/// The dampening factor under which every row follows the classic formula, if there is one.
std::optional<std::uint32_t> dampening_that_fits(const Standings& reported) {
    const Standing* sharpest = nullptr;
    const auto sharpness = [](const Standing& row) {
        return std::min({row.fair_share, 1 - row.fair_share, row.effective_usage, row.norm_shares});
    };
    for (const Standing& row : reported.rows) {
        if (tells_formula(row) && (sharpest == nullptr || sharpness(row) > sharpness(*sharpest))) {
            sharpest = &row;
        }
    }
    if (sharpest == nullptr) return std::nullopt;
    const double undamped = sharpest->effective_usage / sharpest->norm_shares;
    const auto dampening = static_cast<std::uint32_t>(
        std::clamp(std::round(undamped / -std::log2(sharpest->fair_share)), 1.0, 65535.0));
    const bool fits = std::all_of(reported.rows.begin(), reported.rows.end(), [&](const auto& row) {
        return !tells_formula(row) || follows_formula(row, dampening);
    });
    return fits ? std::optional{dampening} : std::nullopt;
}

/// How far one column is from the tree's own figures at worst, beyond what rounding explains.
double misfit(const ShareTree& tree, const Standings& reported, const Standings& fresh,
              double Standing::*figure) {
    double worst = 0;
    for (Index at = 1; at < tree.size(); ++at) {
        const double apart = std::abs(reported.rows[at].*figure - fresh.rows[at].*figure);
        if (apart > printed_rounding) worst = std::max(worst, apart);
    }
    return worst;
}

/// Sets the algorithm to the one of `candidates` that comes closest to the reported figures.
void choose_algorithm(Snapshot& snapshot, const Standings& reported,
                      std::initializer_list<Algorithm> candidates) {
    const ShareTree& tree = snapshot.cluster.tree;
    Settings& settings = snapshot.cluster.settings;
    Algorithm closest = *candidates.begin();
    double least = HUGE_VAL;
    for (const Algorithm candidate : candidates) {
        settings.flags.algorithm = candidate;
        // Whether the tree is whole is not known yet.
        const Standings fresh = fair_share(with_stand_ins(snapshot, reported), settings);
        const double apart = misfit(tree, reported, fresh, &Standing::norm_shares) +
                             misfit(tree, reported, fresh, &Standing::effective_usage) +
                             misfit(tree, reported, fresh, &Standing::fair_share);
        if (apart < least) closest = candidate;
        least = std::min(least, apart);
    }
    settings.flags.algorithm = closest;
}

void infer_settings(Snapshot& snapshot, const Standings& reported) {
    const ShareTree& tree = snapshot.cluster.tree;
    Settings& settings = snapshot.cluster.settings;
    bool has_levels = false;
    bool rates_accounts = false;
    bool ranks_users = false;
    for (Index at = 0; at < tree.size(); ++at) {
        const Standing& row = reported.rows[at];
        has_levels |= row.level_fs > 0 && !tree[at].uses_parent();
        (tree[at].is_user ? ranks_users : rates_accounts) |= row.fair_share > 0;
    }
    if (has_levels) return;

    const std::optional<std::uint32_t> dampening = dampening_that_fits(reported);
    settings.dampening = dampening.value_or(1);
    if (dampening || rates_accounts) {
        settings.flags.algorithm = Algorithm::classic;
        if (!snapshot.whole_tree) return;
        choose_algorithm(snapshot, reported, {Algorithm::classic, Algorithm::depth_oblivious});
    } else if (!ranks_users && snapshot.whole_tree) {
        // Root's NormShares is 0 under Fair Tree, so 0 settles it; old releases print 1 for all.
        if (reported.rows[0].norm_shares == 0) return;
        choose_algorithm(snapshot, reported,
                         {Algorithm::fair_tree, Algorithm::classic, Algorithm::depth_oblivious});
    }
}

void note_assumed_settings(Snapshot& snapshot, const Standings& reported) {
    const bool settled =
        std::any_of(reported.rows.begin(), reported.rows.end(),
                    [](const auto& row) { return row.fair_share > 0 || row.level_fs > 0; });
    if (settled) return;
    const bool fair_tree = snapshot.cluster.settings.flags.algorithm == Algorithm::fair_tree;
    snapshot.unseen.push_back(std::string{settings_are_assumed} +
                              (fair_tree ? "Fair Tree" : "FairShareDampeningFactor=1") +
                              " is assumed.");
}

/// Whether some account has usage and nobody under it. Deleting all its users leaves that too, but
/// far more often sshare was run without -a.
bool has_unexplained_usage(const ShareTree& tree) {
    std::vector<bool> has_member(tree.size());
    for (Index at = 1; at < tree.size(); ++at) has_member[tree[at].parent] = true;
    for (Index at = 0; at < tree.size(); ++at) {
        if (!tree[at].is_user && !has_member[at] && tree[at].usage > 0) return true;
    }
    return false;
}

bool figures_show_whole_tree(const Snapshot& snapshot, const Standings& reported) {
    const ShareTree& tree = snapshot.cluster.tree;
    const Standings fresh = fair_share(tree, snapshot.cluster.settings);
    if (misfit(tree, reported, fresh, &Standing::norm_shares) > 0) return false;
    if (snapshot.cluster.settings.flags.algorithm == Algorithm::fair_tree) {
        std::uint32_t ranked = fresh.users;
        for (Index at = 1; at < tree.size(); ++at) {
            if (tree[at].is_user && awaits_cycle(snapshot, at)) --ranked;
        }
        const std::uint32_t users = users_that_fit_ranks(tree, reported, ranked);
        const bool best_is_listed =
            std::any_of(reported.rows.begin(), reported.rows.end(),
                        [](const Standing& row) { return row.fair_share == 1; });
        if (users > 0 && (users != ranked || !best_is_listed)) return false;
        if (users > 1) return true;
    }
    return !has_unexplained_usage(tree);
}

/// An account's usage is that of a member over the member's part of it. The largest part has the
/// most digits.
void estimate_implied_usage(Snapshot& snapshot, const Standings& reported) {
    ShareTree& tree = snapshot.cluster.tree;
    const bool fair_tree = snapshot.cluster.settings.flags.algorithm == Algorithm::fair_tree;
    std::vector<double> largest_part(tree.size());
    const auto estimate = [&](Index account, Usage usage, double part) {
        if (is_listed(snapshot, account) || !(part > largest_part[account]) || usage == 0) return;
        largest_part[account] = part;
        tree[account].usage = usage / std::min(part, 1.0);
    };
    for (auto at = static_cast<Index>(tree.size() - 1); at > 0; --at) {
        const Standing& row = reported.rows[at];
        if (row.norm_usage > 0) estimate(0, tree[at].usage, row.norm_usage);
        const bool settled = tree[at].parent == 0 && row.norm_usage > 0;
        if (fair_tree && !settled) estimate(tree[at].parent, tree[at].usage, row.effective_usage);
    }
    Usage listed = 0;
    for (Index at = 1; at < tree.size(); ++at) listed += tree[at].parent == 0 ? tree[at].usage : 0;
    if (!is_listed(snapshot, 0)) tree[0].usage = std::max(tree[0].usage, listed);
}

}  // namespace
}  // namespace saved_output

void infer_from_figures(Snapshot& snapshot) {
    if (!snapshot.reported || snapshot.cluster.tree.empty()) return;
    const Standings& reported = *snapshot.reported;
    saved_output::infer_settings(snapshot, reported);
    saved_output::note_assumed_settings(snapshot, reported);
    saved_output::estimate_implied_usage(snapshot, reported);
    if (snapshot.whole_tree && !saved_output::figures_show_whole_tree(snapshot, reported)) {
        snapshot.whole_tree = false;
        snapshot.unseen.emplace_back(
            "The file's figures show that it lacks some associations; sshare -a lists them all.");
    }
}

}  // namespace fairway
