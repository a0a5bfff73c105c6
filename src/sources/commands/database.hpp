// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/run_record.hpp"
#include "model/snapshot.hpp"

// What Slurm's commands tell of slurmdbd and of the past. Each function throws `CommandError`.

namespace fairway::commands {

/// Slurm is from 2002.
inline constexpr Time earliest_record = from_epoch(1'009'843'200);

/// As they bear on the caller.
struct DatabaseSettings {
    /// sacct goes by slurmdbd's PrivateData, and leaves other people's jobs out without a word.
    bool hides_jobs = false;
    /// MaxQueryTimeRange.
    std::optional<Seconds> longest_query;
    /// PurgeJobAfter, such as "12 months"; empty if it is not set.
    std::string purge_after;
    /// The records from before this may have been purged for that.
    Time purged_before = no_time;
};

/// Such as "--starttime=uts1738659602", which no time zone moves.
[[nodiscard]] std::string time_option(std::string_view name, Time time);

[[nodiscard]] DatabaseSettings read_database_settings(const Snapshot& live);

/// From slurmdbd's transactions: by the QOS's name, oldest first.
[[nodiscard]] std::map<std::string, std::vector<FactorChange>> read_factor_changes();

/// By name.
[[nodiscard]] std::map<std::string, std::uint32_t> read_qos_ids();

/// Whether the totals behind sreport, which outlast a purge of jobs, have CPUs allocated in the
/// whole hours between the two.
[[nodiscard]] bool totals_show_jobs(const std::string& cluster, Time from, Time until);

/// Each account's parent on that cluster, deleted accounts included.
[[nodiscard]] std::map<std::string, std::string> read_account_parents(const std::string& cluster);

}  // namespace fairway::commands
