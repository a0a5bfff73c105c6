// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Copies of slurmctld's configuration and queue. Each takes the locks that it needs.

#include <vector>

#include "model/settings.hpp"
#include "records/job_reader.hpp"

namespace fairway::plugin {

/// The `Priority…` settings in force; it logs those that it ignores. The caller holds the
/// configuration lock, or is `init`, and not the TRES lock.
[[nodiscard]] Settings read_settings();

/// Adds the nodes, partitions, QOS and TRES to a copy that has its settings, tree and names.
void complete_copy(ClusterCopy& copy);

struct Queue {
    std::vector<Job> jobs;
    /// Indexed like `jobs`.
    std::vector<std::uint32_t> priorities;
    /// What the jobs' `tres` refer to; empty without PriorityWeightTRES.
    std::vector<std::uint64_t> tres;
};

/// The pending and running jobs. A pending one comes once for each pool in which it waits.
[[nodiscard]] Queue copy_queue(const PriorityBasis& basis);

}  // namespace fairway::plugin
