// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <queue>
#include <utility>
#include <vector>

#include "waits/past.hpp"

namespace fairway::waits {

/// Follows the bounds that were given, and says how far to move the next ones so that they hold as
/// often as they should.
class Calibration {
public:
    /// The job was promised a start by `bound`.
    void promise(Index job, Time bound);
    /// Call it before `settle` for the same time.
    void note(const Past::Exit& exit);
    /// Counts a miss as soon as its bound has passed. To wait for the start would learn of a
    /// jammed queue only when it clears.
    void settle(Time now);

    /// Takes in what was counted since the last call, and returns the new shift.
    double adjust();

    [[nodiscard]] std::size_t checked() const { return checked_; }
    [[nodiscard]] double coverage() const;

private:
    void count(bool held);

    /// By job, the deadlines that are still open.
    std::multimap<Index, Time> open_;
    using Deadline = std::pair<Time, Index>;
    std::priority_queue<Deadline, std::vector<Deadline>, std::greater<>> deadlines_;

    std::size_t checked_ = 0;
    std::size_t missed_ = 0;
    /// Since `adjust`.
    double new_checks_ = 0;
    double new_misses_ = 0;
    double usual_checks_ = 0;
    /// Misses beyond their due that have not yet moved the shift.
    double owed_ = 0;
    /// The first trees are too sure of themselves.
    double shift_ = 0.5;
    unsigned adjustments_ = 0;
};

}  // namespace fairway::waits
