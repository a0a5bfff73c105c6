// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <span>

#include "simulator/jobs/witness.hpp"
#include "simulator/plan/plan.hpp"

// Why a job has no planned start.

namespace fairway::simulator {

/// For tasks that never run. `by` is the job that they depend on, and may be null.
void record_loss(const Loss& loss, const JobRecord* by, PlannedStart& start);

/// Takes back the start of each job that waits for something that the snapshot does not show.
void withdraw_doubtful(const Snapshot& snapshot, std::span<PlannedStart> starts);

}  // namespace fairway::simulator
