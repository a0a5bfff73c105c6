// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/why/obstacles/obstacle.hpp"

#include <fmt/format.h>

#include <array>

#include "analysis/why/obstacles/limit.hpp"
#include "rules/job_names.hpp"

namespace fairway::why {

std::string_view name_of(ObstacleKind kind) {
    constexpr std::array names{"held",         "dependency",     "preempted", "begin_time",
                               "reservation",  "array_throttle", "partition", "limit",
                               "no_node_fits", "node_state",     "window",    "licence",
                               "unknown",      "resources",      "priority",  "none"};
    return names.at(static_cast<std::size_t>(kind));
}

std::string predicate_of(const Obstacle& obstacle) {
    const std::string& text = obstacle.text;
    switch (obstacle.kind) {
        case ObstacleKind::held:
        case ObstacleKind::dependency:
        case ObstacleKind::preempted:
        case ObstacleKind::begin_time:
        case ObstacleKind::priority:
        case ObstacleKind::none: return text.substr(std::string_view{"it "}.size());
        case ObstacleKind::array_throttle: return "is held back by its array's own limit: " + text;
        case ObstacleKind::limit: return "is held back by a limit: " + text;
        case ObstacleKind::unknown: return "waits, and Fairway cannot tell why: " + text;
        case ObstacleKind::resources: return "waits for resources: " + text;
        default: return (obstacle.never ? "cannot start: " : "cannot start now: ") + text;
    }
}

std::string heading_of(const Cluster& cluster, const Obstacle& obstacle) {
    const std::string_view partition = partition_name(cluster, obstacle.partition);
    const std::vector<std::string>& nodes = obstacle.nodes;
    const auto named = [](std::string_view noun, std::string_view name) {
        return name.empty() ? fmt::format("a {}", noun) : fmt::format("{} {}", noun, name);
    };
    switch (obstacle.kind) {
        case ObstacleKind::held: return "a hold";
        case ObstacleKind::dependency: return "a dependency";
        case ObstacleKind::preempted: return "the delay after preemption";
        case ObstacleKind::begin_time: return "a begin time";
        case ObstacleKind::reservation:
        case ObstacleKind::window: return named("reservation", obstacle.reservation);
        case ObstacleKind::array_throttle: return "an array's throttle";
        case ObstacleKind::partition:
            if (partition.empty()) return "a QOS that it may not use";
            return fmt::format("{} of partition {}",
                               obstacle.setting == "State" ? "the state" : obstacle.setting,
                               partition);
        case ObstacleKind::limit: return heading_of(cluster, *obstacle.limit);
        case ObstacleKind::no_node_fits: return fmt::format("no nodes of {} fit", partition);
        case ObstacleKind::node_state:
            return nodes.size() == 1 ? "the state of node " + nodes.front() : "the state of nodes";
        case ObstacleKind::licence: return named("licence", obstacle.licence);
        case ObstacleKind::unknown: return "unknown";
        case ObstacleKind::resources:
            return "free " + (obstacle.resource.empty() ? "resources" : obstacle.resource);
        case ObstacleKind::priority: return "the jobs ahead";
        case ObstacleKind::none: break;
    }
    return "the next scheduling pass";
}

}  // namespace fairway::why
