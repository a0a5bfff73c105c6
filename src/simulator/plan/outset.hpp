// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "model/trace.hpp"
#include "simulator/plan/plan.hpp"
#include "simulator/scenario.hpp"

namespace fairway::simulator {

/// What a plan starts from.
struct Outset {
    Scenario scenario;
    Trace trace;
    /// By `CarriedJob::record`: the snapshot's jobs, and then the extra ones.
    std::vector<const JobRecord*> records;
    /// For `Plan::notes`.
    std::vector<std::string> notes;
};

/// For a snapshot with jobs and nodes. Throws as `make_policy` does.
[[nodiscard]] Outset outset_of(const Snapshot& snapshot, const PlanRequest& request);

}  // namespace fairway::simulator
