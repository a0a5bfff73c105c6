// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "model/run_record.hpp"
#include "sources/commands/database.hpp"
#include "sources/runs/runs.hpp"

// slurmdbd's records of jobs. `cluster` is the cluster's name. Each function throws `CommandError`.

namespace fairway::commands {

using UseRecords = std::function<void(std::vector<RunRecord> records)>;

/// Gives at least the records that `query` means, each once, and those of jobs that wait. It asks
/// for a span at a time, newest first, so that neither slurmdbd nor sacct has a huge list to hold.
/// Returns the time from which it has read, which MaxQueryTimeRange can make later than was asked.
Time read_records_between(const std::string& cluster, const RunQuery& query, Time now,
                          const DatabaseSettings& database, const UseRecords& use);

/// Gives all records of these jobs. Where `jobs` overlap, one may come twice.
void read_records_of(const std::string& cluster, const std::vector<std::string>& jobs,
                     const UseRecords& use);

/// A job that slurmctld has not forgotten yet.
struct KnownJob {
    std::uint32_t job = 0;
    Time submit = no_time;
    /// Those that have not come are guesses.
    Time start = no_time;
    Time end = no_time;
    /// squeue's word, which may be that of a passing state such as COMPLETING.
    std::string state;
    bool had_nodes = false;
};

/// Here `cluster` is that of `-M`, or empty.
[[nodiscard]] std::vector<KnownJob> read_known_jobs(const std::string& cluster);

/// Throws at once if no controller of the local cluster answers, where Slurm would go on trying.
void require_controller();

/// How many messages slurmctld has yet to send to slurmdbd. `cluster` is that of `-M`, or empty.
[[nodiscard]] std::uint32_t read_unsent_records(const std::string& cluster);

}  // namespace fairway::commands
