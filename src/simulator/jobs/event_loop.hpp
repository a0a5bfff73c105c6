// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <limits>

#include "simulator/jobs/witness.hpp"
#include "simulator/state/state.hpp"
#include "simulator/workload.hpp"

namespace fairway::simulator {

struct LoopRules {
    /// Carried jobs keep the controller's priorities until its next cycle.
    bool keeps_priorities = false;
    Tick horizon = ticks(longest_replay);
    /// For `SchedulerState::work`.
    std::uint64_t budget = std::numeric_limits<std::uint64_t>::max();
    /// If not 0, about the most work for priority cycles, and for each scheduler's periodic passes.
    /// Costly ones then come ever further apart: passes by at most 3% of the time so far, or 10
    /// minutes. The horizon must be within `longest_run_time`.
    std::uint64_t allowance = 0;
};

enum class Stop : std::uint8_t { finished, horizon, budget };

/// Runs the trace until nothing more can happen, or `witness` has seen enough. `state` must be new,
/// and begin at `origin_of(trace)`. If it stops early, its `now` is the first tick that was not
/// run.
Stop run_events(const Trace& trace, Scenario& scenario, const Workload& workload,
                SchedulerState& state, const LoopRules& rules, Witness& witness);

}  // namespace fairway::simulator
