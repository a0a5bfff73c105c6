// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/trace.hpp"

namespace fairway::trace {

/// What the options in sacct's SubmitLine ask for.
struct SubmitLine {
    /// Without `other_partitions`.
    Requirements asked;
    std::vector<std::string> partitions;
    /// The options that can change when a job starts, and that a replay ignores.
    std::vector<std::string> left_out;
};

/// Whether `text` begins with sbatch, salloc or srun.
[[nodiscard]] bool is_submit_command(std::string_view text);

/// Slurm took the line, so this refuses nothing: it passes over what it does not know. The line
/// has lost its quotes, so a value with a space ends the options as the script's name does.
[[nodiscard]] SubmitLine parse_submit_line(std::string_view line);

}  // namespace fairway::trace
