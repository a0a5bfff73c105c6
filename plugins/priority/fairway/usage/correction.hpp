// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "state/saved.hpp"
#include "usage/reset_watch.hpp"

namespace fairway::plugin {

/// Adds a refund's or a recount's rows to Slurm's usage, and sums the tree afresh. No figure goes
/// below zero. `edits` have come since the rows were worked out. Needs the locks `write_usage`.
void correct_usage(const state::PerTable<state::UsageTable>& rows, const Edits& edits);

}  // namespace fairway::plugin
