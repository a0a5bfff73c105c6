// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>
#include <string>

#include "model/snapshot.hpp"

namespace fairway {

/// The first promise of the model that `snapshot` breaks, such as a position outside its table.
/// The engine checks none of these itself.
[[nodiscard]] std::optional<std::string> snapshot_fault(const Snapshot& snapshot);

}  // namespace fairway
