// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analysis/queue/related_jobs.hpp"
#include "analysis/why/obstacles/obstacle.hpp"
#include "model/snapshot.hpp"
#include "rules/nodes/fitter.hpp"

namespace fairway::why {

/// The first of a job's obstacles in short, for lists of many jobs.
struct Cause {
    ObstacleKind kind = ObstacleKind::none;
    bool never = false;
    /// As `ObstacleFinder::is_stuck` has it.
    bool stuck = false;
    /// From `heading_of`.
    std::string heading;
};

/// Works out what keeps pending jobs from starting, apart from the jobs that are ahead of them.
/// It looks at a job only when asked, and remembers what it found for jobs that ask for the same.
class ObstacleFinder {
public:
    /// `snapshot` must outlive it.
    explicit ObstacleFinder(const Snapshot& snapshot);
    ~ObstacleFinder();

    /// In one partition and QOS: those that never pass come first, and then they go by kind. What
    /// a dependency leads to follows it. Empty if it could start now. `job` need not be in the
    /// snapshot, but must outlive the result.
    [[nodiscard]] std::vector<Obstacle> obstacles(const JobRecord& job,
                                                  const Placement& placement) const;

    /// The limits among them, in slurmctld's order, or those that keep it out of another `stage`.
    [[nodiscard]] std::vector<Breach> breaches(const JobRecord& job, const Placement& placement,
                                               LimitStage stage = LimitStage::running) const;

    // The rest is for the snapshot's own jobs, and quick enough to ask of them all.

    /// Whether something other than busy nodes and the jobs ahead stops it there, or stops another
    /// part of it, so that it is in nobody's way.
    [[nodiscard]] bool is_stuck(const JobRecord& job, const Placement& placement) const;

    /// The same, leaving out reasons of Slurm's that could not be checked.
    [[nodiscard]] bool is_known_stuck(const JobRecord& job, const Placement& placement) const;

    /// Its own, or that of another part which is further from starting.
    [[nodiscard]] Cause cause(const JobRecord& job, const Placement& placement) const;

    /// Where it is closest to starting; `preferred` if that is as close as any.
    [[nodiscard]] const Placement& best_placement(const JobRecord& job,
                                                  const Placement& preferred) const;

    /// The parts of a heterogeneous job, the furthest from starting first; else `job` alone.
    [[nodiscard]] std::vector<const JobRecord*> parts_of(const JobRecord& job) const;

    /// Which nodes it can use there, with the time limit that it would have.
    [[nodiscard]] const Fit& fit(const JobRecord& job, const Placement& placement) const;
    [[nodiscard]] const NodeFitter& fitter() const;
    [[nodiscard]] const RelatedJobs& related() const;

private:
    class Checks;
    [[nodiscard]] Checks& checks() const;

    const Snapshot& snapshot_;
    /// Null until the first question, which an answer about people never asks.
    mutable std::unique_ptr<Checks> checks_;
};

}  // namespace fairway::why
