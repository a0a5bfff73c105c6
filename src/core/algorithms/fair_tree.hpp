// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "model/share_tree.hpp"
#include "model/standing.hpp"

namespace fairway {

/// Level FS: the part of a level's shares over the part of its usage. 0 with no shares, else
/// infinity with no usage.
[[nodiscard]] double level_fair_share(double norm_shares, double effective_usage);

/// Well above the rounding of three divisions, and below one CPU-second in 10^13.
inline constexpr double tie_tolerance = 1e-14;

/// Whether two Level FS values are equal but for rounding.
[[nodiscard]] bool levels_tie(double left, double right);

/// Ranks every user; the result is indexed like `tree`.
///
/// Users that tie share a rank. Accounts that tie have their members ranked together, and a user
/// that ties with an account shares the rank of that account's best user.
[[nodiscard]] Standings rank_fair_tree(const ShareTree& tree);

}  // namespace fairway
