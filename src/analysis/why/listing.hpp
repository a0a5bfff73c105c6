// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/why/job.hpp"
#include "rules/job_names.hpp"

namespace fairway::why {

/// squeue's filters. An empty list lets everything through.
struct QueueFilter {
    /// Names or numeric ids.
    std::vector<std::string> users;
    /// One more user, who need have no job or account.
    std::string me;
    std::vector<std::string> accounts;
    std::vector<std::string> partitions;
    std::vector<std::string> qos;
    std::vector<std::string> names;
    std::vector<std::string> reservations;
    std::vector<JobName> jobs;
};

/// One line of `fairway queue`.
struct QueueRow {
    const QueueEntry* entry = nullptr;
    /// From 1, among all that can start, and among those that compete with it; else 0.
    std::uint32_t position = 0;
    std::uint32_t position_among_rivals = 0;
    Cause cause;
    /// What counts for it before priority: "preempts", "reservation", "tier 10".
    std::vector<std::string> advantages;
    /// Largest first, and without their causes.
    std::vector<Term> terms;
    /// The first in slurmctld's order.
    std::optional<Breach> limit;
    /// Of the job, in whichever partition; unset unless it was asked for.
    std::optional<when::Start> start;
};

struct QueueListing {
    /// Those with a position come first.
    std::vector<QueueRow> rows;
    /// How many have a position, whatever the filter.
    std::uint32_t length = 0;
};

/// A person's pending jobs that have one cause.
struct PendingGroup {
    Cause cause;
    /// A heterogeneous job is there as its blocking part.
    std::vector<const JobRecord*> jobs;
    /// With each task of an array.
    std::uint64_t count = 0;
};

/// The finder's cause, or else the jobs ahead.
[[nodiscard]] Cause cause_of(const Inquiry& inquiry, Rivals& rivals, const QueueEntry& entry);

/// Positions stay those of the whole queue. Throws `std::runtime_error`, with a suggestion, for a
/// user, account, partition or QOS that does not exist.
[[nodiscard]] QueueListing list_queue(const Inquiry& inquiry, const QueueFilter& filter);

/// Those that can never start come first, and then the largest groups.
[[nodiscard]] std::vector<PendingGroup> pending_by_cause(const Inquiry& inquiry,
                                                         std::string_view user);

/// What a reader of the listing must know about its order, as sentences.
[[nodiscard]] std::vector<std::string> queue_notes(const Inquiry& inquiry);

}  // namespace fairway::why
