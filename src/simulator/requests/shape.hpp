// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "rules/nodes/demand.hpp"
#include "simulator/scenario.hpp"

namespace fairway::simulator {

/// The nodes of a partition that a job may use. Positions are in `Scenario::nodes`.
struct NodeFilter {
    /// One of `count` usable nodes of the same size.
    struct Kind {
        Index node;
        std::uint32_t count;
    };

    /// No two filters have the same.
    Index number = 0;
    /// By node.
    std::vector<bool> usable;
    /// By node, likewise but whatever its GRES.
    std::vector<bool> suitable;
    /// Those with the fewest CPUs come first.
    std::vector<Kind> kinds;
    /// The nodes of `-w` that it must be given, in rising order.
    std::vector<Index> required;
    /// What it needs on each node of a type of GPU, or of another GRES.
    std::vector<GresDemand> gres;
};

class Elastic;

/// The room that a job needs: `each` on `nodes` nodes of a partition.
struct Shape {
    Index partition = 0;
    std::uint32_t nodes = 1;
    Amount each;
    /// This many of the nodes hold one CPU, or one GPU, less than `each`.
    std::uint32_t spare_cpus = 0;
    std::uint32_t spare_gpus = 0;
    bool whole_nodes = false;
    /// From 26.05, a job that may have only one node takes the first that fits, not the fullest.
    bool takes_first_fit = false;
    const NodeFilter* filter = nullptr;
    /// If not null, `nodes` and `each` are only the least, and it spreads over what is free.
    const Elastic* elastic = nullptr;
    std::uint32_t cpus_per_task = 1;
    /// On a node, by `--ntasks-per-node`.
    std::uint32_t most_cpus = any_number;

    /// Slurm compares nodes by the CPUs that the job's tasks could fill.
    [[nodiscard]] std::uint32_t usable_of(std::uint32_t free_cpus) const {
        const std::uint32_t cpus = std::min(free_cpus, most_cpus);
        return cpus_per_task == 1 ? cpus : cpus - cpus % cpus_per_task;
    }
};

/// What a job has of one node.
struct Share {
    Index node = no_index;
    Amount held;
};

/// What a running job is taken to give up for one that preempts it.
enum class Yield : std::uint8_t { nothing, cpus, everything };

}  // namespace fairway::simulator
