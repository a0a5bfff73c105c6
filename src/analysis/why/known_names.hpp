// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/snapshot.hpp"

namespace fairway::why {

enum class NameKind : std::uint8_t { user, account, partition, qos };

/// Throws `std::runtime_error`, with the closest name, unless the snapshot has this one in some
/// letter case.
void require_known(const Snapshot& snapshot, NameKind kind, std::string_view name);

/// In any letter case.
[[nodiscard]] bool is_among(std::string_view name, const std::vector<std::string>& names);

}  // namespace fairway::why
