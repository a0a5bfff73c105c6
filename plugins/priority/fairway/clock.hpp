// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <chrono>

#include "model/settings.hpp"
#include "model/units.hpp"

namespace fairway::plugin {

/// The clock that Slurm stamps jobs with.
[[nodiscard]] Time wall_time();

/// Time since boot, which nobody can set.
[[nodiscard]] std::chrono::nanoseconds uptime();

/// Tells a step of the wall clock from time that has passed.
class StepDetector {
public:
    StepDetector();

    /// How far the wall clock has been moved since the last call; 0 as a rule.
    [[nodiscard]] Seconds step();

private:
    std::chrono::nanoseconds boot_time_;
};

/// The local midnight at which the reset period that holds `time` began; `no_time` for NONE, NOW.
[[nodiscard]] Time reset_boundary(ResetPeriod period, Time time);

}  // namespace fairway::plugin
