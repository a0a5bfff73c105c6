// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <vector>

#include "core/decay.hpp"
#include "usage.hpp"

namespace fairway::plugin {

/// The running jobs' part in a cycle. It is gathered under the job lock and settled after that is
/// released, all within one hold of `write_usage`.
class Dues {
public:
    explicit Dues(std::size_t expected);

    /// For a job that is charged up to `from`, and has `remaining` of its time limit.
    void add(const job_record_t& job, BillingRate rate, Time from, Seconds remaining);

    [[nodiscard]] std::size_t size() const { return dues_.size(); }

    /// Charges the time between `since` and `now`, and adds the remaining time to the counters
    /// behind GrpTRESRunMins and its like.
    void settle(Time since, Time now, HalfLife half_life) const;

private:
    struct Due {
        /// Its TRES are in `tres_`.
        Bill bill;
        Time from;
        Seconds remaining;
    };

    std::vector<Due> dues_;
    /// `width_` counts for each due.
    std::vector<std::uint64_t> tres_;
    std::size_t width_;
};

}  // namespace fairway::plugin
