// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/policy_tables.hpp"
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

/// TRES name ("cpu", "mem", "gres/gpu") to limit; a name that is absent has none.
using TresLimits = std::map<std::string, std::uint64_t>;

/// The limits of an association or a QOS, under sacctmgr's names.
struct Limits {
    std::optional<std::uint32_t> grp_jobs;
    std::optional<Seconds> grp_wall;
    TresLimits grp_tres;
    TresLimits grp_tres_mins;
    TresLimits grp_tres_run_mins;
    /// MaxJobs of an association, MaxJobsPerUser of a QOS.
    std::optional<std::uint32_t> max_jobs;
    std::optional<Seconds> max_wall;
    TresLimits max_tres_per_job;
    /// These three exist on a QOS only.
    std::optional<std::uint32_t> max_jobs_per_account;
    TresLimits max_tres_per_user;
    TresLimits max_tres_per_account;
    /// MinPrioThreshold: backfill reserves nothing for a job with a lower priority.
    std::optional<std::uint32_t> min_priority;
};

struct Qos {
    std::string name;
    std::uint32_t priority = 0;
    double usage_factor = 1;
    std::optional<double> usage_threshold;
    bool no_decay = false;
    /// Its limits override those of the partition's QOS.
    bool over_partition_qos = false;
    /// Names of the QOS whose jobs it may preempt.
    std::vector<std::string> preempts;
    Limits limits;
};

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
};

/// The sums over all nodes.
struct Capacity {
    std::uint32_t nodes = 0;
    std::uint32_t cpus = 0;
    /// CPUs on nodes that are neither down nor drained.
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
    std::vector<Partition> partitions;
    std::vector<Qos> qos;
    /// Names of the Unix groups that jobs run under, by group id.
    std::map<std::uint32_t, std::string> groups;
};

}  // namespace fairway
