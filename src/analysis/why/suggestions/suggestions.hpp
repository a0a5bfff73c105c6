// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <vector>

#include "analysis/why/obstacles/finder.hpp"

namespace fairway::why {

/// The changes that its owner can make to get a job past `obstacle`, which it has in `placement`.
/// Each is tried on a copy of the job, which must lose that obstacle and gain no permanent one.
[[nodiscard]] std::vector<Suggestion> suggest(const Snapshot& snapshot,
                                              const ObstacleFinder& finder,
                                              const Placement& placement, const Obstacle& obstacle);

}  // namespace fairway::why
