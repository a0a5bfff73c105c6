// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/scheduling/node_pool.hpp"

#include <algorithm>
#include <bit>

namespace fairway::simulator {
namespace {

constexpr unsigned cache_bits = 9;

std::size_t cache_place(const Shape& shape) {
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    std::uint64_t hash = shape.each.memory_mb;
    for (const std::uint32_t part : {shape.each.cpus, shape.each.gpus, shape.partition}) {
        hash = (std::rotl(hash, 23) + part) * golden_ratio;
    }
    return hash >> (64 - cache_bits);
}

}  // namespace

NodePool::NodePool(const Scenario& scenario)
    : scenario_(scenario),
      allocations_(scenario.nodes.size()),
      changes_(std::bit_ceil(scenario.nodes.size())),
      cache_(std::size_t{1} << cache_bits) {
    for (const UsableNode& node : scenario.nodes) {
        free_.push_back(node.size);
        free_cpus_ += node.size.cpus;
    }
    for (const PartitionNodes& partition : scenario.partitions) {
        auto& is_member = members_.emplace_back(scenario.nodes.size());
        for (const Index node : partition.nodes) is_member[node] = true;
    }
}

Tick NodePool::ready_time(Index node, const Shape& shape) const {
    const Amount& size = scenario_.nodes[node].size;
    if (!members_[shape.partition][node] || !size.holds(shape.each)) return never;
    const Amount& need = shape.whole_nodes ? size : shape.each;
    Amount room = free_[node];
    Tick ready = 0;
    for (auto allocation = allocations_[node].begin(); !room.holds(need); ++allocation) {
        room += allocation->held;
        ready = allocation->until;
    }
    return ready;
}

std::span<const Tick> NodePool::ready_times(const Shape& shape) {
    ReadyTimes& known = cache_[cache_place(shape)];
    if (known.partition == shape.partition && known.each == shape.each &&
        change_count_ - known.changes_seen <= free_.size()) {
        for (std::size_t at = known.changes_seen; at < change_count_; ++at) {
            const Index node = changes_[at & (changes_.size() - 1)];
            known.ready[node] = ready_time(node, shape);
        }
    } else {
        known.partition = shape.partition;
        known.each = shape.each;
        known.ready.resize(free_.size());
        for (Index node = 0; node < free_.size(); ++node) {
            known.ready[node] = ready_time(node, shape);
        }
    }
    known.changes_seen = change_count_;
    return known.ready;
}

bool NodePool::fits(const Shape& shape, std::span<const Tick> closing, Tick until) {
    if (std::uint64_t{shape.each.cpus} * shape.nodes - shape.spare_cpus > free_cpus_) return false;
    const std::span<const Tick> ready = ready_times(shape);
    std::uint32_t open = 0;
    for (std::size_t node = 0; node < ready.size(); ++node) {
        open += (ready[node] == 0 ? 1U : 0U) & (closing[node] > until ? 1U : 0U);
    }
    return open >= shape.nodes;
}

Tick NodePool::noticed(Tick time, const Shape& shape, std::span<const Tick> closing) const {
    const auto counts = [&](const std::pair<Tick, Index>& limit) {
        return members_[shape.partition][limit.second] && closing[limit.second] == never;
    };
    const auto first = std::find_if(limits_.begin(), limits_.end(), counts);
    if (first == limits_.end() || time < first->first) return time;
    constexpr Tick first_window = 30;
    const Tick base = rounded_up(first->first + 1, first_window);
    const Tick step = ticks(scenario_.scheduler.bf_window_linear);
    std::int64_t window = first_window;
    if (step > 0) window += rounded_up(std::max(time - base - first_window, 0), step);
    while (base + window < time) window *= 2;

    const auto bound = static_cast<Tick>(std::min<std::int64_t>(base + window, never));
    const auto last = std::find_if(
        std::make_reverse_iterator(limits_.upper_bound({bound, no_index})), limits_.rend(), counts);
    return std::max(time, last->first);
}

std::span<const Index> NodePool::choose(std::span<const Index> nodes, std::uint32_t count,
                                        Tick time) {
    if (nodes.size() == count) return nodes;
    candidates_.clear();
    for (const Index node : nodes) {
        std::uint32_t cpus = free_[node].cpus;
        for (const Allocation& allocation : allocations_[node]) {
            if (allocation.until > time) break;
            cpus += allocation.held.cpus;
        }
        candidates_.push_back({node, scenario_.nodes[node].weight, cpus});
    }
    return chooser_.choose(candidates_, count);
}

void NodePool::occupy(Index job, const Shape& shape, std::span<const Tick> closing, Tick until,
                      std::vector<Index>& nodes) {
    const std::span<const Tick> ready = ready_times(shape);
    choices_.clear();
    for (Index node = 0; node < ready.size(); ++node) {
        if (ready[node] == 0 && closing[node] > until) choices_.push_back(node);
    }
    const std::span<const Index> chosen = choose(choices_, shape.nodes, 0);
    nodes.assign(chosen.begin(), chosen.end());
    limits_.emplace(until, nodes.front());

    for (std::uint32_t at = 0; at < shape.nodes; ++at) {
        const Index node = nodes[at];
        Amount held = shape.each;
        held -= {.cpus = at < shape.spare_cpus ? 1U : 0U, .gpus = at < shape.spare_gpus ? 1U : 0U};
        if (shape.whole_nodes) held = free_[node];
        free_[node] -= held;
        free_cpus_ -= held.cpus;
        auto& allocations = allocations_[node];
        const auto later =
            std::find_if(allocations.begin(), allocations.end(),
                         [&](const Allocation& other) { return other.until > until; });
        allocations.insert(later, {until, job, held});
        note_change(node);
    }
}

void NodePool::release(Index job, std::span<const Index> nodes) {
    for (const Index node : nodes) {
        auto& allocations = allocations_[node];
        const auto allocation =
            std::find_if(allocations.begin(), allocations.end(),
                         [&](const Allocation& other) { return other.job == job; });
        if (node == nodes.front()) limits_.erase(limits_.find({allocation->until, node}));
        free_[node] += allocation->held;
        free_cpus_ += allocation->held.cpus;
        allocations.erase(allocation);
        note_change(node);
    }
}

}  // namespace fairway::simulator
