// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <optional>

#include "analysis/why/rivals/rivals.hpp"

namespace fairway::why {

/// Where a job that nothing else stops stands among its rivals. The verdict is a whole first line,
/// such as "Job 7 waits its turn behind 2 jobs: 5 (ana) and 6 (bo)."
struct Turn : Answer {
    /// The verdict with "it" as its subject, and no full stop.
    std::string clause;
    JobsAhead ahead;
    /// How long until it has passed all the jobs ahead; empty if it never does, or that is unknown.
    std::optional<Seconds> first_after;
};

/// `entry` has a position and is not stuck.
[[nodiscard]] Turn explain_turn(const Inquiry& inquiry, Rivals& rivals, const QueueEntry& entry);

/// When a pending job, or one task of an array, can start.
struct StartEstimate {
    /// The pending tasks of its array that go before it.
    std::uint32_t tasks_before = 0;
    /// From now; empty if it cannot be told.
    std::optional<Seconds> after;
    /// For the first line, if tasks go before it: "198 tasks of its array go before it, 1 at a
    /// time, so it starts in about 199 h". Else empty.
    std::string clause;
    /// For the details: Slurm's own estimate, or what ours assumes. May be empty.
    std::string sentence;
};

/// `task` is the one that was asked about; without it, the record's first. For a job that waits its
/// turn, for resources or for its array's throttle.
[[nodiscard]] StartEstimate estimate_start(const Inquiry& inquiry, const QueueEntry& entry,
                                           std::optional<std::uint32_t> task);

}  // namespace fairway::why
