// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/budget/budget.hpp"

namespace fairway::budget {

/// "CPU-minute", "billing-minute", or for `no_index` just "minute".
[[nodiscard]] std::string minute_of(const Cluster& cluster, Index tres);

/// What follows "That budget": "never refills (NoDecay)".
[[nodiscard]] std::string refill_predicate(const Refill& refill);

/// "account lab has 400 of 1,000 CPU-minutes left; at the present rate it never runs out".
[[nodiscard]] std::string state_clause(const Snapshot& snapshot, const Budget& budget);

/// The enforced ones: first those that block, then by when they run out, then by the part left.
[[nodiscard]] std::vector<const Budget*> tightest_first(std::span<const Budget> budgets);

/// For other reports, a sentence on each of the tightest few.
[[nodiscard]] std::vector<std::string> summary_of(const Snapshot& snapshot,
                                                  std::span<const Budget> budgets);

/// "It takes 300 of the 400 CPU-minutes that account lab has left."
[[nodiscard]] std::string draw_sentence(const Cluster& cluster, const Draw& draw);

/// What Slurm does when a budget runs out, as a sentence.
[[nodiscard]] std::string_view enforcement_sentence(const Snapshot& snapshot);

/// What must be known to read these budgets aright, and what could not be seen.
[[nodiscard]] std::vector<std::string> notes_on(const Snapshot& snapshot,
                                                std::span<const Budget> budgets);

}  // namespace fairway::budget
