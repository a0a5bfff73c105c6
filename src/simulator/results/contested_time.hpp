// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <span>
#include <vector>

#include "simulator/results/finished_job.hpp"

namespace fairway::simulator {

/// The times at which a policy had a choice: two or more rivals had jobs waiting.
class ContestedTime {
public:
    /// `rivals` gives each run's user or account, as a small number.
    ContestedTime(std::span<const FinishedJob> runs, std::span<const Index> rivals);

    /// The times at which any job waited.
    explicit ContestedTime(std::span<const FinishedJob> runs);

    [[nodiscard]] Tick seconds_before(Tick time) const;
    [[nodiscard]] Tick seconds_between(Tick from, Tick until) const {
        return seconds_before(until) - seconds_before(from);
    }

private:
    struct Interval {
        Tick from;
        Tick until;
        /// The length of all earlier intervals.
        Tick before;
    };

    /// In order of `from`.
    void add(Tick from, Tick until);

    std::vector<Interval> intervals_;
};

}  // namespace fairway::simulator
