// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/why/obstacles/obstacle.hpp"
#include "model/snapshot.hpp"

namespace fairway::why {

/// A change to a pending job, as `scontrol` makes it.
struct Update {
    /// The job afterwards, with one placement.
    JobRecord job;
    /// How a sentence about it begins: "With a time limit of 4 hours".
    std::string condition;
    std::vector<std::string> command;
};

/// In whole minutes, as "4:00:00" or "2-12:00:00", which sbatch takes too.
[[nodiscard]] std::string time_for_scontrol(Seconds span);

/// With what `--mincpus` adds.
[[nodiscard]] std::uint32_t cpus_asked(const JobRecord& job);

/// Empty if slurmctld would refuse it, or if no command is sure to have that effect.
[[nodiscard]] std::optional<Update> update_of(const Snapshot& snapshot, const JobRecord& job,
                                              const Placement& placement, const JobChange& change);

}  // namespace fairway::why
