// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/run_record.hpp"
#include "rules/job_names.hpp"

namespace fairway::charges {

/// A job, or one of its runs, as an administrator names it: 12, 12_3, 12_[3-9], 12+1 or 12@START.
struct RunName {
    /// Without the start.
    std::string text;
    JobName job;
    /// For `JobName::rest_of_array`.
    std::vector<TaskRange> tasks;
    std::optional<Time> start;

    /// Of a job alone; unset for anything else.
    [[nodiscard]] static std::optional<RunName> parse(std::string_view text);

    /// What sacct must be asked for.
    [[nodiscard]] std::string for_sacct() const;
    /// A bare id also names every task of that array, and every component of that job.
    [[nodiscard]] bool matches(std::uint32_t raw_id, std::string_view label) const;
};

struct Selection {
    /// They have ended. Each is there once, and points into the records.
    std::vector<const RunRecord*> runs;
    /// What a name was taken to mean, and what was left out, as sentences.
    std::vector<std::string> notes;
};

/// What else a run must be.
struct RunFilter {
    std::function<bool(const RunRecord&)> admits;
    /// It can tell the jobs of one id apart, as a user or an end time does.
    bool tells_jobs_apart = false;
};

/// A name means all runs of the latest job that has had its id. `records` are all of those ids,
/// oldest first. Throws `std::runtime_error` for a name that gives no run.
[[nodiscard]] Selection select_runs(const std::vector<RunRecord>& records,
                                    const std::vector<RunName>& names, const RunFilter& filter);

/// As sacct prints it, on this host's clock.
[[nodiscard]] std::string sacct_time(Time time);

}  // namespace fairway::charges
