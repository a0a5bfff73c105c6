// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace fairway {

/// In any letter case.
[[nodiscard]] bool is_among(std::string_view name, const std::vector<std::string>& names);

/// The one of `names` that `typed` is most likely a slip for, ignoring letter case. Empty if none
/// is close.
[[nodiscard]] std::optional<std::string> closest_name(std::string_view typed,
                                                      const std::vector<std::string>& names);

/// "; did you mean 'NAME'?" to end a message with, or nothing.
[[nodiscard]] std::string did_you_mean(std::string_view typed,
                                       const std::vector<std::string>& names);

}  // namespace fairway
