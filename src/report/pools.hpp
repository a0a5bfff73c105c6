// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/snapshot.hpp"

namespace fairway {

/// The pool that `--pool` names; `no_index` for the default pool of a site that has no other.
/// Throws `std::runtime_error`, which says why there is none such.
[[nodiscard]] Index find_pool(const Snapshot& snapshot, std::string_view typed);

/// The names of those that the cluster is known to have, and for a named pool also of the others.
[[nodiscard]] std::vector<std::string> partitions_of_pool(const Cluster& cluster, Index pool);

/// "Pool gpu (partitions a100 and h100)".
[[nodiscard]] std::string pool_title(const Cluster& cluster, Index pool);

}  // namespace fairway
