// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "policies/maui/rank/rules.hpp"

namespace fairway::maui {

struct Remark {
    /// Stable, such as "class-weight-missing".
    std::string id;
    /// 0 for the file as a whole.
    std::size_t line = 0;
    /// Cause and cure, as sentences.
    std::string text;
    /// The lines of the settings that do nothing because of it, and why, as a clause. Empty if
    /// it only points out something that may be meant.
    std::vector<std::size_t> idle_lines;
    std::string reason;
};

/// Finds settings that do nothing, and rules that do not give the order that they suggest.
[[nodiscard]] std::vector<Remark> review_rules(const Rules& rules);

}  // namespace fairway::maui
