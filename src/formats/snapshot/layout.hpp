// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <array>
#include <nlohmann/json.hpp>
#include <optional>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "model/limit_kinds.hpp"
#include "model/snapshot.hpp"

// The keys of a snapshot, listed once for the reader and the writer. A key is a promise to users:
// add new ones freely, but rename none without a new `snapshot_schema`. To rename a member and keep
// its key, write out its type's `fields`, as for `JobRecord`.

namespace fairway::snapshot_layout {

template <typename Type>
using Of = std::type_identity<Type>;

/// All that a snapshot keeps about one association.
struct AssociationRow {
    AssociationName name;
    Association figures;
    std::optional<Standing> reported;
    std::optional<Limits> limits;
    std::optional<LimitUsage> used;
    std::optional<AssociationAccess> access;
};

/// The members whose own keys go straight into their owner's object.
template <typename Type>
inline constexpr bool is_inline =
    std::is_same_v<Type, AssociationName> || std::is_same_v<Type, Association> ||
    std::is_same_v<Type, Job> || std::is_same_v<Type, Cluster>;

/// In the order of each enumeration.
template <typename Choice>
inline constexpr auto words = nullptr;
template <>
inline constexpr auto words<Algorithm> = std::array{"fair_tree", "classic", "depth_oblivious"};
template <>
inline constexpr auto words<BillingRule> = std::array{"sum", "max_tres", "max_tres_gres"};
template <>
inline constexpr auto words<JobState> = std::array{"eligible", "blocked", "running"};
template <>
inline constexpr auto words<Hold> = std::array{"none", "user", "administrator"};
template <>
inline constexpr auto words<Preemption> = std::array{"none", "partition_tier", "qos"};
template <>
inline constexpr auto words<PreemptMode> = std::array{"off", "cancel", "requeue", "suspend"};
template <>
inline constexpr auto words<HetPriority> = std::array{"own", "min", "avg", "max"};
template <>
inline constexpr auto words<ResetPeriod> =
    std::array{"none", "now", "daily", "weekly", "monthly", "quarterly", "yearly"};
template <>
inline constexpr auto words<NodeState> = std::array{"up", "drained", "failing", "down", "future"};
template <>
inline constexpr auto words<Recurrence> =
    std::array{"none", "hourly", "daily", "weekday", "weekend", "weekly"};
template <>
inline constexpr auto words<NodeActivity> =
    std::array{"none", "completing", "rebooting", "powering_down"};
template <>
inline constexpr auto words<MemoryPer> = std::array{"node", "cpu", "gpu"};
template <>
inline constexpr auto words<GresPer> = std::array{"node", "job", "socket", "task"};
template <>
inline constexpr auto words<Sharing> =
    std::array{"usual", "oversubscribe", "exclusive", "same_user", "same_class"};
template <>
inline constexpr auto words<RunEnd> =
    std::array{"unknown", "preempted", "node_failure", "requeued"};

// Like NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE, whose own functions would read -1 CPUs as 4294967295,
// not name a member that is wrong, and write every default.
#define FAIRWAY_FIELD(member) field(#member, &Owner::member);
#define FAIRWAY_EACH(...) NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(FAIRWAY_FIELD, __VA_ARGS__))
#define FAIRWAY_FIELDS(Type, ...)         \
    void fields(Of<Type>, auto&& field) { \
        using Owner = Type;               \
        FAIRWAY_EACH(__VA_ARGS__)         \
    }

FAIRWAY_FIELDS(Weights, age, association, fair_share, size, partition, qos, tres)
FAIRWAY_FIELDS(PriorityFlags, algorithm, billing, accrue_always, calculate_running, increase_only,
               small_relative_to_time, normalise_association, normalise_partition, normalise_qos,
               normalise_tres)
FAIRWAY_FIELDS(PoolSetting, name, partitions)
FAIRWAY_FIELDS(PoolUsage, by_pool, resolution)
FAIRWAY_FIELDS(Parameters, calc_period, policy, interleave, pools, refund_states)
FAIRWAY_FIELDS(Settings, weights, flags, parameters, half_life, max_age, calc_period, reset_period,
               dampening, favor_small)
FAIRWAY_FIELDS(Assignment, key, value, line)
FAIRWAY_FIELDS(PolicyTables, file, records)
FAIRWAY_FIELDS(ControllerTimers, started, counted_jobs, timed_out, backfilled)
FAIRWAY_FIELDS(QueueRules, preemption, preempt_within, het_priority, shared_nodes)

FAIRWAY_FIELDS(Capacity, nodes, cpus, usable_cpus, memory_mb, disk_mb)
FAIRWAY_FIELDS(MemoryRequest, mb, per)
FAIRWAY_FIELDS(PartitionRules, accepts_jobs, root_only, requires_reservation, allow_accounts,
               deny_accounts, allow_qos, deny_qos, allow_groups, min_nodes, max_nodes,
               max_cpus_per_node, default_memory, max_memory, default_cpus_per_gpu,
               default_mb_per_gpu, select_parameters, jobs_per_cpu, forces_sharing, exclusive_user,
               over_time_limit)
FAIRWAY_FIELDS(Partition, name, job_factor, tier, qos, default_time, max_time, up, is_default, tres,
               billing_weights, exclusive, preempts_by_priority, rules, preempt_mode, grace_time)
FAIRWAY_FIELDS(Gres, name, type, count, allocated)
FAIRWAY_FIELDS(Node, name, state, reason, responding, powered_down, reserved, in_maintenance,
               weight, disk_mb, tres, allocated, features, gres, partitions, activity, sockets,
               cores_per_socket, threads_per_core, system_memory_mb, owner)
FAIRWAY_FIELDS(Reservation, name, start, end, repeats, nodes, whole_nodes, tres, licences,
               partition, users, accounts, groups, maintenance, flexible, magnetic, any_nodes,
               floating, overlaps, cores)
FAIRWAY_FIELDS(Licence, name, total, used, reserved)

FAIRWAY_FIELDS(LimitUsage, jobs, wall, tres, tres_mins, tres_run_mins)

void fields(Of<Limits>, auto&& field) {
    for (const LimitKind& kind : limit_kinds()) {
        std::visit([&](auto member) { field(kind.key, member); }, kind.member);
    }
}

void fields(Of<Qos>, auto&& field) {
    using Owner = Qos;
    FAIRWAY_EACH(name, priority, usage_factor, usage_threshold, limit_factor)
    for (const QosFlag& flag : qos_flags()) field(flag.key, flag.member);
    FAIRWAY_EACH(preempts_by_priority, preempts, limits, defined, preempt_mode, grace_time,
                 preempt_exempt_time)
}

FAIRWAY_FIELDS(AssociationName, id, account, user, partition)
FAIRWAY_FIELDS(Association, parent, shares, usage, is_user, priority)
FAIRWAY_FIELDS(Standing, norm_shares, norm_usage, effective_usage, level_fs, fair_share, job_factor)
FAIRWAY_FIELDS(AssociationAccess, is_default, default_qos, qos)
FAIRWAY_FIELDS(AssociationRow, name, figures, reported, limits, used, access)

FAIRWAY_FIELDS(Job, id, association, partition, qos, user_id, group_id, state, cpus, nodes,
               nodes_requested, tasks, nice, site, submit, eligible, accrue, start, time_limit,
               billing, memory_mb, disk_mb)
FAIRWAY_FIELDS(GresRequest, name, type, count, per)
FAIRWAY_FIELDS(JobShape, min_nodes, max_nodes, cpus, tasks, cpus_per_task, tasks_per_node,
               cpus_per_node, cpus_per_gpu, tasks_per_core, threads_per_core, disk_mb, sharing,
               max_nodes_may_be_estimate, has_other_options, memory, gres)
FAIRWAY_FIELDS(ReportedTerms, age, association, fair_share, size, partition, qos, tres)
FAIRWAY_FIELDS(Placement, partition, qos, priority, terms)

void fields(Of<JobRecord>, auto&& field) {
    using Owner = JobRecord;
    FAIRWAY_EACH(job, name, user, account, priority, reason, reason_text, tres, array_id,
                 array_tasks, array_throttle, het_id, het_offset, dependency, reservation, licences,
                 features, required_nodes, excluded_nodes, hold, fixed_priority, expedited,
                 expected_start, least_time, shape, deadline, restarts, last_run, completing,
                 requeued_held, suspended, end, preemptable, requeues, placements)
    // "nodes" is their number.
    field("node_list", &Owner::nodes);
}

// Without the nodes, associations and jobs, which are read and written one at a time.
FAIRWAY_FIELDS(Snapshot, taken, slurm_version, plugin, shows_fairway, caller, whole_tree,
               whole_queue, whole_reservations, whole_config, implied, has_shares, has_usage,
               has_settings, has_jobs, has_all_limits, has_preempt_modes, has_accounting,
               has_tables, has_pool_shares, unseen, cluster, qos_use, queue_rules, config,
               policy_state, reservations, licences, timers)

void fields(Of<Cluster>, auto&& field) {
    field("cluster", &Cluster::name);
    field("settings", &Cluster::settings);
    field("fairway_conf", &Cluster::tables);
    field("capacity", &Cluster::capacity);
    field("tres", &Cluster::tres);
    field("partitions", &Cluster::partitions);
    field("qos", &Cluster::qos);
    field("groups", &Cluster::groups);
}

template <typename Type>
inline constexpr bool is_optional = false;
template <typename Value>
inline constexpr bool is_optional<std::optional<Value>> = true;

template <typename Type>
concept Table = requires {
    typename Type::mapped_type;
};

template <typename Type>
concept Sequence = std::is_same_v<Type, std::vector<typename Type::value_type>>;

}  // namespace fairway::snapshot_layout
