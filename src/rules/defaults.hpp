// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "model/cluster.hpp"

namespace fairway {

/// The QOS of a job that names none, unless its association has a default.
inline constexpr std::string_view usual_qos = "normal";

/// The partition or QOS that a job means by `name`, in any letter case; `no_index` if none.
template <typename Row>
[[nodiscard]] Index position_named(const std::vector<Row>& rows, std::string_view name) {
    const auto found = std::ranges::find_if(
        rows, [&](const Row& row) { return equal_ignoring_case(row.name, name); });
    return found == rows.end() ? no_index : static_cast<Index>(found - rows.begin());
}

/// The partition of a job that names none; `no_index` if the cluster has no default.
[[nodiscard]] inline Index default_partition(const Cluster& cluster) {
    const auto& all = cluster.partitions;
    const auto found = std::ranges::find_if(all, &Partition::is_default);
    return found == all.end() ? no_index : static_cast<Index>(found - all.begin());
}

}  // namespace fairway
