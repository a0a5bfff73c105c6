// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/site_view.hpp"

namespace fairway::lint {

/// A note may be meant, or cannot be settled from what was seen; it does not fail the check.
enum class Severity : std::uint8_t { note, warning, error };

[[nodiscard]] std::string_view name_of(Severity severity);

struct Rule {
    std::string_view name;
    Severity severity = Severity::warning;
    std::string_view summary;
};

[[nodiscard]] std::span<const Rule> rules();

/// Null if there is none.
[[nodiscard]] const Rule* find_rule(std::string_view name);

struct Finding {
    Origin origin;
    std::string_view rule;
    Severity severity = Severity::warning;
    /// What happens, and the cure.
    std::string message;
};

/// Every mistake that `site` shows, each once, in no special order.
[[nodiscard]] std::vector<Finding> check(const SiteView& site);

/// What could not be checked for want of a part of the site, as sentences.
[[nodiscard]] std::vector<std::string> unchecked(const SiteView& site);

}  // namespace fairway::lint
