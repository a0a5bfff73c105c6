// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <vector>

#include "model/snapshot.hpp"
#include "model/submission.hpp"

namespace fairway::submit {

struct ShapedJob {
    JobShape shape;
    /// Why slurmctld would never run it, as a clause; empty if nothing here says so.
    std::string refusal;
    /// What Slurm changes of the request, as sentences.
    std::vector<std::string> notes;
    /// MaxMemPerCPU makes it need more than one CPU for a task's or a node's memory.
    bool needs_cpus_for_memory = false;
};

/// What sbatch and slurmctld make of the options in `partition`, which may be `no_index`. Throws
/// `UsageError` for options that sbatch refuses together.
[[nodiscard]] ShapedJob shape_in(const Snapshot& snapshot, const Submission& job, Index partition);

}  // namespace fairway::submit
