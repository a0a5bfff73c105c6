// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "model/snapshot.hpp"

namespace fairway {

inline constexpr std::uint32_t any_number = std::numeric_limits<std::uint32_t>::max();

struct GresDemand {
    std::string name;
    /// Empty for any.
    std::string type;
    std::uint64_t on_each_node = 0;
    std::uint64_t in_all = 0;
};

/// What a job needs of nodes in one partition, with the defaults of the partition and the site.
struct Demand {
    std::uint32_t min_nodes = 1;
    std::uint32_t max_nodes = any_number;
    std::uint64_t cpus = 1;
    /// A task's CPUs are all on one node, so it takes CPUs in multiples of this.
    std::uint32_t cpus_per_task = 1;
    std::uint64_t cpus_per_node = 1;
    std::uint32_t cpus_per_gpu = 0;
    /// MaxCPUsPerNode.
    std::uint32_t max_cpus_per_node = any_number;
    /// How many threads a core must have, and how many of them it uses.
    std::uint32_t threads_needed = 0;
    std::uint32_t threads_used = any_number;
    std::uint32_t disk_mb = 0;
    MemoryRequest memory;
    std::vector<GresDemand> gres;
    /// Memory is a consumable resource, as under CR_Core_Memory.
    bool counts_memory = false;
    bool whole_cores = false;
    bool whole_nodes = false;
    /// It may be given CPUs that other jobs use.
    bool shares_cpus = false;
    /// It shares no node with another user.
    bool same_user = false;
    /// Slurm puts no job that oversubscribes on a node with one that does not. These are the
    /// partitions whose jobs are all of the other kind, in rising order.
    std::vector<Index> apart_from;
    /// What else may rule nodes out, as a noun such as "MCS labels"; empty if nothing.
    std::string_view unmodelled;
};

/// `partition` is a position in `Cluster::partitions`.
[[nodiscard]] Demand demand_of(const Snapshot& snapshot, const JobShape& shape, Index partition);

/// The same without what is an estimate or differs between releases: nodes that cannot meet this
/// one cannot run the job.
[[nodiscard]] Demand least_demand_of(const Snapshot& snapshot, const JobShape& shape,
                                     Index partition);

/// What a job gets that asks for no memory. Unset if the source does not show it.
[[nodiscard]] std::optional<MemoryRequest> default_memory(const Snapshot& snapshot,
                                                          const Partition& partition,
                                                          bool has_gpus);

/// The least that a job's totals imply, for a source that does not give its shape.
[[nodiscard]] JobShape shape_from_totals(const Cluster& cluster, const JobRecord& job);

/// An entry of a table that is indexed like `Cluster::tres`, or empty.
[[nodiscard]] inline std::uint64_t amount_in(const std::vector<std::uint64_t>& tres, Index at) {
    return at < tres.size() ? tres[at] : 0;
}

/// How many of a node's CPUs make a core.
[[nodiscard]] std::uint32_t cpus_per_core(const Node& node);

/// What jobs may have of a node's memory.
[[nodiscard]] std::uint64_t memory_for_jobs(const Node& node);

struct NodeAllocation {
    std::uint64_t cpus = 0;
    std::uint64_t memory_mb = 0;
};

/// What a job is given on a node where it uses `cpus` and `gpus`.
[[nodiscard]] NodeAllocation allocation_on(const Demand& demand, const Node& node,
                                           std::uint64_t cpus, std::uint64_t gpus = 0);

}  // namespace fairway
