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

/// Whether sshare would print `name` as `cut`, which then ends in '+'. Letter case is ignored.
[[nodiscard]] bool is_cut_from(std::string_view cut, std::string_view name);

/// A user's or an account's name as the tree spells it: `typed`, unless only a name that sshare cut
/// short fits. Throws `std::runtime_error` if several rows fit that may be different people's or
/// accounts'. A user is looked for only in `accounts`, if any are given.
[[nodiscard]] std::string resolve_name(const Snapshot& snapshot, NameKind kind,
                                       std::string_view typed,
                                       const std::vector<std::string>& accounts = {});

}  // namespace fairway::why
