// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "engine/dry_run/backlogs.hpp"
#include "engine/dry_run/tournament.hpp"
#include "engine/policy.hpp"

namespace fairway::multifactor {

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
    /// Running jobs are charged at once. `input` must outlive it.
    ChargedTree(const RankInput& input, std::span<const dry_run::Owner> owners);

    /// Among the owners that have jobs left, of which there must be one.
    [[nodiscard]] Index best();

    /// `leaves` says that the owner has no job left.
    void charge(Index owner, Usage cost, bool leaves);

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

    Index account_competitor(Index association, dry_run::IndexMap& known);
    Index add_competitor(Index association, Index parent);
    void set_term(Competitor& competitor) const;
    void take_seats(Index competitor);
    void post_key(const Competitor& competitor);
    void post_all_keys();
    void sum_level_usage();
    void rate_depth_oblivious();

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

}  // namespace fairway::multifactor
