// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "policies/maui/rank/terms.hpp"
#include "report/import/import.hpp"

// The names that Maui knows, and what is said of those that nothing is written for.

namespace fairway::maui {

/// What an `xCFG` line is about; empty for SYSCFG.
using Scope = std::optional<Kind>;

struct Verdict {
    Fate fate = Fate::not_mappable;
    std::string_view note;
};

/// Maui writes all its names so.
[[nodiscard]] std::string capitals(std::string_view text);

/// The present name of a parameter that has an old one too, else `name`.
[[nodiscard]] std::string_view present_name(std::string_view name);

/// fairway.conf's key for one of the formula's weights or caps.
[[nodiscard]] std::optional<std::string> weighting_key(std::string_view name);

using Verdicts = std::map<std::string_view, Verdict>;

/// Every name that Maui knows.
[[nodiscard]] const Verdicts& known_parameters();
[[nodiscard]] const Verdicts& known_attributes(Scope scope);

/// The name that works, for one that Maui's manual or sample file gives and its program ignores.
[[nodiscard]] std::optional<std::string_view> working_name(std::string_view name);

}  // namespace fairway::maui
