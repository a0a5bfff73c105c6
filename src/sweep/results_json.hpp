// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <nlohmann/json_fwd.hpp>
#include <string>

#include "sweep/results.hpp"

namespace fairway::sweep {

/// What one task of a job array found.
struct TaskResults {
    /// How many tasks the array has, and how many runs they have together.
    std::size_t tasks = 0;
    std::size_t runs = 0;
    Results results;
};

/// `--json`: the results, with their ranking and conclusion, and who gains and loses against the
/// first run.
[[nodiscard]] nlohmann::ordered_json results_report(const Results& results);

/// The same on one line, in ASCII.
[[nodiscard]] std::string results_json(const Results& results);

[[nodiscard]] std::string task_json(const TaskResults& task);

/// Reads what `task_json` wrote. Throws `InputError`.
[[nodiscard]] TaskResults parse_task_json(const std::string& text, const std::string& file);

}  // namespace fairway::sweep
