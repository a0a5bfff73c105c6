// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <vector>

#include "state/saved.hpp"
#include "state/store.hpp"

namespace fairway::state {

/// Where charging goes on from, after a start.
struct Recovery {
    /// Replace the usage that slurmctld loaded with the checkpoint's, and replay the journal.
    bool restore = false;
    /// The usage is decayed up to this time.
    Time decayed_to = no_time;
    /// A run that has no mark is charged up to this time.
    Time horizon = no_time;
    /// The loaded usage has every job that was handed to `job_end` up to this time.
    Time ended_jobs_saved = no_time;
    Time last_reset = no_time;
    /// The latest time that the state has reached; after `now` if the clock has gone back.
    Time latest = no_time;
    /// For the log.
    std::vector<std::string> errors;
    std::vector<std::string> notes;
};

/// Decides which of the saved files to believe. `loaded_total` is the root's usage as slurmctld
/// loaded it.
[[nodiscard]] Recovery plan_recovery(const Found& found, Usage loaded_total, Time now);

}  // namespace fairway::state
