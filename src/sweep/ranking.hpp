// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "sweep/results.hpp"

namespace fairway::sweep {

/// Reads `--rank-by`: FIGURE, account:NAME:FIGURE or user:NAME:FIGURE. An empty text gives the
/// default. Throws `UsageError`.
[[nodiscard]] Goal parse_goal(const std::string& text);

/// Throws `UsageError` if the goal is of an account or user that is not among `names`.
void check_subject(const Goal& goal, const std::vector<std::string>& names);

/// Throws `std::runtime_error` if the user chose a goal, and no run has its figure.
void check_ranked(const Results& results);

/// Empty if the run lacks that figure, account or user.
[[nodiscard]] std::optional<double> value_of(const Goal& goal, const RunResult& run);

/// Such as "mean wait" or "fairness of account lab".
[[nodiscard]] std::string goal_in_words(const Goal& goal);

struct Place {
    /// A position in `Results::runs`.
    std::size_t run = 0;
    /// From 1, and the same for runs that tie. Empty without a value.
    std::optional<std::size_t> rank;
    std::optional<double> value;
    /// How many more jobs it skipped than the run that skipped fewest.
    std::size_t jobs_missing = 0;
};

/// Best first. A run with jobs missing comes after those with none, since a job that never runs
/// never waits. Of runs that tie, the fairer comes first.
[[nodiscard]] std::vector<Place> rank_runs(const Results& results, const Goal& goal);

[[nodiscard]] std::size_t jobs_skipped(const RunResult& run);

}  // namespace fairway::sweep
