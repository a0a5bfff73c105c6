// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <vector>

#include "model/share_tree.hpp"

namespace fairway::simulator {

/// The part of the cluster that the tree owes each `active` user, when all others are left out
/// of it. Both vectors are indexed like `tree`, and the result adds up to 1 unless nobody has
/// shares. Users with `Fairshare=parent` divide their account's part evenly.
[[nodiscard]] std::vector<double> shares_owed(ShareTree tree, std::vector<bool> active);

}  // namespace fairway::simulator
