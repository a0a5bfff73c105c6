// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <memory>
#include <vector>

#include "analysis/why/obstacles/obstacle.hpp"
#include "model/snapshot.hpp"

namespace fairway::why {

/// Works out what keeps pending jobs from starting, apart from the jobs that are ahead of them.
/// It looks at a job only when asked, and remembers what it found for jobs that ask for the same.
class ObstacleFinder {
public:
    /// `snapshot` must outlive it.
    explicit ObstacleFinder(const Snapshot& snapshot);
    ~ObstacleFinder();

    /// In one partition and QOS: those that never pass come first, and then they go by kind. Empty
    /// if it could start now. `job` need not be in the snapshot, but must outlive the result.
    [[nodiscard]] std::vector<Obstacle> obstacles(const JobRecord& job,
                                                  const Placement& placement) const;

    /// Whether something other than busy nodes and the jobs ahead stops it there, or stops another
    /// part of it, so that it is in nobody's way. Quick enough to ask of every job of the snapshot.
    [[nodiscard]] bool is_stuck(const JobRecord& job, const Placement& placement) const;

private:
    class Checks;
    std::unique_ptr<Checks> checks_;
};

}  // namespace fairway::why
