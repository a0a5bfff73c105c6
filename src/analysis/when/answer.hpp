// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/when/estimator.hpp"
#include "analysis/why/job.hpp"

namespace fairway::when {

/// The last pending task of an array that has several.
struct LastTask {
    /// Unset if Slurm cut the list short.
    std::optional<std::uint32_t> number;
    Start start;
};

/// When one job, one task or an array starts.
struct Row {
    const JobRecord* job = nullptr;
    /// The task that `start` is about, if it is an array's.
    std::optional<std::uint32_t> task;
    /// What `why` would name first. These three mean nothing for a job that runs.
    why::Cause cause;
    Start start;
    std::optional<LastTask> last;

    /// "12", "12_3" or "12+1".
    [[nodiscard]] std::string label() const;
    [[nodiscard]] std::string last_label() const;
};

/// A job as it was named, and the record that `why::find_job` gives for that.
struct Named {
    JobName name;
    const JobRecord* job = nullptr;
};

/// One for each, in their order.
[[nodiscard]] std::vector<Row> rows_of(Estimator& estimator, const std::vector<Named>& jobs);

/// One for each pending record of `user`, or of anybody if that is unset, the soonest first.
[[nodiscard]] std::vector<Row> pending_rows(Estimator& estimator,
                                            const std::optional<std::string>& user);

/// The first and last task of `waiter`, as far as its own record has them.
[[nodiscard]] Row row_of(const Waiter& waiter);

/// `subject` is such as "Job 12". `obstacles` are sentences on what it waits for now.
[[nodiscard]] why::Answer describe(const Snapshot& snapshot, const Row& row,
                                   std::string_view subject,
                                   const std::vector<std::string>& obstacles);

/// For a job of the snapshot, with `why`'s own verdict.
[[nodiscard]] why::Answer describe_queued(const why::Inquiry& inquiry, const Row& row);

}  // namespace fairway::when
