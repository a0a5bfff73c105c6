// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>

#include "model/snapshot.hpp"

// What a move of a job to another partition or QOS takes, and what it costs.

namespace fairway::why {

/// False too if that is not known.
[[nodiscard]] bool may_use_qos(const Cluster& cluster, Index association, Index qos);

/// Whether the partition takes new jobs, and is known to admit the job's owner.
[[nodiscard]] bool takes_owner(const Cluster& cluster, const Partition& partition,
                               const JobRecord& job);

/// As sentences, with a space before each.
[[nodiscard]] std::string drawbacks_of(const Snapshot& snapshot, const JobRecord& job,
                                       const Placement& before, const Placement& after);

}  // namespace fairway::why
