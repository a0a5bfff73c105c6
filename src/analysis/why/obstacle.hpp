// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "analysis/why/job.hpp"

namespace fairway::why {

/// Finds the limit that stops a pending job, and writes the verdict unless it only waits its turn.
void explain_obstacle(const Snapshot& snapshot, const QueueEntry& entry, JobAnswer& answer);

}  // namespace fairway::why
