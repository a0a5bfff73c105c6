// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <vector>

#include "model/resources/outage.hpp"
#include "model/snapshot.hpp"
#include "rules/limits.hpp"

namespace fairway::simulator {

/// What a node has, or what a job takes of one.
struct Amount {
    std::uint32_t cpus = 0;
    std::uint32_t gpus = 0;
    std::uint64_t memory_mb = 0;

    [[nodiscard]] bool holds(const Amount& need) const {
        return cpus >= need.cpus && gpus >= need.gpus && memory_mb >= need.memory_mb;
    }
    Amount& operator+=(const Amount& other) {
        cpus += other.cpus;
        gpus += other.gpus;
        memory_mb += other.memory_mb;
        return *this;
    }
    Amount& operator-=(const Amount& other) {
        cpus -= other.cpus;
        gpus -= other.gpus;
        memory_mb -= other.memory_mb;
        return *this;
    }
    friend bool operator==(const Amount&, const Amount&) = default;
};

/// What a replay needs of a node that is up.
struct UsableNode {
    Amount size;
    /// Nodes of lower weight are used first.
    std::uint32_t weight = 1;
    /// A position in `Snapshot::nodes`.
    Index node = no_index;
};

struct PartitionNodes {
    /// Positions in `Scenario::nodes`.
    std::vector<Index> nodes;
    /// Jobs get whole nodes.
    bool exclusive = false;
};

/// `SchedulerType`, `SchedulerParameters` and the like, with Slurm's defaults. For the counts of
/// jobs, 0 means no limit.
struct SchedulerSettings {
    Seconds sched_interval{60};
    std::uint32_t default_queue_depth = 100;
    std::uint32_t partition_job_depth = 0;

    bool backfill = true;
    Seconds bf_interval{30};
    Seconds bf_resolution{60};
    Seconds bf_window = std::chrono::days{1};
    /// 0 means that the steps in which backfill looks ahead double.
    Seconds bf_window_linear{0};
    std::uint32_t bf_max_job_test = 500;
    std::uint32_t bf_max_job_start = 0;
    std::uint32_t bf_max_job_user = 0;
    std::uint32_t bf_max_job_assoc = 0;
    std::uint32_t bf_max_job_part = 0;
    /// A job that has waited less, or has a lower priority, keeps no other job waiting.
    Seconds bf_min_age_reserve{0};
    std::uint32_t bf_min_prio_reserve = 0;

    /// select/linear.
    bool whole_nodes = false;
    /// Whether jobs on one node share out its memory.
    bool counts_memory = true;
    Enforcement enforcement = Enforcement::none;
};

/// A cluster and its configuration: everything about a replay except the jobs that arrive.
struct Scenario {
    /// Its tree may be empty or lack users of the trace. Its usage, spent budgets and jobs are the
    /// starting point.
    Snapshot site;
    std::vector<Outage> outages;
    std::vector<UsableNode> nodes;
    /// Indexed like `site.cluster.partitions`.
    std::vector<PartitionNodes> partitions;
    SchedulerSettings scheduler;
};

[[nodiscard]] Scenario scenario_of(Snapshot site, const SchedulerSettings& scheduler);

}  // namespace fairway::simulator
