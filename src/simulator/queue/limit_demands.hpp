// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <vector>

#include "rules/limits.hpp"

namespace fairway::simulator {

/// Whether limits let a job start now.
using LimitTest = std::function<bool(const LimitRequest&)>;

/// What the waiting jobs that have one `JobLimits` ask of those. A limit that stops a job stops
/// every job that asks no less, so a test of the few least demands tells whether all are stopped.
class LimitDemands {
public:
    struct Demand {
        /// Stands for all jobs that ask the same.
        LimitRequest request;
        std::size_t jobs = 0;
    };
    using Table = std::map<std::vector<double>, Demand>;
    using Entry = Table::value_type;

    /// For a job that `LimitBook::ever_allows`. The result lasts until it is removed.
    [[nodiscard]] Entry& add(const LimitRequest& request);
    void remove(Entry& entry);

    [[nodiscard]] bool all_stopped(const LimitTest& allows);

private:
    [[nodiscard]] bool exceeds_a_least(const Entry& entry) const;

    Table table_;
    /// Every demand is no less than one of these. Empty if they must be found again.
    std::vector<const Entry*> least_;
};

}  // namespace fairway::simulator
