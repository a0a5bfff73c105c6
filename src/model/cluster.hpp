// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/limits.hpp"
#include "model/policy_tables.hpp"
#include "model/pools.hpp"
#include "model/resources/partition_rules.hpp"
#include "model/settings.hpp"
#include "model/share_tree.hpp"

namespace fairway {

/// Slurm's fixed positions in every table of trackable resources (TRES).
namespace tres_index {
inline constexpr Index cpu = 0;
inline constexpr Index memory = 1;  // in MB
inline constexpr Index energy = 2;
inline constexpr Index node = 3;
inline constexpr Index billing = 4;
}  // namespace tres_index

struct Partition {
    std::string name;
    std::uint32_t job_factor = 1;
    std::uint32_t tier = 1;
    Index qos = no_index;
    /// 0 if none.
    Seconds default_time{0};
    Seconds max_time = unlimited_time;
    bool up = true;
    bool is_default = false;
    /// What it holds; indexed like `Cluster::tres`.
    std::vector<std::uint64_t> tres;
    /// TRESBillingWeights, per MB for memory; indexed like `Cluster::tres`, or empty.
    std::vector<double> billing_weights;
    /// OverSubscribe=EXCLUSIVE: its jobs get whole nodes.
    bool exclusive = false;
    /// Its own PreemptMode has PRIORITY: its jobs preempt only those of lower priority.
    bool preempts_by_priority = false;
    /// Unset if the source does not give them.
    std::optional<PartitionRules> rules;
    /// For its own jobs; unset if the cluster's applies.
    std::optional<PreemptMode> preempt_mode;
    /// How long its jobs run on once they are preempted.
    Seconds grace_time{0};
    /// A position in `Cluster::pools`, unless that is empty.
    Index pool = default_pool;
};

/// What the jobs of a user's association may ask for, and get if they do not ask.
struct AssociationAccess {
    /// It is in the user's default account.
    bool is_default = false;
    /// Empty if it has none.
    std::string default_qos;
    /// The QOS that it may use; unset if they are unknown.
    std::optional<std::vector<std::string>> qos;
};

/// The sums over all nodes; `add_node` of rules/capacity.hpp says which count.
struct Capacity {
    std::uint32_t nodes = 0;
    std::uint32_t cpus = 0;
    /// CPUs on nodes that are up.
    std::uint32_t usable_cpus = 0;
    std::uint64_t memory_mb = 0;
    std::uint64_t disk_mb = 0;
};

/// Everything that decides priorities, except the jobs.
struct Cluster {
    std::string name;
    Settings settings;
    /// The contents of fairway.conf.
    PolicyTables tables;
    Capacity capacity;
    /// Names such as "gres/gpu", beginning with those of `tres_index`.
    std::vector<std::string> tres{"cpu", "mem", "energy", "node", "billing"};
    ShareTree tree;
    /// Indexed like `tree`.
    std::vector<AssociationName> names;
    /// By position in `tree`, for the associations that have any. Policies do not get them.
    std::map<Index, Limits> limits;
    /// By position in `tree`, for the users' associations of which the source tells.
    std::map<Index, AssociationAccess> access;
    std::vector<Partition> partitions;
    std::vector<Qos> qos;
    /// Names of the Unix groups that jobs run under, by group id.
    std::map<std::uint32_t, std::string> groups;
    /// The pools in force, the default one first; empty at a site without pools. The usage in
    /// `tree` is that of all together. `put_pools_in_force` of engine/pools.hpp sets them.
    std::vector<UsagePool> pools;
    PoolUsage pool_usage;

    /// `partition` may be `no_index`.
    [[nodiscard]] Index pool_of(Index partition) const {
        return partition == no_index ? default_pool : partitions[partition].pool;
    }
};

/// "lab1", "ana in lab1", or "ana in lab1 (partition gpu)".
[[nodiscard]] std::string association_label(const Cluster& cluster, Index association);

/// " in pool gpu", to follow a figure; empty at a site without pools.
[[nodiscard]] std::string in_pool(const Cluster& cluster, Index pool);

}  // namespace fairway
