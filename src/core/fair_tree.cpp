// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/fair_tree.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/levels.hpp"

namespace fairway {
namespace {

constexpr double idle_level_fs = std::numeric_limits<double>::infinity();

/// Everything but the ranks.
Standings level_figures(const ShareTree& tree, const Levels& levels) {
    Standings result{.rows = std::vector<Standing>(tree.size())};
    result.rows[0].norm_usage = normalised_usage(tree[0].usage, tree[0].usage);
    result.rows[0].effective_usage = 1;
    for (Index at = 1; at < tree.size(); ++at) {
        const Association& association = tree[at];
        const Index owner = levels.owner(at);
        Standing& row = result.rows[at];
        row.norm_usage = normalised_usage(association.usage, tree[0].usage);
        row.effective_usage = fraction(association.usage, tree[owner].usage);
        if (association.uses_parent()) {
            row.norm_shares = result.rows[owner].norm_shares;
            row.level_fs = idle_level_fs;
        } else {
            row.norm_shares =
                fraction(association.shares, static_cast<double>(levels.shares(owner)));
            row.level_fs = level_fair_share(row.norm_shares, row.effective_usage);
        }
        if (association.is_user) ++result.users;
    }
    return result;
}

/// The depth-first walk, best first. `waiting_` is its stack, with the next to visit on top.
class RankWalk {
public:
    RankWalk(const ShareTree& tree, const Levels& levels, Standings& standings)
        : tree_(tree), levels_(levels), standings_(standings), unranked_(standings.users) {}

    void run() {
        accounts_.push_back(0);
        open_level();
        while (!floors_.empty()) {
            if (waiting_.size() > floors_.back()) {
                take_tied_group();
            } else {
                if (floors_.size() == shared_rank_depth_) shared_rank_depth_ = 0;
                floors_.pop_back();
            }
        }
    }

private:
    struct Entry {
        double level_fs;
        Index association;
    };

    /// Merges the members of `accounts_` into one new level.
    void open_level() {
        const std::size_t floor = waiting_.size();
        for (const Index account : accounts_) {
            for (const Index member : levels_.members(account)) {
                waiting_.push_back({standings_.rows[member].level_fs, member});
            }
        }
        std::sort(waiting_.begin() + static_cast<std::ptrdiff_t>(floor), waiting_.end(),
                  [](const Entry& a, const Entry& b) { return a.level_fs < b.level_fs; });
        floors_.push_back(floor);
        accounts_.clear();
    }

    void take_tied_group() {
        const double best = waiting_.back().level_fs;
        const std::uint32_t rank = shared_rank_depth_ > 0 ? last_rank_ : unranked_;
        bool ranked_a_user = false;
        do {
            const Index member = waiting_.back().association;
            waiting_.pop_back();
            if (tree_[member].is_user) {
                Standing& row = standings_.rows[member];
                row.fair_share = row.job_factor = fraction(rank, standings_.users);
                --unranked_;
                ranked_a_user = true;
            } else {
                accounts_.push_back(member);
            }
        } while (waiting_.size() > floors_.back() && levels_tie(best, waiting_.back().level_fs));

        if (ranked_a_user) {
            last_rank_ = rank;
            shared_rank_depth_ = accounts_.empty() ? 0 : floors_.size() + 1;
        }
        if (!accounts_.empty()) open_level();
    }

    const ShareTree& tree_;
    const Levels& levels_;
    Standings& standings_;
    std::vector<Entry> waiting_;
    /// Where each open level begins in `waiting_`.
    std::vector<std::size_t> floors_;
    std::vector<Index> accounts_;
    std::uint32_t unranked_;
    std::uint32_t last_rank_ = 0;
    /// The open level whose best user is owed `last_rank_`; 0 if none is.
    std::size_t shared_rank_depth_ = 0;
};

}  // namespace

double level_fair_share(double norm_shares, double effective_usage) {
    if (!(norm_shares > 0)) return 0;
    return effective_usage > 0 ? norm_shares / effective_usage : idle_level_fs;
}

bool levels_tie(double left, double right) {
    // Well above the rounding of three divisions, and below one CPU-second in 10^13.
    constexpr double tolerance = 1e-14;
    return left == right || std::abs(left - right) < tolerance * std::min(left, right);
}

Standings rank_fair_tree(const ShareTree& tree) {
    if (tree.empty()) return {};
    const Levels levels{tree};
    Standings result = level_figures(tree, levels);
    RankWalk{tree, levels, result}.run();
    return result;
}

}  // namespace fairway
