// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <vector>

#include "analysis/charges/pricer.hpp"
#include "core/usage_book.hpp"
#include "state/changes/request.hpp"

namespace fairway::recount {

/// Works all usage out from the runs, one at a time, as it should be at `Snapshot::taken`.
class Count {
public:
    /// Running time before `since` is left out. `pricer` must outlive this.
    Count(const charges::Pricer& pricer, Time since);

    /// No run that ended before this need be added.
    [[nodiscard]] Time horizon() const;
    /// A gap in the records matters from this time on.
    [[nodiscard]] Time counts_from() const;

    void add(const RunRecord& run);

    /// What the plugin is asked to make of usage.
    [[nodiscard]] state::Recount as_request(const state::Reading& reading) const;

    /// Of one association, without those below it.
    struct Own {
        /// What its runs weigh at the prices that were charged, less refunds.
        Usage explained = 0;
        /// What its running jobs add each second.
        BillingRate rate = 0;
        bool has_runs = false;
    };

    [[nodiscard]] const Snapshot& snapshot() const { return pricer_.snapshot(); }
    /// These are indexed like the tree. The usage of a pool is that of its TRES.
    [[nodiscard]] const std::vector<Own>& own() const { return own_; }
    [[nodiscard]] const UsageBook& associations() const { return associations_; }
    [[nodiscard]] const UsageBook& qos() const { return qos_; }
    /// Whether TRES usage is kept, which needs AccountingStorageEnforce=limits.
    [[nodiscard]] bool counts_tres() const { return counts_tres_; }

    [[nodiscard]] std::size_t runs() const { return runs_; }
    /// The start of the first; `Snapshot::taken` if there is none.
    [[nodiscard]] Time oldest() const { return oldest_; }
    /// What the refunds that were kept take off the result.
    [[nodiscard]] Usage refunded() const { return refunded_; }
    [[nodiscard]] const charges::AssumptionTally& assumed() const { return assumed_; }

private:
    [[nodiscard]] Time since_decay_left(int half_lives, bool has_undecayed) const;

    const charges::Pricer& pricer_;
    Time since_;
    state::Timeline timeline_;
    bool counts_tres_;
    std::vector<Own> own_;
    UsageBook associations_;
    UsageBook qos_;
    /// A row of a book, for a run's usage in its pool.
    std::vector<double> pool_row_;
    std::size_t runs_ = 0;
    Time oldest_;
    Usage refunded_ = 0;
    charges::AssumptionTally assumed_;
};

/// Gives a snapshot the moment and the usage of the plugin's reading.
void take_reading(const state::Reading& reading, Snapshot& snapshot);

}  // namespace fairway::recount
