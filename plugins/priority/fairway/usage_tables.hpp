// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Slurm's usage to and from a checkpoint. All need the locks `write_usage`.

#include <cstdint>
#include <span>
#include <vector>

#include "slurm/compat/controller.hpp"
#include "state/saved.hpp"

namespace fairway::plugin {

/// The database's id for each position in an array of TRES.
[[nodiscard]] std::vector<std::uint32_t> tres_ids();

/// Moves counts from the positions that `saved_ids` had to today's.
[[nodiscard]] std::vector<std::uint64_t> reposition_tres(std::span<const std::uint64_t> counts,
                                                         std::span<const std::uint32_t> saved_ids);

void export_usage(std::span<slurmdb_assoc_rec_t* const> associations,
                  state::Checkpoint& checkpoint);

/// Replaces all usage. The tree's sums are made again, so associations may have moved.
void import_usage(std::span<slurmdb_assoc_rec_t* const> associations,
                  const state::Checkpoint& checkpoint);

}  // namespace fairway::plugin
