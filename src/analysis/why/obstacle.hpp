// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "analysis/why/job.hpp"

namespace fairway::why {

/// Writes the verdict on a pending job that something other than its turn keeps waiting.
void explain_obstacle(const Snapshot& snapshot, const QueueEntry& entry, JobAnswer& answer);

}  // namespace fairway::why
