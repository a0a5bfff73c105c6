// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <utility>

#include "analysis/why/obstacles/finder.hpp"

namespace fairway::why {

/// Of obstacles or causes, the least is named first, and is the furthest from letting a job start.
inline constexpr auto naming_order = [](const auto& each) {
    return std::pair{!each.never, each.kind};
};

[[nodiscard]] inline Cause short_cause(const Cluster& cluster, const Obstacle& obstacle) {
    return {obstacle.kind, obstacle.never, obstacle.kind < ObstacleKind::unknown,
            heading_of(cluster, obstacle)};
}

}  // namespace fairway::why
