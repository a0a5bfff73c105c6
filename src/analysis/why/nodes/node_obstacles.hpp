// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <map>
#include <vector>

#include "analysis/why/obstacles/obstacle.hpp"
#include "rules/nodes/fitter.hpp"

namespace fairway::why {

/// What nodes, reservations and licences have against pending jobs.
class NodeObstacles {
public:
    /// `snapshot` must outlive it.
    explicit NodeObstacles(const Snapshot& snapshot);

    /// For a job that would run with `time_limit`. Empty if they would let it start now, or if the
    /// source has no nodes. It sets neither `job` nor `partition`. One of kind `unknown` says what
    /// could not be checked, and is no sign that anything stops the job.
    [[nodiscard]] std::vector<Obstacle> operator()(const JobRecord& job, const Placement& placement,
                                                   Seconds time_limit) const;

    /// Whether something other than busy nodes stops it. Quick enough to ask of every job.
    [[nodiscard]] bool is_stuck(const JobRecord& job, const Placement& placement,
                                Seconds time_limit) const;

    [[nodiscard]] const NodeFitter& fitter() const { return fitter_; }

private:
    const Snapshot& snapshot_;
    NodeFitter fitter_;
    std::map<Index, std::vector<Index>> victims_;
    std::vector<const JobRecord*> licensed_;
};

}  // namespace fairway::why
