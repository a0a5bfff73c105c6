// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <vector>

#include "analysis/why/obstacles/obstacle.hpp"

namespace fairway::why {

/// Adds the settings of a partition that stop a job which has `time_limit` there.
void add_partition_obstacles(const Snapshot& snapshot, const JobRecord& job,
                             const Placement& placement, Seconds time_limit,
                             std::vector<Obstacle>& found);

/// Adds that its association has lost the QOS that it was submitted under.
void add_qos_obstacle(const Cluster& cluster, const JobRecord& job, std::vector<Obstacle>& found);

}  // namespace fairway::why
