// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/forecast/bill.hpp"

namespace fairway::forecast {

/// Whom and what to forecast, as a user names them.
struct Choice {
    std::string user;
    /// `user` was not typed: it is whoever runs the program.
    bool is_caller = false;
    /// Empty for the default one.
    std::string account;
    /// A pending job, which then gives the user and the account too; or one not yet submitted.
    std::optional<std::uint32_t> job_id;
    std::optional<Submission> job;
};

struct Subject {
    /// `no_index` if the source has none for the user, and there is a job to price all the same.
    Index association = no_index;
    /// For each partition and QOS of the job, if there is one; first those in which it can run.
    std::vector<Bill> bills;
    /// Those above the association.
    std::vector<budget::Budget> budgets;
    std::vector<std::string> notes;
};

/// Whether any user's usage is known.
[[nodiscard]] bool shows_usage(const Snapshot& snapshot);

/// Throws `std::runtime_error` for what the source lacks, or if it leaves nothing to say.
[[nodiscard]] Subject find_subject(const Snapshot& snapshot, Choice choice);

/// What would become of `job` if the user of `choice` submitted it. Throws likewise.
[[nodiscard]] std::vector<submit::Prospect> prospects_for(const Snapshot& snapshot, Choice choice,
                                                          const Submission& job,
                                                          const why::ObstacleFinder& finder);

}  // namespace fairway::forecast
