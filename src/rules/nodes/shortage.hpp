// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "rules/nodes/node_table.hpp"

namespace fairway {

enum class Scarce : std::uint8_t {
    /// There are too few, or a required one is not among them.
    nodes,
    cpus,
    memory,
    gres,
    disk,
    threads,
    /// It needs the node to itself, and the figures are its CPUs.
    idle_node,
    /// Another user's jobs are on it, and one of the two does not share with other users.
    own_node,
    /// It has jobs of a partition in `Demand::apart_from`.
    unmixed_node,
    /// The node is cleaning up after a job.
    clean_node,
};

/// Why some nodes cannot take a job.
struct Shortage {
    Scarce what = Scarce::nodes;
    std::uint64_t needed = 0;
    std::uint64_t available = 0;
    /// "gpu" or "gpu:a100", for `Scarce::gres`.
    std::string gres;
    /// The required node that falls short, else the one that comes closest; `no_index` if the
    /// figures are for the job's nodes together.
    Index node = no_index;
    bool required = false;
    /// How many nodes could each take a part of the job.
    std::uint32_t fitting = 0;
};

/// Whose job it is and where, to judge nodes with the jobs that are on them.
struct Applicant {
    std::uint32_t user_id = 0;
    Index partition = no_index;
    /// The name of its reservation if that holds only some cores of its nodes; else empty.
    std::string_view reserved_cores;
};

/// What keeps `pool` from meeting `demand`: as it is now for an `applicant`, else with no jobs on
/// it. It tests only what Slurm needs too, so a shortage is a real one.
[[nodiscard]] std::optional<Shortage> shortage_in(const NodeTable& table, const NodePool& pool,
                                                  const Demand& demand,
                                                  const Applicant* applicant = nullptr);

/// Whether each of these nodes, with no jobs on it, could take a part of the job.
[[nodiscard]] bool can_take_part(const NodeTable& table, const NodeRun& run, const Demand& demand);

/// With a run for each node.
[[nodiscard]] NodePool one_by_one(const NodePool& pool);

}  // namespace fairway
