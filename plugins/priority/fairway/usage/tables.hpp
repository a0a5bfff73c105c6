// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Slurm's usage to and from tables. All need the locks `write_usage`.

#include <cstdint>
#include <functional>

#include "records/associations.hpp"
#include "slurm/compat/controller.hpp"
#include "state/saved.hpp"

namespace fairway::plugin {

/// Each one's own usage; an account's is that of its deleted children.
[[nodiscard]] state::UsageTable export_usage(AssociationRecords associations);
[[nodiscard]] state::UsageTable export_qos_usage();

/// Adds each row to the own usage of `owner(id)`, unless that is null. The sums of the tree are
/// left to `resum`.
void add_usage(const state::UsageTable& table,
               const std::function<slurmdb_assoc_rec_t*(std::uint32_t)>& owner);
void add_qos_usage(const state::UsageTable& table);

}  // namespace fairway::plugin
