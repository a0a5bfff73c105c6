// SPDX-License-Identifier: GPL-2.0-or-later
#include "rules/nodes/node_table.hpp"

#include <algorithm>
#include <compare>
#include <numeric>
#include <stdexcept>
#include <tuple>

#include "model/resources/hostlist.hpp"

namespace fairway {
namespace {

/// The order of two nodes' GRES by `key`.
std::weak_ordering compare_gres(const Node& left, const Node& right, auto key) {
    return std::lexicographical_compare_three_way(
        left.gres.begin(), left.gres.end(), right.gres.begin(), right.gres.end(),
        [&](const Gres& one, const Gres& other) { return key(one) <=> key(other); });
}

std::weak_ordering compare_kind(const Node& left, const Node& right) {
    const auto kind = [](const Node& node) {
        return std::tie(node.partitions, node.tres, node.features, node.disk_mb, node.sockets,
                        node.cores_per_socket, node.threads_per_core, node.system_memory_mb,
                        node.state, node.responding, node.activity, node.reserved,
                        node.in_maintenance);
    };
    if (const auto order = kind(left) <=> kind(right); std::is_neq(order)) return order;
    return compare_gres(
        left, right, [](const Gres& gres) { return std::tie(gres.name, gres.type, gres.count); });
}

std::weak_ordering compare_load(const Node& left, const Node& right) {
    const auto load = [](const Node& node) { return std::tie(node.allocated, node.owner); };
    if (const auto order = load(left) <=> load(right); std::is_neq(order)) return order;
    return compare_gres(left, right, [](const Gres& gres) { return gres.allocated; });
}

}  // namespace

std::uint32_t size_of(const NodePool& pool) {
    return std::accumulate(pool.begin(), pool.end(), 0U,
                           [](std::uint32_t sum, const NodeRun& run) { return sum + run.count; });
}

bool overlap(const NodePool& left, const NodePool& right) {
    auto one = left.begin();
    auto other = right.begin();
    while (one != left.end() && other != right.end()) {
        if (one->first + one->count <= other->first) {
            ++one;
        } else if (other->first + other->count <= one->first) {
            ++other;
        } else {
            return true;
        }
    }
    return false;
}

bool NodeTable::for_each_named(std::string_view host_list, auto visit) const {
    // A list may name nodes that the source hides, but a few bytes must not stand for millions.
    constexpr std::size_t room_for_hidden = 1000;
    try {
        for (const std::string& name :
             expand_hostlist(host_list, 2 * rows_.size() + room_for_hidden)) {
            const auto found = by_name_.find(name);
            visit(found != by_name_.end() ? found->second : no_index);
        }
        return true;
    } catch (const std::invalid_argument&) {
        return false;
    }
}

NodeTable::NodeTable(const Snapshot& snapshot)
    : snapshot_(snapshot), pools_(snapshot.cluster.partitions.size()) {
    if (!snapshot.nodes) return;
    for (const Node& node : *snapshot.nodes) {
        // A node of unknown size is as good as hidden.
        if (!node.tres.empty()) rows_.push_back({&node});
    }
    if (snapshot.reservations && !snapshot.reservations->empty()) {
        index_names();
        Index position = 0;
        for (const Reservation& each : *snapshot.reservations) mark_reserved(position++, each);
    }
    sort_into_runs();
    index_names();
}

void NodeTable::index_names() {
    by_name_.reserve(rows_.size());
    for (Index at = 0; at < rows_.size(); ++at) by_name_[rows_[at].node->name] = at;
}

void NodeTable::mark_reserved(Index position, const Reservation& reservation) {
    std::vector<Row*> held;
    std::uint64_t all_cpus = 0;
    for_each_named(reservation.nodes, [&](Index at) {
        if (at == no_index) return;
        held.push_back(&rows_[at]);
        all_cpus += rows_[at].node->tres[tres_index::cpu];
    });
    // The controller lists a new reservation's cores only once it has saved its state.
    const std::uint64_t cpus = amount_in(reservation.tres, tres_index::cpu);
    const bool is_whole = reservation.whole_nodes && (cpus == 0 || cpus >= all_cpus);
    for (Row* row : held) {
        const auto cores = reservation.cores.find(row->node->name);
        const std::uint32_t part = cores != reservation.cores.end()
                                       ? cores->second * cpus_per_core(*row->node)
                                       : static_cast<std::uint32_t>(held.size() == 1 ? cpus : 0);
        row->reserved.push_back({position, is_whole ? any_number : part});
    }
}

void NodeTable::sort_into_runs() {
    const auto kind_order = [](const Row& left, const Row& right) -> std::weak_ordering {
        const auto order = compare_kind(*left.node, *right.node);
        return std::is_neq(order) ? order : left.reserved <=> right.reserved;
    };
    std::ranges::stable_sort(rows_, [&](const Row& left, const Row& right) {
        const auto order = kind_order(left, right);
        return std::is_lt(std::is_neq(order) ? order : compare_load(*left.node, *right.node));
    });
    const auto size = static_cast<Index>(rows_.size());
    for (Index first = 0, end = 0; first < size; first = end) {
        while (end < size && std::is_eq(kind_order(rows_[first], rows_[end]))) ++end;
        for (const Index partition : rows_[first].node->partitions) {
            if (pools_[partition].empty() || pools_[partition].back().first != first) {
                pools_[partition].push_back({first, end - first});
            }
        }
        for (Index at = end; at-- > first;) {
            const bool same =
                at + 1 < end && std::is_eq(compare_load(*rows_[at].node, *rows_[at + 1].node));
            rows_[at].load_end = same ? rows_[at + 1].load_end : at + 1;
        }
    }
}

std::optional<std::vector<Index>> NodeTable::positions(std::string_view host_list) const {
    std::vector<Index> all;
    if (!for_each_named(host_list, [&](Index at) { all.push_back(at); })) return std::nullopt;
    std::ranges::sort(all);
    all.erase(std::unique(all.begin(), all.end()), all.end());
    if (!all.empty() && all.back() == no_index) return std::nullopt;
    return all;
}

NodePool NodeTable::by_load(const NodePool& pool) const {
    NodePool parts;
    for (NodeRun run : pool) {
        for (const Index end = run.first + run.count; run.first < end; run.first += run.count) {
            run.count = std::min(end, rows_[run.first].load_end) - run.first;
            parts.push_back(run);
        }
    }
    return parts;
}

std::span<const JobRecord* const> NodeTable::jobs_on(Index at) const {
    if (jobs_.empty()) {
        jobs_.resize(rows_.size());
        for (const JobRecord& job : snapshot_.jobs) {
            if (job.pending()) continue;
            for_each_named(job.nodes, [&](Index node) {
                if (node != no_index) jobs_[node].push_back(&job);
            });
        }
    }
    return jobs_[at];
}

}  // namespace fairway
