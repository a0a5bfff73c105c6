// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Changes to the usage in Slurm's accounting cache. All need the locks `write_usage`.

#include <cstdint>
#include <span>

#include "model/units.hpp"
#include "slurm/compat/controller.hpp"
#include "state/saved.hpp"

namespace fairway::plugin {

/// A payer with its records, which are good while the accounting cache stays locked.
struct Bill {
    slurmdb_assoc_rec_t* association = nullptr;
    slurmdb_qos_rec_t* qos = nullptr;
    /// Null if it is the same as `qos`.
    slurmdb_qos_rec_t* partition_qos = nullptr;
    std::uint32_t user_id = 0;
    BillingRate rate = 0;
    double usage_factor = 1;
    /// The TRES that count towards limits; empty when those are not enforced.
    std::span<const std::uint64_t> tres;
};

/// Null if there is none with that id.
[[nodiscard]] slurmdb_assoc_rec_t* find_association(std::uint32_t id);

/// Looks up a payer's records; those that have been deleted stay null.
[[nodiscard]] Bill bill_of(const state::Payer& payer, std::span<const std::uint64_t> tres);

/// The root's usage; 0 without slurmdbd.
[[nodiscard]] Usage total_usage();

/// Charges for running time: `decayed` seconds, or `plain` ones to a QOS with NoDecay.
void charge(const Bill& bill, double decayed, double plain);

/// Multiplies usage by `factor`, and clears every count of running TRES-seconds for `reserve` to
/// fill again. A QOS with NoDecay keeps its usage, unless this is a reset.
void decay_and_clear(std::span<slurmdb_assoc_rec_t* const> associations, double factor, bool reset);

/// Adds a job's remaining time to the counters behind GrpTRESRunMins and its like, or takes it off.
void reserve(const Bill& bill, Seconds remaining);
void release(const Bill& bill, Seconds remaining);

/// Makes the root's usage the sum of its children's. slurmctld counts it twice when it swaps its
/// cached associations for slurmdbd's.
void resum_root(std::span<slurmdb_assoc_rec_t* const> associations);

/// Adds one usage record (of an association or a QOS) to another.
template <typename Record>
void add_usage_record(Record& to, const Record& from) {
    to.usage_raw += from.usage_raw;
    to.grp_used_wall += from.grp_used_wall;
    for (std::uint32_t at = 0; at < to.tres_cnt && at < from.tres_cnt; ++at) {
        to.usage_tres_raw[at] += from.usage_tres_raw[at];
    }
}

template <typename Record>
void scale_usage_record(Record& record, double factor) {
    record.usage_raw *= factor;
    record.grp_used_wall *= factor;
    for (std::uint32_t at = 0; at < record.tres_cnt; ++at) record.usage_tres_raw[at] *= factor;
}

}  // namespace fairway::plugin
