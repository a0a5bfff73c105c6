// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <span>

#include "base/units.hpp"

namespace fairway {

enum class JobState : std::uint8_t {
    /// Pending, and free to start once resources allow.
    eligible,
    /// Pending, but held, dependent, set for later or stopped by a limit.
    blocked,
    /// Running or suspended.
    running,
};

/// What a policy may know of a job, for one partition and one QOS. Cheap to copy.
struct Job {
    std::uint32_t id = 0;
    /// Positions in the `Cluster` that was ranked; `no_index` if none, or newer than that.
    Index association = no_index;
    Index partition = no_index;
    Index qos = no_index;
    std::uint32_t user_id = 0;
    std::uint32_t group_id = 0;
    JobState state = JobState::eligible;
    std::uint32_t cpus = 1;
    std::uint32_t nodes = 1;
    /// Whether the user asked for a number of nodes.
    bool nodes_requested = false;
    /// Array tasks that this pending record stands for and that may start; 1 for a plain job.
    std::uint32_t tasks = 1;
    /// Subtracted from the priority.
    std::int32_t nice = 0;
    /// The site factor, added to the priority.
    std::int32_t site = 0;
    Time submit = no_time;
    Time eligible = no_time;
    /// When its age began to count.
    Time accrue = no_time;
    Time start = no_time;
    /// 0 if none was given; may be `unlimited_time`.
    Seconds time_limit{0};
    /// With the QOS's UsageFactor applied.
    BillingRate billing = 0;
    /// Over the whole job.
    std::uint64_t memory_mb = 0;
    std::uint64_t disk_mb = 0;
    /// Allocated, else requested; indexed like `Cluster::tres`. Only `Ranking::score` and
    /// `Ranking::explain` may read it: it can be empty elsewhere.
    std::span<const std::uint64_t> tres;
};

}  // namespace fairway
