// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "policies/maui/rank/rules.hpp"

namespace fairway::maui {

/// Versioned text that keeps every figure exactly; empty if there are no windows.
[[nodiscard]] std::string save_windows(const std::map<Time, UsageWindow>& windows);

/// The reverse. Throws `InputError` for text that is cut short, damaged or of another version.
[[nodiscard]] std::map<Time, UsageWindow> parse_saved_windows(std::string_view saved);

}  // namespace fairway::maui
