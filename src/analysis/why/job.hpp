// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>
#include <string_view>

#include "analysis/queue/job_names.hpp"
#include "analysis/why/inquiry.hpp"
#include "analysis/why/limit.hpp"

namespace fairway::why {

/// Why one job stands where it does.
struct JobAnswer : Answer {
    const JobRecord* job = nullptr;
    /// The place that the answer is about; null for a job that runs.
    const QueueEntry* entry = nullptr;
    /// The jobs before it that could want the same nodes, and that only wait their turn.
    std::uint32_t ahead = 0;
    std::optional<Breach> limit;
    Breakdown breakdown;
};

/// Of an array or a heterogeneous job, its best-placed pending part. Throws `std::runtime_error`
/// with the likely cause if there is no such job.
[[nodiscard]] const JobRecord& find_job(const Inquiry& inquiry, const JobName& name,
                                        std::string_view typed);

/// `entry` is one of `job`'s, or null if it runs.
[[nodiscard]] JobAnswer explain_job(const Inquiry& inquiry, const JobRecord& job,
                                    const QueueEntry* entry);

/// Whatever part of the priority the policy does not account for becomes a term that says so.
[[nodiscard]] Breakdown break_down(const Inquiry& inquiry, const QueueEntry& entry, Causes causes);

/// For JSON: "held", "dependency", "limit", "turn" and so on.
[[nodiscard]] std::string_view name_of(WaitKind wait);

}  // namespace fairway::why
