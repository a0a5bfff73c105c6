// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// The figures in Slurm's usage records, which associations and QOS have under the same names. A
// change needs the locks `write_usage`.

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <span>

#include "core/usage_book.hpp"
#include "slurm/compat/controller.hpp"
#include "state/saved.hpp"

namespace fairway::plugin {

/// `qos` may be null.
[[nodiscard]] inline bool never_decays(const slurmdb_qos_rec_t* qos) {
    return qos != nullptr && (qos->flags & QOS_FLAG_NO_DECAY) != 0;
}

/// How usage decays under `half_life`.
[[nodiscard]] state::Decay decay_terms(Seconds half_life);

/// The usage of an account's deleted children, or null.
[[nodiscard]] inline slurmdb_assoc_usage_t* usage_of_deleted(const slurmdb_assoc_rec_t& account) {
    return account.leaf_usage != account.usage ? account.leaf_usage : nullptr;
}

/// A user's usage, or what an account holds of its deleted children.
[[nodiscard]] slurmdb_assoc_usage_t& own_usage(slurmdb_assoc_rec_t& association);

/// The root's usage; 0 without slurmdbd.
[[nodiscard]] Usage total_usage();

/// Multiplies its usage by `factor`.
void decay(slurmdb_assoc_rec_t& association, double factor);

/// Makes each account's usage the sum of the own usage in and below it. Parents must come first.
void resum(std::span<slurmdb_assoc_rec_t* const> associations);

/// Gives each account's record of deleted children a figure for every TRES. Slurm neither widens
/// nor reorders it when one is added, so the figures are taken from what the children do not
/// explain.
void widen_usage_of_deleted(std::span<slurmdb_assoc_rec_t* const> associations);

/// Adds a row of a `UsageBook`.
template <typename Record>
void add_figures(Record& record, std::span<const double> row) {
    record.usage_raw += row[UsageBook::usage_column];
    record.grp_used_wall += row[UsageBook::wall_column];
    const auto tres = row.subspan(UsageBook::first_tres_column);
    for (std::size_t at = 0; at < tres.size() && at < record.tres_cnt; ++at) {
        if (tres[at] != 0) record.usage_tres_raw[at] += tres[at];
    }
}

/// What a reset takes to 0 and any charge raises, even that of a job which is billed nothing.
template <typename Record>
[[nodiscard]] double reset_gauge(const Record& record) {
    return static_cast<double>(record.usage_raw) + record.grp_used_wall;
}

/// A pool's usage is billed usage, kept in the figure of a TRES. `pool` may be `no_index`.
inline void add_pool_usage(slurmdb_assoc_usage_t& record, Index pool, Usage usage) {
    if (pool < record.tres_cnt) record.usage_tres_raw[pool] += usage;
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
