// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <vector>

#include "formats/slurm_conf/slurm_conf.hpp"
#include "model/trace.hpp"
#include "sources/saved_accounts.hpp"
#include "sources/site_calendar.hpp"

namespace fairway::sweep {

/// The files that `fairway simulate` was given.
struct InputFiles {
    /// May be empty with `keep_jobs`.
    std::string trace;
    std::vector<std::string> configs;
    std::vector<std::string> accounts;
    std::vector<std::string> events;
    std::vector<std::string> reservations;
    bool keep_usage = false;
    /// Start from the first of `accounts` as it stood: with its jobs, and its usage too.
    bool keep_jobs = false;

    [[nodiscard]] std::vector<std::string> all() const;
};

/// What the runs of a sweep have in common, or choose from.
struct Inputs {
    /// Empty if each of `accounts` has its own settings and nodes.
    std::vector<SlurmConf> configs;
    /// Never empty. They have no jobs: those that are kept are in `trace`.
    std::vector<SavedAccounts> accounts;
    SiteCalendar calendar;
    Trace trace;
    /// What reports call the trace.
    std::string trace_file;
    bool keeps_jobs = false;
    bool has_events = false;
};

/// Throws `InputError` or `UsageError`.
[[nodiscard]] Inputs load_inputs(const InputFiles& files);

}  // namespace fairway::sweep
