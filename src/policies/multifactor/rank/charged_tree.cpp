// SPDX-License-Identifier: GPL-2.0-or-later
#include <algorithm>
#include <cstddef>
#include <span>
#include <tuple>
#include <vector>

#include "core/algorithms/classic.hpp"
#include "core/levels.hpp"
#include "engine/dry_run/tournament.hpp"
#include "policies/multifactor/rank/multifactor.hpp"

namespace fairway::multifactor {
namespace {

// Fair share cannot tell apart associations with no shares, nor those that use `parent`. These
// slopes leave them last and first, and let them take turns among themselves.
constexpr double slope_without_shares = 1e100;
constexpr double slope_of_a_tie = 1e-100;

/// The owners in the order that settles ties: by real fair share, then by their oldest job.
std::vector<Index> by_real_standing(std::span<const dry_run::Owner> owners,
                                    const Standings& standings) {
    std::vector<std::tuple<double, std::uint32_t, Index>> keys;
    keys.reserve(owners.size());
    for (Index at = 0; at < owners.size(); ++at) {
        const Index association = owners[at].association;
        const double factor = association == no_index ? 0 : standings.rows[association].job_factor;
        keys.emplace_back(-factor, owners[at].oldest_job, at);
    }
    std::sort(keys.begin(), keys.end());
    std::vector<Index> order;
    order.reserve(keys.size());
    for (const auto& key : keys) order.push_back(std::get<2>(key));
    return order;
}

/// Tells which owner fair share ranks best, as charges are added to the real usage. It holds only
/// the owners and the accounts above them, and a charge costs one walk to the root.
///
/// Each level keeps its members in a tournament, lowest key first:
/// - Fair Tree compares usage over shares, which is the inverse of Level FS, level by level.
/// - The classic factor falls with EffectvUsage over NormShares. That is a sum with one term for
///   each ancestor, linear in its usage, so an account's key is its term plus its best member's.
/// - The depth-oblivious factor has no such form. Users' keys are worked out in full at intervals
///   that grow down the queue, and rise in step with their own charges in between.
class ChargedTree {
public:
    /// Running jobs are charged at once. The tree and standings must outlive it.
    ChargedTree(const ShareTree& tree, const Standings& standings, Algorithm algorithm,
                std::span<const dry_run::Owner> owners)
        : tree_(tree),
          standings_(standings),
          algorithm_(algorithm),
          competitors_{{.association = 0, .level = 0}},
          levels_(1),
          competitor_of_owner_(owners.size()) {
        dry_run::IndexMap accounts;
        accounts.set(0, 0);
        for (const Index owner : by_real_standing(owners, standings_)) {
            const Index association = owners[owner].association;
            const bool in_tree = association != no_index && association != 0;
            const Index parent =
                in_tree ? account_competitor(tree_[association].parent, accounts) : 0;
            const Index competitor = add_competitor(in_tree ? association : no_index, parent);
            competitors_[competitor].owner = owner;
            competitors_[competitor].charged = owners[owner].running;
            competitor_of_owner_[owner] = competitor;
            if (owners[owner].jobs > 0) take_seats(competitor);
        }
        for (Siblings& level : levels_) {
            level.keys.resize(level.members.size());
            level.order = dry_run::Tournament{level.members.size()};
        }
        for (std::size_t at = competitors_.size(); at-- > 1;) {
            competitors_[competitors_[at].parent].charged += competitors_[at].charged;
            set_term(competitors_[at]);
        }
        if (algorithm_ == Algorithm::depth_oblivious) {
            sum_level_usage();
        } else {
            post_all_keys();
        }
    }

    /// Among the owners that have jobs left, of which there must be one.
    [[nodiscard]] Index best() {
        if (algorithm_ == Algorithm::depth_oblivious && charges_ >= next_rating_) {
            rate_depth_oblivious();
        }
        const Competitor* competitor = competitors_.data();
        while (competitor->level != no_index) {
            const Siblings& level = levels_[competitor->level];
            competitor = &competitors_[level.members[level.order.winner()]];
        }
        return competitor->owner;
    }

