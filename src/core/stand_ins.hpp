// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "model/snapshot.hpp"

namespace fairway {

/// The snapshot's partial tree, and after it one made-up user in each account that has members out
/// of sight, with the shares and the usage that `standings` show them to have together.
[[nodiscard]] ShareTree with_stand_ins(const Snapshot& snapshot, const Standings& standings);

}  // namespace fairway
