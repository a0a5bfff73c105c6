// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "core/usage_book.hpp"
#include "engine/dry_run/index_map.hpp"
#include "records/associations.hpp"
#include "usage/payers.hpp"

namespace fairway::plugin {

/// What is done with the counters behind GrpTRESRunMins and its like.
enum class Counting : std::uint8_t {
    none,
    /// Takes off the time that has passed. What slurmctld has added for an unknown job stays.
    run_down,
    /// Clears them and adds up the time that is left, which needs every running job.
    afresh,
};

/// The seconds for which a job's TRES are in those counters: as they stand, and as they should.
struct Reserved {
    std::uint64_t before = 0;
    std::uint64_t after = 0;
};

/// What jobs add to Slurm's usage and counters. It is gathered under the job lock and can be
/// settled after that is released, all within one hold of `write_usage`.
class Charges {
public:
    explicit Charges(Counting counting, std::size_t expected = 1);
    Charges(const Charges&) = delete;
    Charges& operator=(const Charges&) = delete;
    ~Charges() = default;

    [[nodiscard]] Counting counting() const { return counting_; }

    /// Fetches what `add` and `settle` need for an association, and says if it has any charge.
    bool prefetch(std::uint32_t association) const;

    /// `association` is the id of the payer's. The tariff's TRES may be `held_tres`.
    void add(std::uint32_t association, const PayerRecords& payer, Tariff tariff, RunTime time,
             Reserved reserved = {});

    /// Whether the root's counter holds just what the jobs were thought to have reserved.
    [[nodiscard]] bool explains_counters() const;

    /// For a cycle: decays all usage and charges it, in one pass over the associations. `first`,
    /// if there is one, gets each of them before that.
    [[nodiscard]] Associations settle(const CycleSpan& span, const Associations::Visit& first);

    // Between cycles. Each touches only the payers' records, and the accounts above them.
    void settle_associations();
    void settle_qos();

private:
    /// The jobs of one payer. Its position is its row in the books and in `counts_`.
    struct Entry {
        PayerRecords payer;
        /// The association's previous entry.
        Index earlier = no_index;
        bool is_settled = false;
    };

    /// What many entries add to one account or QOS. Adding to Slurm's records for each would mean
    /// a climb of the tree in long doubles.
    struct Subtotal {
        UsageBook usage;
        std::vector<std::uint64_t> counts;
        /// By the position of each pool's TRES; it ends after the last that has any.
        std::vector<Usage> pools;
    };

    [[nodiscard]] std::span<const std::uint64_t> counts_of(Index entry) const;
    [[nodiscard]] Subtotal empty_subtotal() const;
    void add_to(Subtotal& sum, const UsageBook& book, Index entry) const;
    void count(std::span<const std::uint64_t> counts, std::uint64_t* counters) const;
    void settle_own(Index entry);

    Counting counting_;
    /// The number of TRES; 0 when limits are not enforced.
    std::size_t width_;
    std::vector<Entry> entries_;
    UsageBook decayed_;
    /// Filled only for the entries with a QOS that has NoDecay.
    UsageBook plain_;
    /// What each entry changes in the counter of each TRES; `counting_` gives the sign.
    std::vector<std::uint64_t> counts_;
    std::vector<std::uint64_t> limited_tres_;
    /// By association id, its latest entry.
    dry_run::IndexMap latest_;
    std::uint64_t reserved_cpu_seconds_ = 0;
    std::unordered_map<slurmdb_assoc_rec_t*, Subtotal> accounts_;
    /// Siblings come one after another.
    decltype(accounts_)::pointer last_account_ = nullptr;
};

}  // namespace fairway::plugin
