// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <type_traits>

#include "model/snapshot.hpp"

// The keys of a snapshot, listed once for the reader and the writer. A key is a promise to users:
// add new ones freely, but rename none without a new `snapshot_schema`.

namespace fairway::snapshot_layout {

template <typename Type>
using Of = std::type_identity<Type>;

/// Stands for the key of a member whose own keys go straight into its owner's object.
struct Inline {};

/// All that a snapshot keeps about one association.
struct AssociationRow {
    AssociationName name;
    Association figures;
    std::optional<Standing> reported;
    std::optional<Limits> limits;
    std::optional<LimitUsage> used;
};

template <typename... Words>
constexpr auto word_list(Words... all) {
    return std::array<std::string_view, sizeof...(all)>{all...};
}

// In the order of each enumeration.
constexpr auto words(Of<Algorithm>) {
    return word_list("fair_tree", "classic", "depth_oblivious");
}
constexpr auto words(Of<BillingRule>) {
    return word_list("sum", "max_tres", "max_tres_gres");
}
constexpr auto words(Of<JobState>) {
    return word_list("eligible", "blocked", "running");
}
constexpr auto words(Of<Hold>) {
    return word_list("none", "user", "administrator");
}
constexpr auto words(Of<Preemption>) {
    return word_list("none", "partition_tier", "qos");
}
constexpr auto words(Of<HetPriority>) {
    return word_list("own", "min", "avg", "max");
}
constexpr auto words(Of<ResetPeriod>) {
    return word_list("none", "now", "daily", "weekly", "monthly", "quarterly", "yearly");
}

void fields(Of<Weights>, auto&& field) {
    field("age", &Weights::age);
    field("association", &Weights::association);
    field("fair_share", &Weights::fair_share);
    field("size", &Weights::size);
    field("partition", &Weights::partition);
    field("qos", &Weights::qos);
    field("tres", &Weights::tres);
}

void fields(Of<PriorityFlags>, auto&& field) {
    field("algorithm", &PriorityFlags::algorithm);
    field("billing", &PriorityFlags::billing);
    field("accrue_always", &PriorityFlags::accrue_always);
    field("calculate_running", &PriorityFlags::calculate_running);
    field("increase_only", &PriorityFlags::increase_only);
    field("small_relative_to_time", &PriorityFlags::small_relative_to_time);
    field("normalise_association", &PriorityFlags::normalise_association);
    field("normalise_partition", &PriorityFlags::normalise_partition);
    field("normalise_qos", &PriorityFlags::normalise_qos);
    field("normalise_tres", &PriorityFlags::normalise_tres);
}

void fields(Of<Parameters>, auto&& field) {
    field("calc_period", &Parameters::calc_period);
    field("policy", &Parameters::policy);
    field("interleave", &Parameters::interleave);
}

void fields(Of<Settings>, auto&& field) {
    field("weights", &Settings::weights);
    field("flags", &Settings::flags);
    field("parameters", &Settings::parameters);
    field("half_life", &Settings::half_life);
    field("max_age", &Settings::max_age);
    field("calc_period", &Settings::calc_period);
    field("reset_period", &Settings::reset_period);
    field("dampening", &Settings::dampening);
    field("favor_small", &Settings::favor_small);
}

void fields(Of<Assignment>, auto&& field) {
    field("key", &Assignment::key);
    field("value", &Assignment::value);
    field("line", &Assignment::line);
}

void fields(Of<PolicyTables>, auto&& field) {
    field("file", &PolicyTables::file);
    field("records", &PolicyTables::records);
}

void fields(Of<Capacity>, auto&& field) {
    field("nodes", &Capacity::nodes);
    field("cpus", &Capacity::cpus);
    field("usable_cpus", &Capacity::usable_cpus);
    field("memory_mb", &Capacity::memory_mb);
    field("disk_mb", &Capacity::disk_mb);
}

void fields(Of<Limits>, auto&& field) {
    field("grp_jobs", &Limits::grp_jobs);
    field("grp_wall", &Limits::grp_wall);
    field("grp_tres", &Limits::grp_tres);
    field("grp_tres_mins", &Limits::grp_tres_mins);
    field("grp_tres_run_mins", &Limits::grp_tres_run_mins);
    field("max_jobs", &Limits::max_jobs);
    field("max_wall", &Limits::max_wall);
    field("max_tres_per_job", &Limits::max_tres_per_job);
    field("max_jobs_per_account", &Limits::max_jobs_per_account);
    field("max_tres_per_user", &Limits::max_tres_per_user);
    field("max_tres_per_account", &Limits::max_tres_per_account);
    field("min_priority", &Limits::min_priority);
}

void fields(Of<LimitUsage>, auto&& field) {
    field("jobs", &LimitUsage::jobs);
    field("wall", &LimitUsage::wall);
    field("tres", &LimitUsage::tres);
    field("tres_mins", &LimitUsage::tres_mins);
    field("tres_run_mins", &LimitUsage::tres_run_mins);
}

void fields(Of<Qos>, auto&& field) {
    field("name", &Qos::name);
    field("priority", &Qos::priority);
    field("usage_factor", &Qos::usage_factor);
    field("usage_threshold", &Qos::usage_threshold);
    field("no_decay", &Qos::no_decay);
    field("over_partition_qos", &Qos::over_partition_qos);
    field("preempts", &Qos::preempts);
    field("limits", &Qos::limits);
}

void fields(Of<Partition>, auto&& field) {
    field("name", &Partition::name);
    field("job_factor", &Partition::job_factor);
    field("tier", &Partition::tier);
    field("qos", &Partition::qos);
    field("default_time", &Partition::default_time);
    field("max_time", &Partition::max_time);
    field("up", &Partition::up);
    field("is_default", &Partition::is_default);
    field("tres", &Partition::tres);
    field("billing_weights", &Partition::billing_weights);
}

void fields(Of<AssociationName>, auto&& field) {
    field("id", &AssociationName::id);
    field("account", &AssociationName::account);
    field("user", &AssociationName::user);
    field("partition", &AssociationName::partition);
}

void fields(Of<Association>, auto&& field) {
    field("parent", &Association::parent);
    field("shares", &Association::shares);
    field("usage", &Association::usage);
    field("is_user", &Association::is_user);
    field("priority", &Association::priority);
}

void fields(Of<Standing>, auto&& field) {
    field("norm_shares", &Standing::norm_shares);
    field("norm_usage", &Standing::norm_usage);
    field("effective_usage", &Standing::effective_usage);
    field("level_fs", &Standing::level_fs);
    field("fair_share", &Standing::fair_share);
    field("job_factor", &Standing::job_factor);
}

void fields(Of<AssociationRow>, auto&& field) {
    field(Inline{}, &AssociationRow::name);
    field(Inline{}, &AssociationRow::figures);
    field("reported", &AssociationRow::reported);
    field("limits", &AssociationRow::limits);
    field("used", &AssociationRow::used);
}

void fields(Of<Job>, auto&& field) {
    field("id", &Job::id);
    field("association", &Job::association);
    field("partition", &Job::partition);
    field("qos", &Job::qos);
    field("user_id", &Job::user_id);
    field("group_id", &Job::group_id);
    field("state", &Job::state);
    field("cpus", &Job::cpus);
    field("nodes", &Job::nodes);
    field("nodes_requested", &Job::nodes_requested);
    field("tasks", &Job::tasks);
    field("nice", &Job::nice);
    field("site", &Job::site);
    field("submit", &Job::submit);
    field("eligible", &Job::eligible);
    field("accrue", &Job::accrue);
    field("start", &Job::start);
    field("time_limit", &Job::time_limit);
    field("billing", &Job::billing);
    field("memory_mb", &Job::memory_mb);
    field("disk_mb", &Job::disk_mb);
}

void fields(Of<ReportedTerms>, auto&& field) {
    field("age", &ReportedTerms::age);
    field("association", &ReportedTerms::association);
    field("fair_share", &ReportedTerms::fair_share);
    field("size", &ReportedTerms::size);
    field("partition", &ReportedTerms::partition);
    field("qos", &ReportedTerms::qos);
    field("tres", &ReportedTerms::tres);
}

void fields(Of<Placement>, auto&& field) {
    field("partition", &Placement::partition);
    field("qos", &Placement::qos);
    field("priority", &Placement::priority);
    field("terms", &Placement::terms);
}

void fields(Of<JobRecord>, auto&& field) {
    field(Inline{}, &JobRecord::job);
    field("name", &JobRecord::name);
    field("user", &JobRecord::user);
    field("account", &JobRecord::account);
    field("priority", &JobRecord::priority);
    field("reason", &JobRecord::reason);
    field("tres", &JobRecord::tres);
    field("array_id", &JobRecord::array_id);
    field("array_tasks", &JobRecord::array_tasks);
    field("het_id", &JobRecord::het_id);
    field("het_offset", &JobRecord::het_offset);
    field("dependency", &JobRecord::dependency);
    field("reservation", &JobRecord::reservation);
    field("hold", &JobRecord::hold);
    field("fixed_priority", &JobRecord::fixed_priority);
    field("expedited", &JobRecord::expedited);
    field("expected_start", &JobRecord::expected_start);
    field("placements", &JobRecord::placements);
}

void fields(Of<QueueRules>, auto&& field) {
    field("preemption", &QueueRules::preemption);
    field("preempt_within", &QueueRules::preempt_within);
    field("het_priority", &QueueRules::het_priority);
    field("shared_nodes", &QueueRules::shared_nodes);
}

/// Without the associations and the jobs, which are read and written one at a time.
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

void fields(Of<Snapshot>, auto&& field) {
    field("taken", &Snapshot::taken);
    field("slurm_version", &Snapshot::slurm_version);
    field("plugin", &Snapshot::plugin);
    field("caller", &Snapshot::caller);
    field("whole_tree", &Snapshot::whole_tree);
    field("whole_queue", &Snapshot::whole_queue);
    field("implied", &Snapshot::implied);
    field("has_shares", &Snapshot::has_shares);
    field("has_usage", &Snapshot::has_usage);
    field("has_settings", &Snapshot::has_settings);
    field("has_jobs", &Snapshot::has_jobs);
    field("has_tables", &Snapshot::has_tables);
    field("unseen", &Snapshot::unseen);
    field(Inline{}, &Snapshot::cluster);
    field("qos_use", &Snapshot::qos_use);
    field("queue_rules", &Snapshot::queue_rules);
    field("config", &Snapshot::config);
    field("policy_state", &Snapshot::policy_state);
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
