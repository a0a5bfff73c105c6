// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <vector>

#include "rules/nodes/fitter.hpp"

namespace fairway::why {

/// What a job is given depends on its nodes, which are not chosen yet.
enum class Estimate : std::uint8_t { least, most };

/// What Slurm tests against limits: the job's request in that partition, rounded up to whole cores
/// or nodes where it is given those.
[[nodiscard]] std::vector<std::uint64_t> given_tres(const Cluster& cluster,
                                                    const NodeFitter& fitter, const JobRecord& job,
                                                    const Placement& placement, const Fit& fit,
                                                    Estimate estimate);

}  // namespace fairway::why
