// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/why/obstacles/obstacle.hpp"
#include "rules/nodes/fitter.hpp"

namespace fairway::why::nodes {

/// A pending job in one partition, and where it fits there.
struct Attempt {
    const Snapshot& snapshot;
    const NodeFitter& fitter;
    /// From `preemption_victims`.
    const std::map<Index, std::vector<Index>>& victims;
    const JobRecord& job;
    const Placement& placement;
    Seconds time_limit;
    const Fit& fit;

    [[nodiscard]] const Node& node(Index at) const { return fitter.nodes()[at]; }
};

/// For a verdict that has a `Fit::shortage` on nodes with no jobs.
[[nodiscard]] Obstacle too_small(const Attempt& attempt);
/// `shortage` is that of `pool` now.
[[nodiscard]] Obstacle busy_nodes(const Attempt& attempt, const NodePool& pool,
                                  const Shortage& shortage);
[[nodiscard]] Obstacle own_reservation(const Attempt& attempt);
[[nodiscard]] Obstacle window(const Attempt& attempt);
/// `licensed` are the running jobs that hold any licence.
[[nodiscard]] Obstacle licence(const Attempt& attempt, const LicenceShortage& shortage,
                               std::span<const JobRecord* const> licensed);

/// The nodes of `all` that are not in `rest`, in the order of the snapshot: only those that the job
/// asked for by name, if there are any.
[[nodiscard]] std::vector<const Node*> nodes_lost(const Attempt& attempt, const NodePool& all,
                                                  const NodePool& rest);

/// "node c1", "nodes c1 and c2", or "nodes c1, c2, c3 and 5 more".
[[nodiscard]] std::string named(std::string_view noun, std::vector<std::string> names);

/// Such as "at 2027-01-15 08:00, in 5 hours", in this host's time zone.
[[nodiscard]] std::string moment(Time time, Time now);

/// Fills `obstacle.jobs`, and says who they are and when the first must end.
void name_holders(const Snapshot& snapshot, std::vector<const JobRecord*> jobs, Obstacle& obstacle);

/// Adds the longest time limit that ends before `start`, if there is time for one.
void offer_time_limit(const Attempt& attempt, Time start, Obstacle& obstacle);

}  // namespace fairway::why::nodes
