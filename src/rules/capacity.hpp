// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>

#include "model/cluster.hpp"
#include "model/resources/node.hpp"

namespace fairway {

/// Slurm measures a job's size against the number and the CPUs of all nodes, even FUTURE ones.
/// `cpus` leaves out those that are set aside for the system.
inline void add_node(Capacity& capacity, NodeState state, std::uint32_t cpus,
                     std::uint64_t memory_mb, std::uint64_t disk_mb) {
    ++capacity.nodes;
    capacity.cpus += cpus;
    if (state == NodeState::future) return;
    capacity.memory_mb += memory_mb;
    capacity.disk_mb += disk_mb;
    if (state == NodeState::up) capacity.usable_cpus += cpus;
}

inline void add_node(Capacity& capacity, const Node& node) {
    add_node(capacity, node.state, static_cast<std::uint32_t>(node.tres[tres_index::cpu]),
             node.tres[tres_index::memory], node.disk_mb);
}

}  // namespace fairway
