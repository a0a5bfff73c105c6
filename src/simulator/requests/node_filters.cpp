// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/requests/node_filters.hpp"

#include <algorithm>
#include <tuple>

#include "rules/nodes/features.hpp"
#include "simulator/resources/gres_book.hpp"

namespace fairway::simulator {

bool NodeFilters::suits(Index node, const NodeWishes& wishes) const {
    if (std::ranges::binary_search(wishes.excluded, node) ||
        (!wishes.choice.empty() && !std::ranges::binary_search(wishes.choice, node))) {
        return false;
    }
    const Node& known = scenario_->described(node);
    return known.disk_mb >= wishes.disk_mb &&
           (known.threads_per_core == 0 || known.threads_per_core >= wishes.threads_per_core) &&
           meets_constraint(wishes.features, known.features).value_or(true);
}

const NodeFilter& NodeFilters::of(const NodeWishes& wishes) {
    const auto [entry, is_new] = filters_.try_emplace(wishes);
    NodeFilter& filter = entry->second;
    if (!is_new) return filter;

    filter.number = static_cast<Index>(filters_.size());
    filter.usable.resize(scenario_->nodes.size());
    filter.suitable.resize(scenario_->nodes.size());
    filter.required = wishes.required;
    for (const GresRequest& gres : wishes.gres) {
        filter.gres.push_back({.name = gres.name, .type = gres.type, .on_each_node = gres.count});
    }
    using Size = std::tuple<std::uint32_t, std::uint32_t, std::uint64_t, std::uint32_t>;
    std::map<Size, NodeFilter::Kind> kinds;
    for (const Index node : scenario_->partitions[wishes.partition].nodes) {
        if (!suits(node, wishes)) continue;
        filter.suitable[node] = true;
        const auto is_there = [&](const GresRequest& gres) {
            return gres_on(scenario_->described(node), gres.name, gres.type) >= gres.count;
        };
        if (!std::ranges::all_of(wishes.gres, is_there)) continue;
        filter.usable[node] = true;
        const Amount& size = scenario_->nodes[node].size;
        const Size key{size.cpus, size.gpus, size.memory_mb,
                       cpus_per_core(scenario_->described(node))};
        ++kinds.try_emplace(key, NodeFilter::Kind{node, 0}).first->second.count;
    }
    for (const auto& [size, kind] : kinds) filter.kinds.push_back(kind);
    return filter;
}

bool NodeFilters::site_has(const std::string& features) {
    const auto [entry, is_new] = features_.try_emplace(features);
    for (Index node = 0; is_new && !entry->second && node < scenario_->nodes.size(); ++node) {
        entry->second =
            meets_constraint(features, scenario_->described(node).features).value_or(true);
    }
    return entry->second;
}

bool NodeFilters::site_has(const GresRequest& gres) {
    const auto [entry, is_new] = gres_.try_emplace({gres.name, gres.type});
    for (Index node = 0; is_new && !entry->second && node < scenario_->nodes.size(); ++node) {
        entry->second = gres_on(scenario_->described(node), gres.name, gres.type) > 0;
    }
    return entry->second;
}

}  // namespace fairway::simulator
