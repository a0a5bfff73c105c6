// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <vector>

#include "model/job.hpp"
#include "rules/limits.hpp"
#include "simulator/tick.hpp"

namespace fairway::simulator {

/// A job from its arrival until it ends.
struct LiveJob {
    Job job;
    LimitRequest limited;
    /// Its position in the trace.
    Index row = 0;
    Index request = 0;
    Tick run_time = 0;
    /// What the schedulers plan with: its time limit, or its run time if that was longer.
    Tick length = 0;
    Tick start = never;
    /// Its usage has been charged up to here.
    Tick charged = 0;
    /// Its position in `SchedulerState::running`.
    Index running_at = no_index;
    /// It counts against accrue limits, as no job does under ACCRUE_ALWAYS.
    bool accrues = false;
    /// An administrator set its priority, so no cycle changes it.
    bool fixed_priority = false;
    /// Of the places of one job, this is the one that a policy is told of.
    bool leads = true;
    std::vector<Index> nodes;
};

}  // namespace fairway::simulator
