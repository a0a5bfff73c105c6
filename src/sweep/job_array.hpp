// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "sweep/results_json.hpp"

// A sweep as a Slurm job array. Its folder holds sweep.sbatch, and for each task N the files
// task-N.log and task-N.json. Task N of T takes the runs N, N + T and so on, counting from 0.

namespace fairway::sweep {

/// Below Slurm's default MaxArraySize.
inline constexpr std::size_t most_default_tasks = 1000;

/// Writes the script into a new or empty `folder`. Each task runs `fairway simulate` with
/// `arguments`, in the present working directory. Returns the commands that submit and merge it.
[[nodiscard]] std::vector<std::string> write_job_array(const std::string& folder, std::size_t tasks,
                                                       const std::vector<std::string>& arguments);

void write_task_results(const std::string& folder, std::size_t task, const TaskResults& results);

/// Throws unless every task has left its results, naming the ones to submit again.
[[nodiscard]] Results merge_job_array(const std::string& folder);

}  // namespace fairway::sweep
