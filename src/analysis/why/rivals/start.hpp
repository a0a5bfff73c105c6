// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "analysis/why/rivals/rivals.hpp"

namespace fairway::why {

/// When a pending job, or one task of an array, can start.
struct StartEstimate {
    /// The pending tasks of its array that go before it.
    std::uint32_t tasks_before = 0;
    /// From now; empty if it cannot be told.
    std::optional<Seconds> after;
    /// For the first line: "198 tasks of its array go before it, 1 at a time, so it starts in about
    /// 199 hours (8 days 7 hours)". May be empty.
    std::string clause;
    /// For the details: Slurm's own estimate, or what ours assumes. May be empty.
    std::string sentence;
};

/// `task` is the one that was asked about; without it, the record's first. `ahead` is null if the
/// job is stuck, and then there is a time only if its array's running tasks are what it waits for.
[[nodiscard]] StartEstimate estimate_start(const Inquiry& inquiry, const QueueEntry& entry,
                                           const JobsAhead* ahead,
                                           std::optional<std::uint32_t> task);

}  // namespace fairway::why
