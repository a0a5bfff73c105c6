// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <cstddef>
#include <span>
#include "model/cluster.hpp"

namespace fairway {

/// Something about pools that is ignored.
struct PoolProblem {
    enum class Kind : std::uint8_t {
        missing_tres,
        unknown_partition,
        shared_partition,
        /// A line of fairway.conf is about no pool that is set, or about nobody in the tree.
        idle_line,
    };
    Kind kind;
    /// With the cure. It does not name the place.
    std::string text;
    /// In fairway.conf; 0 if it is about PriorityParameters.
    std::size_t line = 0;
    /// The pool that is not in force because of it, if any.
    std::string ignored_pool;

    /// For a log: with the place. `tables` are the cluster's.
    [[nodiscard]] std::string message(const PolicyTables& tables) const;
};

/// Whether a pool needs its TRES to be in force. It does not in a simulation.
enum class PoolTres : std::uint8_t { needed, optional };

/// Sets `pools` and each partition's `pool` from the settings, `tres`, `partitions` and `tables`. A
/// partition that two pools name stays in the first. If no pool is left, `pools` is empty. Throws
/// `InputError`, naming a bad line of fairway.conf, and then changes nothing.
std::vector<PoolProblem> put_pools_in_force(Cluster& cluster, PoolTres tres = PoolTres::needed);

/// Whether a line of fairway.conf has `Pool=`.
[[nodiscard]] bool is_pool_line(const Record& record);

/// Throws as `put_pools_in_force` does, and needs only the settings and `tables`.
void check_pool_lines(const Cluster& cluster);

/// The lines of the pools in force that name nobody in `names`, which must be the whole tree's.
[[nodiscard]] std::vector<PoolProblem> unmatched_pool_lines(std::span<const UsagePool> pools,
                                                            std::span<const AssociationName> names);

}  // namespace fairway
