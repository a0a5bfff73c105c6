// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "model/snapshot.hpp"

namespace fairway {

/// Half of the last digit that sshare prints, and a little for the arithmetic.
inline constexpr double printed_rounding = 0.51e-6;

/// The source's own figures, with the gaps filled where the rest allows: from the tree if it is
/// whole, else from the row's other columns. Indexed like the tree; NaN for what stays unknown.
///
/// Under Fair Tree, `users` leaves out those who await a cycle. In a partial tree it is the least
/// number that fits the users' ranks, or 0 if none does.
[[nodiscard]] Standings completed_standings(const Snapshot& snapshot);

/// Whether an association was added after the last cycle of Fair Tree. Until the next, its Level FS
/// and a user's FairShare are 0, which no rank gives.
[[nodiscard]] bool awaits_cycle(const Snapshot& snapshot, Index association);

/// `completed_standings`, with the true Level FS for those that await a cycle.
[[nodiscard]] Standings present_standings(const Snapshot& snapshot);

/// Worked out afresh if the snapshot has the whole tree, and either its settings or an association
/// that awaits a cycle; else `present_standings`.
[[nodiscard]] Standings best_standings(const Snapshot& snapshot);

/// Whether the source listed this association, so that its shares and usage are real.
[[nodiscard]] bool is_listed(const Snapshot& snapshot, Index association);

/// The least count of users, from `at_least` to 200,000, for which every user's FairShare is a rank
/// over that count; 0 if there is none, or no FairShare.
[[nodiscard]] std::uint32_t users_that_fit_ranks(const ShareTree& tree, const Standings& standings,
                                                 std::uint32_t at_least);

}  // namespace fairway
