// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace fairway {

enum class MemoryPer : std::uint8_t { node, cpu, gpu };

/// `--mem`, `--mem-per-cpu` or `--mem-per-gpu`, or a partition's default or limit for one.
struct MemoryRequest {
    /// 0 for each node means all that the node has.
    std::uint64_t mb = 0;
    MemoryPer per = MemoryPer::node;

    auto operator<=>(const MemoryRequest&) const = default;
};

enum class GresPer : std::uint8_t { node, job, socket, task };

/// One entry of `--gres`, `--gpus`, `--gpus-per-socket` or `--gpus-per-task`.
struct GresRequest {
    /// Both are in lower case, and an empty type stands for any.
    std::string name;
    std::string type;
    std::uint64_t count = 1;
    GresPer per = GresPer::node;

    auto operator<=>(const GresRequest&) const = default;
};

/// Whom a job lets onto its nodes.
enum class Sharing : std::uint8_t {
    /// As its partition has it.
    usual,
    /// `--oversubscribe`.
    oversubscribe,
    /// `--exclusive`.
    exclusive,
    /// `--exclusive=user`.
    same_user,
    /// `--exclusive=mcs` or `--exclusive=topo`.
    same_class,
};

/// What a job asks of nodes, in sbatch's terms. A count of 0 means that it was not given.
struct JobShape {
    std::uint32_t min_nodes = 1;
    std::uint32_t max_nodes = 0;
    /// The fewest CPUs, over all its nodes.
    std::uint32_t cpus = 1;
    std::uint32_t tasks = 0;
    std::uint32_t cpus_per_task = 1;
    std::uint32_t tasks_per_node = 0;
    /// The fewest on each node: `--mincpus`, or what its tasks or memory there need.
    std::uint32_t cpus_per_node = 1;
    std::uint32_t cpus_per_gpu = 0;
    std::uint32_t tasks_per_core = 0;
    std::uint32_t threads_per_core = 0;
    /// `--tmp`, on each node.
    std::uint32_t disk_mb = 0;
    Sharing sharing = Sharing::usual;
    /// Some releases report their own estimate as `max_nodes` for a job that gave none.
    bool max_nodes_may_be_estimate = false;
    /// It has an option that the rest does not describe and that can rule nodes out, such as
    /// `--contiguous`, `--switches`, `--core-spec` or `--cores-per-socket`.
    bool has_other_options = false;
    /// Unset if it takes the default of whichever partition it runs in.
    std::optional<MemoryRequest> memory;
    std::vector<GresRequest> gres;

    auto operator<=>(const JobShape&) const = default;
};

/// From 26.05 Slurm gives `-n 8` a most of 8 nodes, which it does not fill as it would `-N 1-8`.
[[nodiscard]] inline bool has_implied_max_nodes(const JobShape& shape,
                                                std::string_view slurm_version) {
    return slurm_version >= "26.05" && shape.max_nodes == shape.tasks &&
           shape.max_nodes > shape.min_nodes;
}

/// The entries of "gpu:a100:2,nic", each of which may begin with "gres:" or "gres/" and have "="
/// before its count. Those with a count of 0 are left out.
[[nodiscard]] std::vector<GresRequest> parse_gres_requests(std::string_view list, GresPer per);

}  // namespace fairway
