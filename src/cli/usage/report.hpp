// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <vector>

#include "analysis/statement/statement.hpp"
#include "cli/budget/subject.hpp"

namespace fairway::cli {

/// All that `fairway usage` prints.
struct UsageReport {
    const Snapshot& snapshot;
    const Whom& whom;
    const statement::Question& question;
    const statement::Statement& statement;
    /// What could not be seen, as sentences.
    std::vector<std::string> unseen;
};

void print_usage(const UsageReport& report);
void print_usage_json(const UsageReport& report);
/// Only the lines. What the records do not explain goes to standard error.
void print_usage_csv(const UsageReport& report);

/// The sentences below the lines: how their sum stands to the controller's usage.
[[nodiscard]] std::vector<std::string> closing_sentences(const UsageReport& report);

}  // namespace fairway::cli
