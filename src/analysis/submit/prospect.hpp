// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/submit/allocation.hpp"
#include "analysis/why/obstacles/finder.hpp"

namespace fairway::submit {

/// What would become of a job in one of its partitions and QOS.
struct Prospect {
    /// As it would stand in the queue, with the time limit that it would get, one placement and the
    /// TRES of the first of `allocations`.
    JobRecord record;
    /// Empty for a job that is in the queue and has no shape.
    std::vector<Allocation> allocations;
    /// Why it can never run there, as clauses.
    std::vector<std::string> obstacles;
    /// Why Slurm may give it something else, as the options concerned; empty if it will not.
    std::string_view doubt;
    /// What Slurm would change, or what had to be assumed, as sentences.
    std::vector<std::string> notes;
    /// The same, where it bears only on its price.
    std::vector<std::string> price_notes;
};

/// The partitions that the job names, or the one that it would get; `no_index` for one that the
/// source does not show. Never empty. Throws `std::runtime_error` for one that the cluster lacks.
[[nodiscard]] std::vector<Index> partitions_of(const Snapshot& snapshot, const Submission& job);

/// `association` may be `no_index`. Throws as `partitions_of` and `shape_in` do, also for a QOS.
[[nodiscard]] std::vector<Prospect> prospects_of(const Snapshot& snapshot, const Submission& job,
                                                 Index association,
                                                 const why::ObstacleFinder& finder);

/// The same for a pending job.
[[nodiscard]] std::vector<Prospect> prospects_of(const Snapshot& snapshot, const JobRecord& job);

}  // namespace fairway::submit
