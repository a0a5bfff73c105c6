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
    std::optional<std::string> pool;
};

/// All of the answer but the budgets, and what could not be seen.
void print_standing(const why::Inquiry& inquiry, const StandingQuestion& question);

/// The same for `print_json`, with what could not be seen.
[[nodiscard]] Json standing_report(const why::Inquiry& inquiry, const StandingQuestion& question);

/// Budgets count the jobs of all pools, so these come once.
void print_standing_budgets(const Snapshot& snapshot, const StandingQuestion& question);
void add_standing_budgets(const Snapshot& snapshot, const StandingQuestion& question, Json& report);

}  // namespace fairway::cli
