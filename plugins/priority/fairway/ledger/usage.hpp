// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Changes to the usage in Slurm's accounting cache. All need the locks `write_usage`.

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "base/units.hpp"
#include "slurm/compat/qos_counters.hpp"
#include "state/saved.hpp"

namespace fairway::plugin {

/// A payer with its records, which are good while the accounting cache stays locked.
struct Bill {
    slurmdb_assoc_rec_t* association = nullptr;
    slurmdb_qos_rec_t* qos = nullptr;
    /// Null if it is the same as `qos`.
    slurmdb_qos_rec_t* partition_qos = nullptr;
    std::uint32_t user_id = 0;
    /// How many jobs the rate and the TRES are the sum of.
    std::uint32_t jobs = 1;
    BillingRate rate = 0;
    double usage_factor = 1;
    /// The TRES that count towards limits; empty when those are not enforced.
    std::span<const std::uint64_t> tres;
};

/// The part of an allocation's count of one TRES that counts towards limits.
[[nodiscard]] inline std::uint64_t limited_count(std::span<const std::uint64_t> counts,
                                                 std::size_t tres) {
    return tres == TRES_ARRAY_ENERGY || counts[tres] == NO_CONSUME_VAL64 ? 0 : counts[tres];
}

/// Null if there is none with that id.
[[nodiscard]] slurmdb_assoc_rec_t* find_association(std::uint32_t id);
[[nodiscard]] slurmdb_qos_rec_t* find_qos(std::uint32_t id);

/// Where a TRES stands in today's arrays; `no_index` if it is gone.
[[nodiscard]] Index tres_position(std::uint32_t id);
/// A payer's TRES as such an array.
[[nodiscard]] std::vector<std::uint64_t> tres_counts(const state::Payer& payer);

/// Looks up a payer's records. A deleted association's account stands in for it, and other records
/// that are gone stay null.
[[nodiscard]] Bill bill_of(const state::Payer& payer, std::span<const std::uint64_t> tres);

/// Needs the job lock. Its TRES are the job's own, to be read with `limited_count`.
[[nodiscard]] Bill bill_of(const job_record_t& job, BillingRate rate);

[[nodiscard]] inline bool never_decays(const slurmdb_qos_rec_t& qos) {
    return (qos.flags & QOS_FLAG_NO_DECAY) != 0;
}

/// How usage decays under `half_life`.
[[nodiscard]] state::Decay decay_terms(Seconds half_life);

/// A user's usage, or what an account holds of its deleted children.
[[nodiscard]] slurmdb_assoc_usage_t& own_usage(slurmdb_assoc_rec_t& association);

/// The root's usage; 0 without slurmdbd.
[[nodiscard]] Usage total_usage();

/// Charges for running time: `decayed` seconds, or `plain` ones to a QOS with NoDecay.
void charge(const Bill& bill, double decayed, double plain);

/// Multiplies usage by `factor`. A QOS with NoDecay keeps its usage, unless this is a reset.
void decay(slurmdb_assoc_rec_t& association, double factor);
void decay_qos(double factor, bool reset);

/// Clears every count of running TRES-seconds.
void clear_counters(slurmdb_assoc_rec_t& association);
void clear_qos_counters();

/// What each of a job's TRES adds to the counters behind GrpTRESRunMins and its like.
[[nodiscard]] std::uint64_t running_seconds(const Bill& bill, Seconds remaining);

/// Takes that off the counters.
void release(const Bill& bill, Seconds remaining);
/// Off those of one QOS alone, which may be null.
void release_qos(const Bill& bill, slurmdb_qos_rec_t* qos, Seconds remaining);

/// Makes each account's usage the sum of the own usage in and below it. Parents must come first.
void resum(std::span<slurmdb_assoc_rec_t* const> associations);

/// Adds one usage record (of an association or a QOS) to another.
template <typename To, typename From>
void add_usage_record(To& to, const From& from) {
    to.usage_raw += from.usage_raw;
    to.grp_used_wall += from.grp_used_wall;
    for (std::uint32_t at = 0; at < to.tres_cnt && at < from.tres_cnt; ++at) {
        to.usage_tres_raw[at] += from.usage_tres_raw[at];
    }
}

template <typename Record>
void charge_record(Record& record, const Bill& bill, double seconds) {
    seconds *= bill.usage_factor;
    record.usage_raw += seconds * bill.rate;
    record.grp_used_wall += seconds * bill.jobs;
    for (std::size_t at = 0; at < bill.tres.size() && at < record.tres_cnt; ++at) {
        if (bill.tres[at] == 0) continue;
        record.usage_tres_raw[at] += seconds * static_cast<double>(bill.tres[at]);
    }
}

/// Much quicker than comparing a long double with 0.
[[nodiscard]] inline bool has_bits(const long double& value) {
    constexpr std::array<char, sizeof value> none{};
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): stray padding only costs time.
    return std::memcmp(&value, none.data(), none.size()) != 0;
}

template <typename Record>
[[nodiscard]] bool has_usage(const Record& record) {
    return record.usage_raw != 0 || record.grp_used_wall != 0 ||
           std::any_of(record.usage_tres_raw, record.usage_tres_raw + record.tres_cnt,
                       [](long double usage) { return usage != 0; });
}

template <typename Record>
void scale_usage_record(Record& record, double factor) {
    if (factor == 0) {
        // Multiplying would keep what is not a number.
        record.usage_raw = record.grp_used_wall = 0;
        std::fill_n(record.usage_tres_raw, record.tres_cnt, 0);
        return;
    }
    record.usage_raw *= factor;
    record.grp_used_wall *= factor;
    for (long double& usage : std::span{record.usage_tres_raw, record.tres_cnt}) {
        if (has_bits(usage)) usage *= factor;
    }
}

}  // namespace fairway::plugin
