// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// What the plugin keeps in StateSaveLocation, as plain data. doc/state.md has the method.

#include <cstdint>
#include <limits>
#include <string>
#include <variant>
#include <vector>

#include "base/units.hpp"
#include "model/settings.hpp"

namespace fairway::state {

inline constexpr std::uint32_t format_version = 3;

/// slurmctld keeps the usage of associations and of QOS apart, each in a file of its own.
template <typename Value>
struct PerTable {
    Value associations;
    Value qos;

    bool operator==(const PerTable&) const = default;
};

/// The sum of each table's usage. It tells slurmctld's own saves from somebody else's files.
using Totals = PerTable<Usage>;
/// These equal no file's.
inline constexpr Totals unknown_totals{std::numeric_limits<Usage>::quiet_NaN(),
                                       std::numeric_limits<Usage>::quiet_NaN()};

struct TresCount {
    /// The database's id, which stays when a TRES is added.
    std::uint32_t id = 0;
    std::uint64_t count = 0;

    bool operator==(const TresCount&) const = default;
};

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
    /// The association's parent, which pays if the association has been deleted.
    std::uint32_t account = 0;
    /// Empty when limits are not enforced.
    std::vector<TresCount> tres;
    /// The id of the TRES of its pool; 0 in the default pool.
    std::uint32_t pool = 0;

    bool operator==(const Payer&) const = default;
};

/// How far one run of a job has been charged. A requeued job's next run has another start.
struct Mark {
    std::uint32_t job = 0;
    Time start = no_time;
    Time charged_until = no_time;
};

/// Running time at one price, from `from` to its mark.
struct Stretch {
    Mark mark;
    Time from = no_time;
    Payer payer;
    /// The job runs on at this price, and each later cycle charges it. Otherwise it has ended, been
    /// requeued or changed its size.
    bool goes_on = false;
    /// Once this was charged.
    Totals totals = unknown_totals;
    /// If it ends its run in a state that refunds itself: that state, and the job's submission.
    std::string refund_state;
    Time submit = no_time;
    /// It ends its run because slurmctld no longer knew of that.
    bool was_forgotten = false;

    [[nodiscard]] Seconds length() const { return mark.charged_until - from; }

    /// Follows a step of the clock. The start stays, as it does in the job's record.
    void shift(Seconds step) {
        from += step;
        mark.charged_until += step;
    }
};

/// The contents of stock's priority_last_decay_ran.
struct DecayStamp {
    Time last_ran = no_time;
    Time last_reset = no_time;

    bool operator==(const DecayStamp&) const = default;
};

/// Tells one assoc_usage or qos_usage from another.
struct UsageFile {
    /// The time in its header; `no_time` if there is no such file.
    Time written = no_time;
    std::uint64_t checksum = 0;
    Usage total = 0;
    /// How many rows the total is of, each rounded to six decimals.
    std::uint32_t rows = 0;

    [[nodiscard]] bool is_same_file(const UsageFile& other) const {
        return written == other.written && checksum == other.checksum;
    }
};

/// How usage fades.
struct Decay {
    Seconds half_life{0};
    /// The QOS with NoDecay, in rising order.
    std::vector<std::uint32_t> exempt_qos;

    bool operator==(const Decay&) const = default;
};

/// One cycle, with what is needed to notice that another program has written the state since.
struct CycleRecord {
    /// What the cycle went on to write to stock's file, and what that held before.
    DecayStamp stamp;
    DecayStamp previous_stamp;
    PerTable<UsageFile> files;
    /// Before and after the cycle.
    Totals previous_totals = unknown_totals;
    Totals totals = unknown_totals;
    /// As applied to the time since the cycle before.
    Decay decay;
    /// The cycle dropped all usage before this; `no_time` as a rule.
    Time reset_at = no_time;
};

/// A moment between two cycles at which slurmctld was alive, and the running jobs still ran.
struct Heartbeat {
    Time at = no_time;
    /// In force since the last cycle.
    Decay decay;
};

/// The own usage of associations or of QOS. Each id has a row of `values`: usage, wall time, and
/// one value for each of `tres_ids`.
struct UsageTable {
    std::vector<std::uint32_t> tres_ids;
    std::vector<std::uint32_t> ids;
    std::vector<double> values;

    static constexpr std::size_t columns_before_tres = 2;
    [[nodiscard]] std::size_t columns() const { return columns_before_tres + tres_ids.size(); }
};

/// An association's place in the tree.
struct Link {
    std::uint32_t child = 0;
    std::uint32_t parent = 0;
};

/// The last policy that could be set up.
struct GoodPolicy {
    /// `PolicyKind::state_id`; 0 is the default policy.
    std::uint8_t id = 0;
    /// The text of its fairway.conf.
    std::string tables;
    /// From `Policy::save`.
    std::string usage;
};

/// Every run that slurmctld knows.
struct SavedRuns {
    /// With their prices. Each has been charged from the job's start to its mark.
    std::vector<Stretch> running;
    /// The rest.
    std::vector<Mark> marks;
};

/// Everything, as it stood just after `cycle`.
struct Checkpoint {
    CycleRecord cycle;
    /// Written as slurmctld stopped, after its last save of usage.
    bool at_shutdown = false;
    PerTable<UsageTable> usage;
    std::vector<Link> tree;
    SavedRuns runs;
    GoodPolicy policy;
    /// Its usage has had this many entries of the record of changes.
    std::uint64_t entries = 0;
    /// The last of those, encoded, as far as that file does not have them yet.
    std::string unrecorded;
    /// The ends of the runs that are still to be refunded by themselves.
    std::vector<Stretch> refunds_due;
    /// The format that it was read from.
    std::uint32_t format = format_version;
};

/// What has happened since a checkpoint, in order.
using Journal = std::vector<std::variant<CycleRecord, Stretch, Heartbeat>>;

}  // namespace fairway::state
