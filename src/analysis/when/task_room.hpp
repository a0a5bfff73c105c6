// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <optional>

#include "analysis/queue/related_jobs.hpp"
#include "analysis/why/inquiry.hpp"

// How many of an array's tasks go before one, and how many can run at once.

namespace fairway::when {

/// Null if `job` belongs to none that the snapshot has.
[[nodiscard]] const JobArray* array_of(const why::Inquiry& inquiry, const JobRecord& job);

/// How many of a record's tasks have a lower number. Slurm starts them in that order.
[[nodiscard]] std::uint32_t tasks_before(const JobRecord& job, std::uint32_t task);

/// The same over all of an array's pending records that are not held.
[[nodiscard]] std::uint32_t tasks_before(const JobArray& array, std::uint32_t task);

/// False for a task beyond a list that Slurm cut short.
[[nodiscard]] bool is_listed(const JobRecord& job, std::uint32_t task);

/// How many tasks its throttle, and the limits on running jobs and their TRES, let run at once;
/// unset if any number may.
[[nodiscard]] std::optional<std::uint32_t> tasks_allowed(const why::Inquiry& inquiry,
                                                         const JobRecord& job,
                                                         const Placement& placement);

/// The same, or fewer if its nodes hold no more. If those cannot be seen, as many as run now.
[[nodiscard]] std::optional<std::uint32_t> tasks_at_once(const why::Inquiry& inquiry,
                                                         const JobRecord& job,
                                                         const Placement& placement);

}  // namespace fairway::when
