// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "analysis/why/obstacles/obstacle.hpp"

namespace fairway::why {

/// Adds the settings of a partition that stop a job which has `time_limit` there.
void add_partition_obstacles(const Snapshot& snapshot, const JobRecord& job,
                             const Placement& placement, Seconds time_limit,
                             std::vector<Obstacle>& found);

/// Adds that its association has lost the QOS that it was submitted under.
void add_qos_obstacle(const Cluster& cluster, const JobRecord& job, std::vector<Obstacle>& found);

/// No source lists a person's Unix groups, so AllowGroups is judged by what Slurm has accepted.
class GroupAccess {
public:
    /// `snapshot` must outlive it.
    explicit GroupAccess(const Snapshot& snapshot) : snapshot_(snapshot) {}

    /// Why the partition may not admit the job's owner, as a clause; empty if it seems to.
    [[nodiscard]] std::string doubt(const JobRecord& job, const Placement& placement);

private:
    const Snapshot& snapshot_;
    /// Users, and partitions that took a job of theirs. Unset until it is needed.
    std::optional<std::set<std::pair<std::string_view, Index>>> admitted_;
};

}  // namespace fairway::why
