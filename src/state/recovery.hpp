// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "state/replay.hpp"
#include "state/saved.hpp"
#include "state/store.hpp"

namespace fairway::state {

/// How one table of usage is brought up to the end of the journal.
struct TableRecovery {
    /// Replaces what slurmctld has loaded. Empty if somebody has replaced or removed that file.
    std::optional<UsageTable> rows;
    /// To be applied after that.
    std::vector<Period> periods;
};

struct Restoration {
    PerTable<TableRecovery> tables;
    /// It says who inherits the usage of an association that has been deleted since.
    std::vector<Link> tree;
};

/// Where charging goes on from, after a start.
struct Recovery {
    /// Empty if the checkpoint is missing or set aside; the loaded usage then stays as it is.
    std::optional<Restoration> restoration;
    /// The journal, whether or not it is set aside; a policy's usage is in the checkpoint alone.
    Replay replay;
    /// The usage is decayed up to this time, which is after `now` if the clock has gone back.
    Time decayed_to = no_time;
    /// A run that has no mark is charged up to this time.
    Time horizon = no_time;
    /// The loaded usage has every job that was handed to `job_end` up to this time.
    Time ended_jobs_saved = no_time;
    Time last_reset = no_time;
    /// For the log.
    std::vector<std::string> errors;
    std::vector<std::string> notes;
};

/// Decides which of the saved files to believe.
[[nodiscard]] Recovery plan_recovery(Found found, const Present& present, Time now);

}  // namespace fairway::state
