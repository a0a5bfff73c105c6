// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "analysis/queue/related_jobs.hpp"
#include "analysis/why/inquiry.hpp"

namespace fairway::why {

/// When a running job reaches its time limit; `Time::max()` if it has none.
[[nodiscard]] Time latest_end(const JobRecord& job, Time now);

/// A moment for each task that an array's nodes can hold at once: when there is room for it, if
/// the running jobs last to their time limits. Rising, and of at most `wanted` tasks on any node.
/// Unset if the nodes or their jobs cannot be seen.
[[nodiscard]] std::optional<std::vector<Time>> room_on_nodes(const Inquiry& inquiry,
                                                             const QueueEntry& entry,
                                                             std::uint32_t wanted);

/// How many tasks its throttle, and the limits on running jobs and their TRES, let run at once;
/// unset if any number may.
[[nodiscard]] std::optional<std::uint32_t> tasks_allowed(const Inquiry& inquiry,
                                                         const QueueEntry& entry,
                                                         const JobArray& array);

}  // namespace fairway::why
