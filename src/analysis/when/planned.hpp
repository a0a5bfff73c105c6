// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "analysis/when/start.hpp"
#include "analysis/why/inquiry.hpp"

namespace fairway::when {

/// A pending job, with what `why` finds where it is closest to starting.
struct Waiter {
    const JobRecord* job = nullptr;
    const Placement* placement = nullptr;
    why::Cause cause;
    /// How many of the record's tasks go before the one that `start.last` is about.
    std::uint32_t last_task = 0;
    JobStart start;
};

/// For one of the snapshot's pending jobs, of which `most_tasks` are followed.
[[nodiscard]] Waiter queued_waiter(const why::Inquiry& inquiry, const JobRecord& job,
                                   std::uint32_t most_tasks);

/// For a job that is not in the snapshot.
[[nodiscard]] Waiter new_waiter(const why::Inquiry& inquiry, const JobRecord& job,
                                std::uint32_t most_tasks);

/// Gives each its start in one plan, whose `wanted` is filled in here. Returns that
/// plan, whose notes also say what it left out.
simulator::Plan add_planned_starts(const why::Inquiry& inquiry, simulator::PlanRequest request,
                                   std::span<Waiter> waiters);

/// When a running job reaches its time limit; `Time::max()` if it has none.
[[nodiscard]] Time latest_end(const JobRecord& job, Time now);

}  // namespace fairway::when
