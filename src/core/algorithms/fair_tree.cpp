// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/algorithms/fair_tree.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <span>

#include "core/levels.hpp"

namespace fairway {
namespace {

constexpr double idle_level_fs = std::numeric_limits<double>::infinity();

/// Everything but the ranks.
Standings level_figures(const ShareTree& tree, const Levels& levels) {
    Standings result;
    result.rows.reserve(tree.size());
    result.rows.push_back(
        {.norm_usage = normalised_usage(tree[0].usage, tree[0].usage), .effective_usage = 1});
    for (Index at = 1; at < tree.size(); ++at) {
        const Association& association = tree[at];
        const Index owner = levels.owner(at);
        Standing& row = result.rows.emplace_back();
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

    static void sort(std::span<Entry> level) {
        constexpr std::size_t most_counted = 48;
        if (level.size() < 2) return;
        if (level.size() > most_counted) {
            std::sort(level.begin(), level.end(),
                      [](const Entry& a, const Entry& b) { return a.level_fs < b.level_fs; });
            return;
        }
        // Counting the smaller ones has no branch to guess wrongly, and so wins on a small level.
        using Pair [[gnu::vector_size(16)]] = double;
        using Counts [[gnu::vector_size(16)]] = std::int64_t;
        // std::array would drop the vector attribute. Only what has been written is read.
        std::array<Entry, most_counted> unsorted;
        Pair keys[most_counted / 2];
        std::copy(level.begin(), level.end(), unsorted.begin());
        const std::size_t pairs = (level.size() + 1) / 2;
        for (std::size_t at = 0; at < pairs; ++at) {
            keys[at] = Pair{level[2 * at].level_fs,
                            2 * at + 1 < level.size() ? level[2 * at + 1].level_fs : idle_level_fs};
        }
        std::array<std::uint8_t, most_counted> ties{};
        for (const Entry& entry : std::span{unsorted}.first(level.size())) {
            Counts counts{};
            for (std::size_t at = 0; at < pairs; ++at) counts -= keys[at] < entry.level_fs;
            const auto below = static_cast<std::size_t>(counts[0] + counts[1]);
            level[below + ties[below]++] = entry;
        }
    }

    /// Merges the members of `accounts_` into one new level.
    void open_level() {
        const std::size_t floor = waiting_.size();
        for (const Index account : accounts_) {
            for (const Index member : levels_.members(account)) {
                waiting_.push_back({standings_.rows[member].level_fs, member});
            }
        }
        sort(std::span{waiting_}.subspan(floor));
        floors_.push_back(floor);
        accounts_.clear();
    }

    [[nodiscard]] bool ties(const Entry& best, const Entry& next) const {
        if (levels_tie(best.level_fs, next.level_fs)) return true;
        // Few come this close, so the rest costs a tree without lost bits nothing.
        constexpr double widest = 1e-4;
        const double gap = best.level_fs - next.level_fs;
        if (!(gap < widest * next.level_fs)) return false;
        int lost = std::max(tree_[best.association].lost_bits, tree_[next.association].lost_bits);
        const Index owner = levels_.owner(best.association);
        if (const Index other = levels_.owner(next.association); other != owner) {
            lost = std::max<int>({lost, tree_[owner].lost_bits, tree_[other].lost_bits});
        }
        return gap < std::ldexp(tie_tolerance, lost) * next.level_fs;
    }

    void take_tied_group() {
        const Entry best = waiting_.back();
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
        } while (waiting_.size() > floors_.back() && ties(best, waiting_.back()));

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
    return left == right || std::abs(left - right) < tie_tolerance * std::min(left, right);
}

Standings rank_fair_tree(const ShareTree& tree) {
    if (tree.empty()) return {};
    const Levels levels{tree};
    Standings result = level_figures(tree, levels);
    RankWalk{tree, levels, result}.run();
    return result;
}

}  // namespace fairway
