// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/sbatch/submission.hpp"
#include "target.hpp"

FUZZ_TARGET(sbatch_script) {
    const Submission job = sbatch::submission_of({}, sbatch::parse_script(bytes, "input"), false);
    require(job.min_nodes <= job.max_nodes, "a range of nodes rises");
    require(job.array_size <= job.highest_array_index + 1, "an array's tasks differ");
}
