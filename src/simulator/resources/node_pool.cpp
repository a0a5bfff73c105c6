// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/resources/node_pool.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "simulator/numbers_hash.hpp"
#include "simulator/wide_loop.hpp"

namespace fairway::simulator {
namespace {

constexpr unsigned cache_bits = 9;

std::size_t cache_place(const Shape& shape) {
    const std::array<std::uint64_t, 4> need{2 * shape.each.memory_mb + (shape.whole_nodes ? 1 : 0),
                                            shape.each.cpus, shape.each.gpus, shape.filter->number};
    return NumbersHash{}(need) >> (64 - cache_bits);
}

/// What a job gives up at once of what it holds.
Amount yielded(const NodePool::Allocation& allocation, std::span<const Yield> yields) {
    const Yield yield = allocation.job < yields.size() ? yields[allocation.job] : Yield::nothing;
    if (yield == Yield::everything) return allocation.held;
    return {.cpus = yield == Yield::cpus ? allocation.held.cpus : 0};
}

}  // namespace

NodePool::NodePool(const Scenario& scenario)
    : scenario_(scenario),
      allocations_(scenario.nodes.size()),
      outages_(scenario.nodes.size()),
      gres_(scenario),
      changes_(std::bit_ceil(scenario.nodes.size())),
      cache_(std::size_t{1} << cache_bits) {
    for (const UsableNode& node : scenario.nodes) {
        free_.push_back(node.size);
        free_cpus_ += node.size.cpus;
    }
}

inline Tick NodePool::ready_time(Index node, const Shape& shape,
                                 std::span<const Yield> yields) const {
    const Amount& size = scenario_.nodes[node].size;
    if (!shape.filter->usable[node] || !size.holds(shape.each) || is_out(node)) return never;
    Amount need = shape.each;
    if (shape.whole_nodes) need.cpus = size.cpus;
    Amount room = free_[node];
    if (!yields.empty()) {
        for (const Allocation& allocation : allocations_[node]) room += yielded(allocation, yields);
    }
    Tick ready = 0;
    for (auto allocation = allocations_[node].begin(); !room.holds(need); ++allocation) {
        room += allocation->held;
        if (!yields.empty()) room -= yielded(*allocation, yields);
        ready = allocation->until;
    }
    for (const GresDemand& gres : shape.filter->gres) {
        ready = std::max(ready, gres_.ready_time(node, gres, yields));
    }
    return ready;
}

void NodePool::ready_times(const Shape& shape, std::span<const Yield> yields,
                           std::vector<Tick>& ready) const {
    ready.resize(free_.size());
    for (Index node = 0; node < free_.size(); ++node) ready[node] = ready_time(node, shape, yields);
}

Amount NodePool::room(Index node, const Shape& shape, Tick time,
                      std::span<const Yield> yields) const {
    Amount room = free_[node];
    for (const Allocation& allocation : allocations_[node]) {
        if (allocation.until > time && yields.empty()) break;
        room += allocation.until <= time ? allocation.held : yielded(allocation, yields);
    }
    const std::vector<GresDemand>& wanted = shape.filter->gres;
    for (const GresDemand& gres : wanted) {
        const std::uint64_t count = gres_.free_at(node, gres, time, yields);
        if (count < gres.on_each_node) return {};
        if (gres.name == "gpu" && std::ranges::count(wanted, "gpu", &GresDemand::name) == 1 &&
            gres.on_each_node >= shape.each.gpus) {
            room.gpus = static_cast<std::uint32_t>(std::min<std::uint64_t>(room.gpus, count));
        }
    }
    return room;
}

std::span<const Tick> NodePool::ready_times(const Shape& shape) {
    ReadyTimes& known = cache_[cache_place(shape)];
    if (known.filter == shape.filter && known.each == shape.each &&
        known.whole_nodes == shape.whole_nodes &&
        change_count_ - known.changes_seen <= free_.size()) {
        for (std::size_t at = known.changes_seen; at < change_count_; ++at) {
            const Index node = changes_[at & (changes_.size() - 1)];
            known.ready[node] = ready_time(node, shape, {});
        }
    } else {
        known.filter = shape.filter;
        known.whole_nodes = shape.whole_nodes;
        known.each = shape.each;
        known.ready.resize(free_.size());
        for (Index node = 0; node < free_.size(); ++node) {
            known.ready[node] = ready_time(node, shape, {});
        }
    }
    known.changes_seen = change_count_;
    return known.ready;
}

bool NodePool::fits(const Shape& shape, std::span<const Tick> closing, Tick until) {
    if (std::uint64_t{shape.each.cpus} * shape.nodes - shape.spare_cpus > free_cpus_) return false;
    const std::span<const Tick> ready = ready_times(shape);
    const std::uint32_t nodes = wide_loop([=] {
        std::uint32_t open = 0;
        for (std::size_t node = 0; node < ready.size(); ++node) {
            open += (ready[node] == 0 ? 1U : 0U) & (closing[node] > until ? 1U : 0U);
        }
        return open;
    });
    return nodes >= shape.nodes;
}

Tick NodePool::noticed(Tick time, const Shape& shape, std::span<const Tick> closing) const {
    const auto counts = [&](const Limit& limit) {
        return closing[limit.node] == never && shape.filter->usable[limit.node];
    };
    const auto first = std::find_if(limits_.begin(), limits_.end(), counts);
    if (first == limits_.end() || time < first->until) return time;
    constexpr Tick first_window = 30;
    const Tick base = rounded_up(first->until + 1, first_window);
    const Tick step = ticks(scenario_.scheduler.bf_window_linear);
    std::int64_t window = first_window;
    if (step > 0) window += rounded_up(std::max(time - base - first_window, 0), step);
    while (base + window < time) window *= 2;

    const auto bound = static_cast<Tick>(std::min<std::int64_t>(base + window, never));
    const auto last = std::find_if(
        std::make_reverse_iterator(std::ranges::upper_bound(limits_, Limit{bound, no_index})),
        limits_.rend(), counts);
    return std::max(time, last->until);
}

std::span<const Index> NodePool::choose(std::span<const Index> nodes, const Shape& shape,
                                        Tick time) {
    if (nodes.size() == shape.nodes) return nodes;
    candidates_.resize(nodes.size());
    auto candidate = candidates_.begin();
    for (const Index node : nodes) {
        std::uint32_t cpus = free_[node].cpus;
        for (const Allocation& allocation : allocations_[node]) {
            if (allocation.until > time) break;
            cpus += allocation.held.cpus;
        }
        *candidate++ = {node, scenario_.nodes[node].weight, shape.usable_of(cpus)};
    }
    if (shape.takes_first_fit) return {&first_fit(candidates_, {}).front().node, 1};
    return chooser_.choose(candidates_, shape.nodes);
}

Amount NodePool::share_of(const Shape& shape, std::uint32_t rank, const Amount& room) {
    Amount held = shape.each;
    held -= {.cpus = rank < shape.spare_cpus ? 1U : 0U, .gpus = rank < shape.spare_gpus ? 1U : 0U};
    if (shape.whole_nodes) held.cpus = room.cpus;
    return held;
}

void NodePool::choose_now(const Shape& shape, std::span<const Tick> closing, Tick until,
                          std::vector<Share>& shares) {
    const std::span<const Tick> ready = ready_times(shape);
    choices_.resize(ready.size());
    std::size_t count = 0;
    for (Index node = 0; node < ready.size(); ++node) {
        choices_[count] = node;
        count += (ready[node] == 0 ? 1U : 0U) & (closing[node] > until ? 1U : 0U);
    }
    std::uint32_t rank = 0;
    for (const Index node : choose(std::span{choices_}.first(count), shape, 0)) {
        shares.push_back({node, share_of(shape, rank++, free_[node])});
    }
}

inline void NodePool::insert(Index node, const Allocation& allocation) {
    auto& allocations = allocations_[node];
    const auto later =
        std::find_if(allocations.begin(), allocations.end(),
                     [&](const Allocation& other) { return other.until > allocation.until; });
    allocations.insert(later, allocation);
    note_change(node);
}

inline std::vector<NodePool::Allocation>::iterator NodePool::allocation_of(Index job, Index node) {
    return std::ranges::find(allocations_[node], job, &Allocation::job);
}

void NodePool::add_limit(Tick until, Index node) {
    const Limit limit{until, node};
    if (keeps_limits_) limits_.insert(std::ranges::upper_bound(limits_, limit), limit);
}

void NodePool::drop_limit(Tick until, Index node) {
    if (keeps_limits_) limits_.erase(std::ranges::lower_bound(limits_, Limit{until, node}));
}

void NodePool::occupy(Index job, std::span<const Share> shares, std::span<const GresDemand> gres,
                      Tick until) {
    if (!shares.empty()) add_limit(until, shares.front().node);
    for (const Share& share : shares) {
        free_[share.node] -= share.held;
        free_cpus_ -= share.held.cpus;
        gres_.take(job, share, gres, until);
        insert(share.node, {until, job, share.held});
    }
}

void NodePool::move_limit(Index job, std::span<const Index> nodes, Tick until) {
    for (const Index node : nodes) {
        const auto allocation = allocation_of(job, node);
        if (node == nodes.front()) {
            drop_limit(allocation->until, node);
            add_limit(until, node);
        }
        const Amount held = allocation->held;
        allocations_[node].erase(allocation);
        insert(node, {until, job, held});
        gres_.move_limit(job, node, until);
    }
}

void NodePool::set_cpus(Index job, Index node, std::uint32_t cpus) {
    const std::uint32_t before = std::exchange(allocation_of(job, node)->held.cpus, cpus);
    free_[node].cpus = free_[node].cpus + before - cpus;
    free_cpus_ = free_cpus_ + before - cpus;
    note_change(node);
}

void NodePool::release(Index job, std::span<const Index> nodes) {
    for (const Index node : nodes) {
        const auto allocation = allocation_of(job, node);
        if (node == nodes.front()) drop_limit(allocation->until, node);
        free_[node] += allocation->held;
        free_cpus_ += allocation->held.cpus;
        allocations_[node].erase(allocation);
        gres_.release(job, node);
        note_change(node);
    }
}

void NodePool::begin_outage(Index node) {
    ++outages_[node];
    note_change(node);
}

void NodePool::end_outage(Index node) {
    --outages_[node];
    note_change(node);
}

}  // namespace fairway::simulator