    /// `leaves` says that the owner has no job left.
    void charge(Index owner, Usage cost, bool leaves) {
        ++charges_;
        competitors_[0].charged += cost;
        for (Index at = competitor_of_owner_[owner]; at != 0; at = competitors_[at].parent) {
            Competitor& competitor = competitors_[at];
            competitor.charged += cost;
            competitor.term += competitor.slope * cost;
            if (leaves && competitor.owner != no_index) {
                levels_[competitors_[competitor.parent].level].order.vacate(
                    std::exchange(competitor.seat, no_index));
            } else {
                post_key(competitor);
            }
        }
    }

private:
    /// An owner or an account. The root is first, and parents come before their children.
    struct Competitor {
        /// Its own term of the key, and what a unit of usage adds to that.
        double term = 0;
        double slope = 0;
        Usage charged = 0;
        Index parent = no_index;
        /// In its parent's level; `no_index` while it has no job to deal.
        Index seat = no_index;
        Index association = no_index;
        /// One of these two is set.
        Index owner = no_index;
        Index level = no_index;
    };

    struct Siblings {
        /// Competitors, by seat.
        std::vector<Index> members;
        std::vector<double> keys;
        dry_run::Tournament order;
        /// Depth-oblivious only: the real usage of the members that have shares.
        Usage usage = 0;
    };

    /// The competitor at whose level the children of `association` compete.
    Index account_competitor(Index association, dry_run::IndexMap& known) {
        path_.clear();
        for (; known.find(association) == no_index; association = tree_[association].parent) {
            path_.push_back(association);
        }
        Index competitor = known.find(association);
        std::ranges::reverse(path_);
        for (const Index account : path_) {
            if (!tree_[account].uses_parent()) {
                competitor = add_competitor(account, competitor);
                competitors_[competitor].level = static_cast<Index>(levels_.size());
                levels_.emplace_back();
            }
            known.set(account, competitor);
        }
        return competitor;
    }

    Index add_competitor(Index association, Index parent) {
        competitors_.push_back({.parent = parent, .association = association});
        return static_cast<Index>(competitors_.size() - 1);
    }

    void set_term(Competitor& competitor) const {
        const bool by_level = algorithm_ == Algorithm::fair_tree;
        const bool in_tree = competitor.association != no_index;
        const Association own = in_tree ? tree_[competitor.association] : Association{.shares = 0};
        const double norm_shares =
            in_tree ? standings_.rows[competitor.association].norm_shares : 0;
        if (by_level ? own.shares == 0 : !(norm_shares > 0)) {
            competitor.slope = slope_without_shares;
            competitor.term = competitor.slope * (1 + competitor.charged);
            return;
        }
        if (own.uses_parent()) {
            competitor.slope = slope_of_a_tie;
            // Outside Fair Tree, such a user directly under the root has the root's own factor.
            const bool as_root = !by_level && competitor.parent == 0;
            if (as_root) competitor.slope = 1;
            competitor.term =
                (as_root ? tree_[0].usage : 0) + competitor.slope * competitor.charged;
            return;
        }
        if (by_level) {
            competitor.slope = 1.0 / own.shares;
        } else if (algorithm_ == Algorithm::classic) {
            const double above =
                standings_.rows[competitors_[competitor.parent].association].norm_shares;
            const PlaceInLevel unit_of_usage{.top_level = competitor.parent == 0,
                                             .share_of_level = norm_shares / above,
                                             .norm_usage = 1};
            competitor.slope = effective_usage(unit_of_usage, algorithm_) / norm_shares;
        } else if (competitor.owner != no_index) {
            competitor.slope = 1 / norm_shares;
        }
        competitor.term = competitor.slope * (own.usage + competitor.charged);
    }

    void take_seats(Index competitor) {
        for (; competitor != 0 && competitors_[competitor].seat == no_index;
             competitor = competitors_[competitor].parent) {
            std::vector<Index>& members =
                levels_[competitors_[competitors_[competitor].parent].level].members;
            competitors_[competitor].seat = static_cast<Index>(members.size());
            members.push_back(competitor);
        }
    }

