// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <span>
#include <string>

#include "analysis/budget/balances.hpp"
#include "cli/terminal.hpp"

namespace fairway::cli {

[[nodiscard]] Json budget_json(const Cluster& cluster, const budget::Budget& budget);
[[nodiscard]] Json budgets_json(const Cluster& cluster, std::span<const budget::Budget> budgets);

[[nodiscard]] std::string budgets_table(const Cluster& cluster,
                                        std::span<const budget::Budget> budgets);

/// Version 1 of the file that Open OnDemand reads from OOD_BALANCE_PATH.
[[nodiscard]] std::string balance_file(std::span<const budget::Balance> balances,
                                       const std::string& unit, Time taken);

}  // namespace fairway::cli
