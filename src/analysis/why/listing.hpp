// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <vector>

#include "analysis/queue/job_names.hpp"
#include "analysis/why/job.hpp"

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
    /// What counts for it before priority: "preempts", "reservation", "tier 10".
    std::vector<std::string> advantages;
    /// Largest first, and without their causes.
    std::vector<Term> terms;
    std::optional<Breach> limit;
};

/// Positions stay those of the whole queue. Throws `std::runtime_error`, with a suggestion, for a
/// user, account, partition or QOS that does not exist.
[[nodiscard]] std::vector<QueueRow> list_queue(const Inquiry& inquiry, const QueueFilter& filter);

/// What a reader of the listing must know about its order, as sentences.
[[nodiscard]] std::vector<std::string> queue_notes(const Inquiry& inquiry);

}  // namespace fairway::why