    void post_key(const Competitor& competitor) {
        Siblings& above = levels_[competitors_[competitor.parent].level];
        double key = competitor.term;
        if (competitor.level != no_index) {
            const Siblings& below = levels_[competitor.level];
            if (below.order.empty()) return above.order.vacate(competitor.seat);
            if (algorithm_ != Algorithm::fair_tree) key += below.keys[below.order.winner()];
        }
        above.keys[competitor.seat] = key;
        above.order.set(competitor.seat, key);
    }

    void post_all_keys() {
        for (std::size_t at = competitors_.size(); at-- > 1;) {
            if (competitors_[at].seat != no_index) post_key(competitors_[at]);
        }
    }

    void sum_level_usage() {
        if (tree_.empty()) return;
        const Levels levels{tree_};
        for (const Competitor& competitor : competitors_) {
            if (competitor.level == no_index) continue;
            for (const Index member : levels.members(competitor.association)) {
                if (!tree_[member].uses_parent())
                    levels_[competitor.level].usage += tree_[member].usage;
            }
        }
    }

    void rate_depth_oblivious() {
        std::vector<Usage> level_usage;
        level_usage.reserve(levels_.size());
        for (const Siblings& level : levels_) level_usage.push_back(level.usage);
        for (const Competitor& competitor : std::span{competitors_}.subspan(1)) {
            if (competitor.association == no_index || tree_[competitor.association].uses_parent())
                continue;
            level_usage[competitors_[competitor.parent].level] += competitor.charged;
        }

        const Usage total = (tree_.empty() ? 0 : tree_[0].usage) + competitors_[0].charged;
        std::vector<double> effective(levels_.size(), 1);
        for (Competitor& competitor : std::span{competitors_}.subspan(1)) {
            if (competitor.seat == no_index || competitor.slope == slope_without_shares) continue;
            const Association& own = tree_[competitor.association];
            const Competitor& parent = competitors_[competitor.parent];
            const double norm_shares = standings_.rows[competitor.association].norm_shares;
            const double usage = effective_usage(
                {.top_level = competitor.parent == 0 && !own.uses_parent(),
                 .uses_parent = own.uses_parent(),
                 .norm_shares = norm_shares,
                 .norm_usage = normalised_usage(own.usage + competitor.charged, total),
                 .level_norm_usage = fraction(level_usage[parent.level], total),
                 .owner_norm_shares = standings_.rows[parent.association].norm_shares,
                 .owner_effective_usage = effective[parent.level]},
                algorithm_);
            if (competitor.level != no_index) {
                effective[competitor.level] = usage;
                continue;
            }
            constexpr double tie_breaker = 1e-9;
            competitor.slope = 1 / norm_shares;
            competitor.term = competitor.slope * usage * (total + tie_breaker * competitor.charged);
        }
        post_all_keys();

        // Exact for the first `effort / competitors` tasks, and about `effort` competitors for each
        // doubling after.
        constexpr std::size_t effort = 1024;
        next_rating_ = charges_ + 1 + charges_ * competitors_.size() / effort;
    }

    const ShareTree& tree_;
    const Standings& standings_;
    Algorithm algorithm_;
    std::vector<Competitor> competitors_;
    std::vector<Siblings> levels_;
    std::vector<Index> competitor_of_owner_;
    std::vector<Index> path_;
    std::size_t charges_ = 0;
    std::size_t next_rating_ = 0;
};

}  // namespace

void deal_by_fair_share(const ShareTree& tree, const Standings& standings, Algorithm algorithm,
                        dry_run::Backlogs& backlogs) {
    if (backlogs.all_ranked()) return;
    ChargedTree charged{tree, standings, algorithm, backlogs.owners()};
    while (!backlogs.all_ranked()) {
        const Index owner = charged.best();
        const Usage cost = backlogs.deal(owner);
        charged.charge(owner, cost, backlogs.empty(owner));
    }
}

}  // namespace fairway::multifactor
