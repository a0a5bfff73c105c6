// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <string_view>

#include "model/snapshot.hpp"

namespace fairway::why {

enum class NameKind : std::uint8_t { user, account, partition, qos };

/// Throws `std::runtime_error`, with the closest name, unless the snapshot has this one in some
/// letter case.
void require_known(const Snapshot& snapshot, NameKind kind, std::string_view name);

}  // namespace fairway::why
