// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// The lasting record of what has been done to usage, as plain data. doc/state.md has the method.

#include <cstddef>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "state/saved.hpp"

namespace fairway::state {

enum class Table : std::uint8_t { associations, qos };

template <typename Both>
[[nodiscard]] auto& of_table(Both& both, Table table) {
    return table == Table::associations ? both.associations : both.qos;
}

/// The price of a run up to some time.
struct EarlierPrice {
    Time until = no_time;
    Payer payer;
};

/// One row of `sacct --duplicates`: a requeue or a resize begins another. One job id never runs
/// twice at once, so a run is told by its id and when it ran.
struct EndedRun {
    /// JobIDRaw.
    std::uint32_t job = 0;
    Time submit = no_time;
    Time start = no_time;
    Time end = no_time;
    /// sacct's word, such as NODE_FAIL.
    std::string state;
    /// These three are for listings. The name, such as 12_3, may be empty.
    std::string name;
    std::string user;
    std::string account;
    /// Its `pool` is not read: the `Timeline` knows which pool a partition was in.
    Payer payer;
    /// In order of time; `payer` has the rest. A command leaves it empty.
    std::vector<EarlierPrice> earlier;
    /// The part that a note outside the record says is refunded. It counts only for a run that the
    /// record does not know, as after a loss of the state.
    double noted = 0;
};

struct TresUsage {
    std::uint32_t id = 0;
    /// TRES-seconds; for a pool, billed seconds.
    double usage = 0;
};

/// What is added to the own usage of one association or QOS. A refund's figures are negative.
struct Posting {
    Table table = Table::associations;
    std::uint32_t id = 0;
    Usage usage = 0;
    /// Seconds.
    double wall = 0;
    std::vector<TresUsage> tres;

    void scale(double factor) {
        usage *= factor;
        wall *= factor;
        for (TresUsage& each : tres) each.usage *= factor;
    }
};

enum class PriceSource : std::uint8_t {
    /// The plugin no longer knows what it charged, and took the command's price.
    assumed,
    /// The price that the plugin charged.
    charged,
    /// A recount has priced the run since, so the command's price was taken.
    recounted,
};

/// What a change does to one run.
struct RunChange {
    /// With the price that was used.
    EndedRun run;
    /// The part of it that had been refunded before: 0 to 1.
    double before = 0;
    /// What this change adds to that part. It is negative in an undo, and 0 if nothing was to do.
    double fraction = 0;
    PriceSource price = PriceSource::assumed;
    /// None if the run weighed nothing any more.
    std::vector<Posting> postings;
};

/// What a recount went by.
struct RecountBasis {
    /// `Reading::at` and `Reading::entries`.
    Time as_of = no_time;
    std::uint64_t entries = 0;
    /// It has left out all running time before this.
    Time since = no_time;
    /// It has left out what periodic resets and RawUsage=0 had dropped.
    bool keeps_resets = true;
};

enum class ChangeKind : std::uint8_t { refund, automatic_refund, recount, undo };

struct Change {
    /// Counts from 1.
    std::uint32_t number = 0;
    ChangeKind kind = ChangeKind::refund;
    Time at = no_time;
    std::string who;
    std::string reason;
    /// That of its request; 0 for an automatic refund.
    std::uint64_t token = 0;
    /// For an undo, the number of the change that it takes back.
    std::uint32_t undoes = 0;
    /// The moment to which its postings are decayed.
    Time as_of = no_time;
    /// Of a refund or its undo.
    std::vector<RunChange> runs;
    /// Of a recount or its undo.
    std::vector<Posting> postings;
    /// Of a recount. A refund has only `as_of`: that of the recount which was in force, if any.
    RecountBasis basis;
};

/// What a change adds to the RawUsage of the root.
[[nodiscard]] Usage added_usage(const Change& change);

struct PoolMember {
    std::string partition;
    /// The id of its pool's TRES.
    std::uint32_t tres = 0;

    bool operator==(const PoolMember&) const = default;
};

/// How running time is charged and decays, from some moment on.
struct Charging {
    Time from = no_time;
    Decay decay;
    /// TRES usage is charged only under AccountingStorageEnforce=limits.
    bool counts_tres = true;
    /// The policy keeps usage of its own, as Maui's does.
    bool policy_counts = false;
    std::vector<PoolMember> pools;

    bool operator==(const Charging&) const = default;
};

enum class ResetCause : std::uint8_t {
    /// PriorityUsageResetPeriod.
    period,
    /// `sacctmgr modify ... set RawUsage=0`.
    command,
    /// slurmctld started without the file of usage, as it does the first time. A recount mends it.
    loss,
    /// slurmctld started with an older file. A recount mends it.
    backup,
};

/// Running time that has left one table of usage.
struct Reset {
    ResetCause cause = ResetCause::period;
    Table table = Table::associations;
    /// Those whose own usage was dropped; empty for all.
    std::vector<std::uint32_t> ids;
    /// Running time before this is gone. After a backup it is the other way round: of the runs that
    /// had ended by `at`, what came after this.
    Time boundary = no_time;
    Time at = no_time;
    /// A run is charged as it ends, so all of one that had ended by this is gone too.
    Time last_end = no_time;
};

/// Associations that were deleted, each with the account that inherited its usage.
struct Departures {
    Time at = no_time;
    std::vector<Link> heirs;
};

using Entry = std::variant<Change, Charging, Reset, Departures>;

}  // namespace fairway::state
