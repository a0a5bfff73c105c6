// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/scenario.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "model/resources/hostlist.hpp"
#include "rules/nodes/demand.hpp"
#include "simulator/resources/gres_book.hpp"

namespace fairway::simulator {
namespace {

/// Adds those that are in service, or the others.
void add_nodes(Scenario& scenario, const std::vector<Node>& nodes, bool in_service) {
    const auto& names = scenario.site.cluster.tres;
    const auto gpu = static_cast<Index>(std::ranges::find(names, "gres/gpu") - names.begin());
    for (const Node& node : nodes) {
        const bool is_up = node.state == NodeState::up && (node.responding || node.powered_down);
        if (is_up != in_service || node.tres.empty()) continue;
        for (const Index partition : node.partitions) {
            if (!is_up) break;
            scenario.partitions[partition].nodes.push_back(
                static_cast<Index>(scenario.nodes.size()));
        }
        const std::uint64_t gpus = std::max(amount_in(node.tres, gpu), gres_on(node, "gpu", ""));
        scenario.nodes.push_back(
            {{static_cast<std::uint32_t>(node.tres[tres_index::cpu]),
              static_cast<std::uint32_t>(std::min<std::uint64_t>(gpus, 0xffffffff)),
              memory_for_jobs(node)},
             node.weight,
             static_cast<Index>(&node - nodes.data()),
             in_service});
    }
}

}  // namespace

const Node& Scenario::described(Index node) const {
    static const Node blank;
    return site.nodes && nodes[node].node != no_index ? (*site.nodes)[nodes[node].node] : blank;
}

NodeNames::NodeNames(const Scenario& scenario) {
    for (Index node = 0; node < scenario.nodes.size(); ++node) {
        positions_.emplace(scenario.described(node).name, node);
    }
}

Index NodeNames::find(std::string_view name) const {
    const auto found = positions_.find(name);
    return found != positions_.end() ? found->second : no_index;
}

NodeNames::Found NodeNames::find_all(std::string_view host_list) const {
    Found found;
    if (host_list.empty()) return found;
    // A list may name nodes that are gone, but a few bytes must not stand for millions.
    constexpr std::size_t room_for_others = 10'000;
    try {
        for (const auto& name : expand_hostlist(host_list, positions_.size() + room_for_others)) {
            found.nodes.push_back(find(name));
        }
    } catch (const std::invalid_argument&) {
        return {.is_whole = false};
    }
    found.is_whole = std::erase(found.nodes, no_index) == 0;
    std::ranges::sort(found.nodes);
    found.nodes.erase(std::unique(found.nodes.begin(), found.nodes.end()), found.nodes.end());
    return found;
}

Scenario scenario_of(Snapshot site, const SchedulerSettings& scheduler) {
    Scenario scenario{.site = std::move(site), .scheduler = scheduler};
    for (const Partition& partition : scenario.site.cluster.partitions) {
        scenario.partitions.push_back({.exclusive = partition.exclusive});
    }
    if (const auto& nodes = scenario.site.nodes) {
        add_nodes(scenario, *nodes, true);
        if (!scenario.site.jobs.empty()) add_nodes(scenario, *nodes, false);
    }
    return scenario;
}

}  // namespace fairway::simulator
