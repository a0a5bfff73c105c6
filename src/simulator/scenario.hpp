// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>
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

/// What a replay needs of a node.
struct UsableNode {
    Amount size;
    /// Nodes of lower weight are used first.
    std::uint32_t weight = 1;
    /// A position in `Snapshot::nodes`.
    Index node = no_index;
    /// False for one that is in no partition's list, and only has the jobs that ran on it before.
    bool in_service = true;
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
    std::uint32_t sched_max_job_start = 0;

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
    std::uint32_t bf_max_job_user_part = 0;
    std::uint32_t bf_job_part_count_reserve = 0;
    /// For how many tasks of an array backfill keeps room.
    std::uint32_t bf_max_job_array_resv = 20;
    bool bf_one_resv_per_job = false;
    bool bf_licenses = false;
    /// A job that has waited less, or has a lower priority, keeps no other job waiting.
    Seconds bf_min_age_reserve{0};
    std::uint32_t bf_min_prio_reserve = 0;

    /// For the partitions or QOS that have none of their own.
    PreemptMode preempt_mode = PreemptMode::off;
    Seconds preempt_exempt_time{0};
    bool preempt_youngest_first = false;
    bool preempt_strict_order = false;
    std::uint32_t preempt_reorder_count = 1;
    bool job_requeue = true;
    /// How long a requeued job waits for its old credential to expire.
    Seconds requeue_delay{121};
    /// ResvOverRun.
    Seconds reservation_overrun{0};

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

    /// What the site says of one of `nodes`; a blank if it says nothing.
    [[nodiscard]] const Node& described(Index node) const;
};

/// Finds positions in `Scenario::nodes` by name.
class NodeNames {
public:
    struct Found {
        /// In rising order.
        std::vector<Index> nodes;
        /// False if the list is malformed or has other names.
        bool is_whole = true;
    };

    /// `scenario` must outlive it.
    explicit NodeNames(const Scenario& scenario);

    /// `no_index` if there is none.
    [[nodiscard]] Index find(std::string_view name) const;
    [[nodiscard]] Found find_all(std::string_view host_list) const;

private:
    std::unordered_map<std::string_view, Index> positions_;
};

[[nodiscard]] Scenario scenario_of(Snapshot site, const SchedulerSettings& scheduler);

}  // namespace fairway::simulator
