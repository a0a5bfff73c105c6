// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// What the plugin keeps in StateSaveLocation, as plain data. doc/state.md has the method.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/settings.hpp"
#include "model/units.hpp"

namespace fairway::state {

/// Who pays for a job's running time, and how much. The ids are Slurm's; 0 is none.
struct Payer {
    std::uint32_t association = 0;
    std::uint32_t qos = 0;
    std::uint32_t partition_qos = 0;
    std::uint32_t user_id = 0;
    std::uint32_t group_id = 0;
    std::uint32_t cpus = 0;
    std::uint32_t nodes = 0;
    std::uint64_t memory_mb = 0;
    std::uint64_t disk_mb = 0;
    /// Before `usage_factor`.
    BillingRate rate = 0;
    double usage_factor = 1;
    std::string partition;

    bool operator==(const Payer&) const = default;
};

/// How far one run of a job has been charged. A requeued job's next run has another start.
struct Mark {
    std::uint32_t job = 0;
    Time start = no_time;
    Time charged_until = no_time;
};

/// Running time that is over, because the job ended, was requeued or changed its size.
struct Stretch {
    Mark mark;
    Payer payer;
    /// Indexed like `Checkpoint::tres_ids`; empty when limits are not enforced.
    std::vector<std::uint64_t> tres;
    /// The root's usage once this was charged.
    Usage total = 0;
};

/// The contents of stock's priority_last_decay_ran.
struct DecayStamp {
    Time last_ran = no_time;
    Time last_reset = no_time;

    bool operator==(const DecayStamp&) const = default;
};

/// Tells one assoc_usage file from another.
struct UsageFile {
    /// The time in its header; `no_time` if there is no such file.
    Time written = no_time;
    std::uint64_t checksum = 0;

    bool operator==(const UsageFile&) const = default;
};

/// One cycle, with what is needed to notice that another program has written the state since.
struct Tick {
    /// What the cycle went on to write to stock's file, and what that held before.
    DecayStamp stamp;
    DecayStamp previous_stamp;
    UsageFile usage_file;
    /// The root's usage before and after the cycle.
    Usage previous_total = 0;
    Usage total = 0;
};

/// The own usage of associations or of QOS. Each id has a row of `values`: usage, wall time, and
/// one value for each of `Checkpoint::tres_ids`.
struct UsageTable {
    std::vector<std::uint32_t> ids;
    std::vector<double> values;
};
inline constexpr std::size_t columns_before_tres = 2;

/// The last policy that could be set up.
struct GoodPolicy {
    PolicyName name = PolicyName::multifactor;
    /// The text of its fairway.conf.
    std::string tables;
    /// From `Policy::save`.
    std::string usage;
};

/// Everything, as it stood just after the cycle `tick`.
struct Checkpoint {
    Tick tick;
    /// Written as slurmctld stopped, after its last save of usage.
    bool at_shutdown = false;
    std::vector<std::uint32_t> tres_ids;
    UsageTable associations;
    UsageTable qos;
    std::vector<Mark> marks;
    GoodPolicy policy;
};

/// What has happened since a checkpoint.
struct Journal {
    std::optional<Tick> last_tick;
    std::vector<Stretch> stretches;
};

}  // namespace fairway::state
