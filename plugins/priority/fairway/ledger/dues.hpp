// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "engine/dry_run/index_map.hpp"
#include "ledger/usage.hpp"

namespace fairway::plugin {

/// What a cycle does with the counters behind GrpTRESRunMins and its like.
enum class Counting : std::uint8_t {
    /// Takes off the time that has passed. What slurmctld has added for an unknown job stays.
    run_down,
    /// Clears them and adds up the time that is left, which needs every running job.
    afresh,
};

/// The jobs' part in a cycle. It is gathered under the job lock and settled after that is released,
/// all within one hold of `write_usage`.
class Dues {
public:
    /// Seconds of running time: what decay has left of them, and all.
    struct Owed {
        double decayed = 0;
        double plain = 0;

        bool operator==(const Owed&) const = default;
    };
    /// A job's `running_seconds` in the counters: as they stand, and as they should.
    struct Reserved {
        std::uint64_t before;
        std::uint64_t after;
    };

    Dues(std::size_t expected, Counting counting);
    Dues(const Dues&) = delete;
    Dues& operator=(const Dues&) = delete;
    ~Dues() = default;

    [[nodiscard]] Counting counting() const { return counting_; }

    /// Fetches what `add` and `settle_own` need for an association, and says if it has any due.
    bool prefetch(std::uint32_t association) const;

    /// `association` is the id of the bill's. Its TRES may be a job's own, unfiltered.
    void add(std::uint32_t association, const Bill& bill, const Owed& owed,
             Reserved reserved = {0, 0});

    /// Whether the root's counter holds just what the jobs were thought to have reserved.
    [[nodiscard]] bool explains_counters() const;

    /// Charges an association itself.
    void settle_own(const slurmdb_assoc_rec_t& association);
    /// After that, charges their ancestors and the QOS.
    void settle_shared();

private:
    /// Jobs that differ in nothing but size.
    struct Due {
        /// Its rate is their sum, and its TRES are in `counts_`.
        Bill bill;
        Owed owed;
        /// `Reserved::before` less `after`.
        std::uint64_t spent = 0;
        /// The association's previous due.
        Index earlier = no_index;
        bool is_settled = false;
    };

    /// What many jobs add to one account or QOS, under the names of Slurm's usage records. Adding
    /// to those for each job would mean a climb of the tree in long doubles.
    struct Subtotal {
        double usage_raw = 0;
        double grp_used_wall = 0;
        std::uint32_t tres_cnt = g_tres_count;
        std::vector<double> usage_tres_raw = std::vector<double>(tres_cnt);
        std::vector<std::uint64_t> running = std::vector<std::uint64_t>(tres_cnt);
    };

    [[nodiscard]] Bill bill_at(Index due) const;
    /// What `due` changes in the counter of one TRES; `counting_` gives the sign.
    [[nodiscard]] std::uint64_t amount(Index due, std::size_t tres) const;
    void add_amounts(Index due, std::uint64_t* amounts) const;
    void count(Index due, std::uint64_t* counters) const;
    void settle(Index due);

    Counting counting_;
    /// The number of TRES; 0 when limits are not enforced.
    std::size_t width_;
    std::size_t row_width_;
    std::vector<Due> dues_;
    /// A row for each due: the sums of its jobs' TRES and, when counting afresh, of those times
    /// `Reserved::after`.
    std::vector<std::uint64_t> counts_;
    /// By association id, its latest due.
    dry_run::IndexMap latest_;
    std::uint64_t reserved_cpu_seconds_ = 0;
    std::unordered_map<slurmdb_assoc_rec_t*, Subtotal> accounts_;
    /// Siblings come one after another.
    decltype(accounts_)::pointer last_account_ = nullptr;
};

}  // namespace fairway::plugin
