// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string_view>
#include <vector>

#include "simulator/scenario.hpp"
#include "simulator/tick.hpp"

namespace fairway::simulator {

/// A task that is due at `phase`, and every `period` before and after.
struct Timer {
    Tick period = 1;
    /// From 0 to `period`, which it is below.
    Tick phase = 0;

    /// The first time that is not before `tick`, which is not negative.
    [[nodiscard]] Tick next(Tick tick) const {
        return rounded_up(tick + period - phase, period) - period + phase;
    }
    /// The last that is not after it.
    [[nodiscard]] Tick last(Tick tick) const { return next(tick + 1) - period; }
};

/// slurmctld's periodic tasks. Unless the site's snapshot tells of them, those with an interval in
/// slurm.conf are due at tick 0, and the others at once.
struct Timers {
    /// `origin` is the time of tick 0.
    Timers(const Scenario& scenario, Time origin);

    /// When a job of `partition` is ended that runs past its `limit`.
    [[nodiscard]] Tick end_after(Tick limit, Index partition) const;
    /// When backfill, at `now`, expects that of a job which is past it already.
    [[nodiscard]] Tick expected_end(Tick limit, Index partition, Tick now) const;

    bool are_known = false;
    Timer time_limits;
    /// It notices that a reservation has begun, and prompts the main scheduler.
    Timer reservations;
    Timer full_pass;
    Timer backfill;
    Timer cycle;

private:
    /// OverTimeLimit, by partition; 0 for UNLIMITED.
    std::vector<Tick> over_time_;
    Tick kill_wait_ = 0;
};

/// A setting that is a number of `unit`, which `scontrol show config` may name after it.
[[nodiscard]] Seconds span_setting(const Snapshot& site, std::string_view key, Seconds unit,
                                   Seconds usual);

}  // namespace fairway::simulator
