// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <chrono>

#include "base/units.hpp"

namespace fairway::plugin {

/// The clock that Slurm stamps jobs with.
[[nodiscard]] Time wall_time();

/// Time since boot, which nobody can set.
[[nodiscard]] std::chrono::nanoseconds uptime();

/// The processor time that this thread has used.
[[nodiscard]] std::chrono::nanoseconds thread_time();

/// A setting of the wall clock.
struct ClockStep {
    Seconds size{0};
    /// It happened no earlier than this, on the clock as it is now.
    Time earliest = no_time;

    /// One of Slurm's stamps, on the clock as it is now. If both clocks could have given it, the
    /// new one is taken to have.
    [[nodiscard]] Time corrected(Time stamp, Time now) const {
        return stamp != no_time && (stamp < earliest || stamp > now) ? stamp + size : stamp;
    }
};

/// Tells a step of the wall clock from time that has passed.
class StepDetector {
public:
    StepDetector();

    /// How far the wall clock has been moved since the last call; by 0 as a rule.
    [[nodiscard]] ClockStep step();

private:
    std::chrono::nanoseconds last_call_;
    std::chrono::nanoseconds boot_time_;
};

}  // namespace fairway::plugin
