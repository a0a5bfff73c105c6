// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/scenario.hpp"

#include <algorithm>
#include <utility>

namespace fairway::simulator {
namespace {

void add_usable_nodes(Scenario& scenario) {
    const Snapshot& site = scenario.site;
    for (const Partition& partition : site.cluster.partitions) {
        scenario.partitions.push_back({.exclusive = partition.exclusive});
    }
    if (!site.nodes) return;
    const auto& names = site.cluster.tres;
    const auto gpu = static_cast<std::size_t>(std::ranges::find(names, "gres/gpu") - names.begin());
    for (const Node& node : *site.nodes) {
        if (node.state != NodeState::up) continue;
        for (const Index partition : node.partitions) {
            scenario.partitions[partition].nodes.push_back(
                static_cast<Index>(scenario.nodes.size()));
        }
        const std::uint64_t gpus = gpu < names.size() ? node.tres[gpu] : 0;
        scenario.nodes.push_back(
            {{static_cast<std::uint32_t>(node.tres[tres_index::cpu]),
              static_cast<std::uint32_t>(std::min<std::uint64_t>(gpus, 0xffffffff)),
              node.tres[tres_index::memory]},
             node.weight,
             static_cast<Index>(&node - site.nodes->data())});
    }
}

}  // namespace

Scenario scenario_of(Snapshot site, const SchedulerSettings& scheduler) {
    Scenario scenario{.site = std::move(site), .scheduler = scheduler};
    add_usable_nodes(scenario);
    return scenario;
}

}  // namespace fairway::simulator
