// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/why/obstacles/obstacle.hpp"

#include <array>

namespace fairway::why {

std::string_view name_of(ObstacleKind kind) {
    constexpr std::array names{"held",         "dependency",     "preempted", "begin_time",
                               "reservation",  "array_throttle", "partition", "limit",
                               "no_node_fits", "node_state",     "window",    "licence",
                               "unknown",      "resources",      "priority",  "none"};
    return names.at(static_cast<std::size_t>(kind));
}

}  // namespace fairway::why
