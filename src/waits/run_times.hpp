// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <array>
#include <cstddef>
#include <deque>
#include <map>

#include "base/units.hpp"

namespace fairway::waits {

/// What a job without a time limit is planned with.
inline constexpr Seconds assumed_limit = std::chrono::days{1};

/// How much of their time limits jobs use. It knows nothing of their users.
struct RunTimes {
    /// Evenly spaced quantiles of run time over limit.
    using Quantiles = std::array<float, 16>;

    /// By a class of limits, each half an octave wide; class 0 has the jobs without one.
    std::map<int, Quantiles> by_limit;

    /// The time that a job which has run for `elapsed` has left, as far as its limit tells.
    [[nodiscard]] static double most_left(Seconds limit, Seconds elapsed);
    /// The same, going by like jobs that ran at least as long. Both are whole seconds.
    [[nodiscard]] double likely_left(Seconds limit, Seconds elapsed) const;
};

/// The latest jobs to have ended.
class RunTimeLog {
public:
    void add(Seconds limit, Seconds run_time);
    [[nodiscard]] RunTimes summary() const;

private:
    std::map<int, std::deque<float>> parts_used_;
};

}  // namespace fairway::waits
