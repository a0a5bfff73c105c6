// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/why/inquiry.hpp"
#include "cli/terminal.hpp"

namespace fairway::cli {

/// What `why` is asked about people and accounts. With nothing set, it is about the caller.
struct StandingQuestion {
    std::optional<std::string> user;
    std::optional<std::string> versus;
    std::vector<std::string> accounts;
};

/// All of the answer but what could not be seen.
void print_standing(const why::Inquiry& inquiry, const StandingQuestion& question);

/// The whole report, for `print_json`.
[[nodiscard]] Json standing_report(const why::Inquiry& inquiry, const StandingQuestion& question);

}  // namespace fairway::cli
