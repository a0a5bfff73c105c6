// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>

#include "core/levels.hpp"
#include "policies/maui/rank/windows.hpp"

namespace fairway::maui {

/// Each credential's part of what counts at one moment: charged usage and imported history.
struct UsedShares {
    Windows::Sums charged;
    Windows::Sums history;

    [[nodiscard]] Usage total() const { return charged.total() + history.total(); }

    /// `name` is a `canonical_name`.
    [[nodiscard]] double percent(Kind kind, const std::string& name) const {
        return fraction(charged.of(kind, name) + history.of(kind, name), total()) * 100;
    }
};

}  // namespace fairway::maui
