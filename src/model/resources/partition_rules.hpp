// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/units.hpp"
#include "model/resources/job_shape.hpp"

namespace fairway {

/// Who may use a partition, and what it gives a job. What is unset or 0 has no value of its own:
/// there is no limit, or the setting of slurm.conf applies.
struct PartitionRules {
    /// It takes new jobs: State=UP or DOWN. `Partition::up` is State=UP or DRAIN.
    bool accepts_jobs = true;
    bool root_only = false;
    bool requires_reservation = false;
    /// An empty list admits all. Slurm ignores a Deny list beside an Allow list.
    std::vector<std::string> allow_accounts;
    std::vector<std::string> deny_accounts;
    std::vector<std::string> allow_qos;
    std::vector<std::string> deny_qos;
    std::vector<std::string> allow_groups;

    std::uint32_t min_nodes = 0;
    std::optional<std::uint32_t> max_nodes;
    /// For all of the partition's jobs on a node together.
    std::optional<std::uint32_t> max_cpus_per_node;
    /// DefMemPerCPU or DefMemPerNode, and MaxMemPerCPU or MaxMemPerNode.
    std::optional<MemoryRequest> default_memory;
    std::optional<MemoryRequest> max_memory;
    std::uint32_t default_cpus_per_gpu = 0;
    std::uint64_t default_mb_per_gpu = 0;

    /// Its own SelectTypeParameters, such as "CR_SOCKET_MEMORY".
    std::string select_parameters;
    /// How many jobs OverSubscribe=YES or FORCE lets share a CPU.
    std::uint32_t jobs_per_cpu = 1;
    bool forces_sharing = false;
    /// ExclusiveUser=YES.
    bool exclusive_user = false;
    /// OverTimeLimit; may be `unlimited_time`.
    std::optional<Seconds> over_time_limit;
};

}  // namespace fairway
