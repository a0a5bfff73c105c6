// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Who pays for a job, as records of Slurm's accounting cache. They are good while that stays
// locked.

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "core/usage_book.hpp"
#include "slurm/compat/controller.hpp"
#include "state/saved.hpp"

namespace fairway::plugin {

/// Any of the records may be null.
struct PayerRecords {
    slurmdb_assoc_rec_t* association = nullptr;
    slurmdb_qos_rec_t* qos = nullptr;
    /// Null if it is the same as `qos`.
    slurmdb_qos_rec_t* partition_qos = nullptr;
    std::uint32_t user_id = 0;
    /// Where the TRES of its pool stands; `no_index` in the default pool.
    Index pool = no_index;

    bool operator==(const PayerRecords&) const = default;
};

/// `pool` is as in `state::Payer`. Needs the job lock.
[[nodiscard]] PayerRecords payer_records(const job_record_t& job, std::uint32_t pool = 0);

/// What a job holds of each TRES; empty when limits are not enforced. Needs the job lock.
[[nodiscard]] std::span<const std::uint64_t> held_tres(const job_record_t& job);

/// The part of such a count that counts towards limits.
[[nodiscard]] inline std::uint64_t limited_count(std::span<const std::uint64_t> counts,
                                                 std::size_t tres) {
    return tres == TRES_ARRAY_ENERGY || counts[tres] == NO_CONSUME_VAL64 ? 0 : counts[tres];
}

/// Null if there is none with that id.
[[nodiscard]] slurmdb_assoc_rec_t* find_association(std::uint32_t id);

/// Where a TRES stands in today's arrays; `no_index` if it is gone.
[[nodiscard]] Index tres_position(std::uint32_t id);

/// Turns saved payers into today's records. It reads the list of QOS once at most.
class PayerFinder {
public:
    /// The QOS of `likely` are found without the list.
    explicit PayerFinder(const PayerRecords& likely = {}) : likely_(likely) {}

    /// Null if there is none with that id.
    [[nodiscard]] slurmdb_qos_rec_t* qos(std::uint32_t id);

    /// A deleted association's account stands in for it.
    [[nodiscard]] PayerRecords records(const state::Payer& payer);

    /// It is good until the next call.
    [[nodiscard]] Tariff tariff(const state::Payer& payer);

private:
    PayerRecords likely_;
    std::unordered_map<std::uint32_t, slurmdb_qos_rec_t*> all_qos_;
    std::vector<std::uint64_t> tres_;
};

}  // namespace fairway::plugin
