// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <queue>
#include <set>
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
    /// Call it before `settle` for the same time. A job that is cancelled counts for nothing.
    void note(const Past::Exit& exit);
    /// Counts a miss as soon as its bound has passed. To wait for the start would learn of a
    /// jammed queue only when it clears.
    void settle(Time now);

    /// Takes in what was counted since the last call, and returns the new shift.
    double adjust();

    [[nodiscard]] std::size_t checked() const { return static_cast<std::size_t>(all_.checks); }
    [[nodiscard]] double coverage() const;

private:
    struct Counts {
        double checks = 0;
        double misses = 0;

        /// The misses beyond their due.
        [[nodiscard]] double excess() const;
    };

    void count(int checks, int misses);
    /// What is added to the shift while the whole record is too good or too bad. It acts at once,
    /// where the shift would take months.
    [[nodiscard]] double push() const;

    /// By job, the deadlines that are still open.
    std::multimap<Index, Time> open_;
    using Deadline = std::pair<Time, Index>;
    std::priority_queue<Deadline, std::vector<Deadline>, std::greater<>> deadlines_;
    /// The jobs that still wait, once for each of their bounds that has passed.
    std::multiset<Index> passed_;

    Counts all_;
    /// Since `adjust`.
    Counts new_;
    double usual_checks_ = 0;
    /// Misses beyond their due that have not yet moved the shift.
    double owed_ = 0;
    /// The first trees are too sure of themselves.
    double shift_ = 0.3;
    unsigned adjustments_ = 0;
};

}  // namespace fairway::waits
