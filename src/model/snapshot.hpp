// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/cluster.hpp"
#include "model/job_record.hpp"
#include "model/resources/licence.hpp"
#include "model/resources/node.hpp"
#include "model/resources/reservation.hpp"
#include "model/standing.hpp"

namespace fairway {

enum class Preemption : std::uint8_t { none, partition_tier, qos };

/// Which value of its components a heterogeneous job is sorted by: `bf_hetjob_prio`.
enum class HetPriority : std::uint8_t { own, lowest, average, highest };

/// What orders the queue besides priority.
struct QueueRules {
    Preemption preemption = Preemption::none;
    /// The QOS whose jobs preempt each other by priority: `PreemptMode=WITHIN`.
    std::vector<Index> preempt_within;
    HetPriority het_priority = HetPriority::own;
    /// By partition, the others that have a node in common with it; empty if that is not known.
    std::vector<std::vector<Index>> shared_nodes;
};

/// Past moments of the controller's periodic tasks, from which their next ones follow. Any may be
/// `no_time`.
struct ControllerTimers {
    /// BOOT_TIME.
    Time started = no_time;
    /// sdiag's "Job states ts".
    Time counted_jobs = no_time;
    /// The latest end of a job in the state TIMEOUT that it still lists.
    Time timed_out = no_time;
    /// sdiag's "Last cycle when".
    Time backfilled = no_time;
};

/// A cluster at one moment, as far as the source showed it.
struct Snapshot {
    Time taken = no_time;
    /// Under stock's plugin `cluster.settings.parameters` has its defaults, as stock ignores them.
    Cluster cluster;
    /// The source's own figures, indexed like the tree; NaN for those that it did not give.
    std::optional<Standings> reported;
    /// False if PrivateData or a partial file left associations out.
    bool whole_tree = true;
    /// In rising order, the associations that the source did not list, and that are in the tree
    /// only to hold it together. Their shares are placeholders, and their usage is an estimate.
    std::vector<Index> implied;
    /// False if the source has no RawShares or no RawUsage, so that the tree's are placeholders.
    bool has_shares = true;
    bool has_usage = true;
    /// False if the source has no settings, so that `cluster.settings` holds Slurm's defaults.
    bool has_settings = true;
    /// False for part of a slurm.conf or of `scontrol show config`: a setting that `config` lacks
    /// is then unknown, and `cluster.settings` has Slurm's default in its place.
    bool whole_config = true;
    /// False if the source has no jobs, or they were not asked for.
    bool has_jobs = false;
    /// False if it may lack limits, or what changes them, as one of an earlier Fairway does.
    bool has_all_limits = false;
    /// False if it may lack the PreemptMode and GraceTime of partitions and QOS, likewise.
    bool has_preempt_modes = false;
    /// False if PrivateData hid all associations and QOS, and the names of the TRES with them.
    bool has_accounting = true;
    /// False if PrivateData left other people's jobs out.
    bool whole_queue = true;
    /// False if the policy needs fairway.conf, and it could not be read.
    bool has_tables = true;
    /// False if there are pools, and the controller may have a fairway.conf that was not seen.
    bool has_pool_shares = true;
    /// In a view of one pool, its name: the tree and `reported` are then that pool's. Else empty.
    std::string viewed_pool;
    /// What `Policy::save` gave on the controller; empty if that could not be had.
    std::string policy_state;
    /// PriorityType, such as "priority/fairway"; empty if unknown.
    std::string plugin;
    /// Whether the controller showed that Fairway is its plugin; unset if the source cannot tell.
    std::optional<bool> shows_fairway;
    /// Such as "24.11.5"; empty if unknown.
    std::string slurm_version;
    /// The user who took it; empty if unknown.
    std::string caller;
    /// The cluster that `-M` chose; empty for the local one, and in a file.
    std::string chosen_cluster;
    /// `scontrol show config`, for the settings that `Settings` does not hold.
    std::vector<Assignment> config;
    QueueRules queue_rules;
    /// Pending, running and suspended jobs.
    std::vector<JobRecord> jobs;
    /// By position in the tree, for the associations that have used anything.
    std::map<Index, LimitUsage> association_use;
    /// By position in `cluster.qos`, likewise.
    std::map<Index, LimitUsage> qos_use;
    /// These three are unset if they are unknown: the source has none, PrivateData hides them, or
    /// they were not asked for. An empty list means that the cluster has none.
    std::optional<std::vector<Node>> nodes;
    std::optional<std::vector<Reservation>> reservations;
    std::optional<std::vector<Licence>> licences;
    /// False if PrivateData left out the reservations that the caller may not use.
    bool whole_reservations = true;
    /// Unset unless both jobs and resources were asked of a controller.
    std::optional<ControllerTimers> timers;
    /// What could not be seen, as sentences for the user.
    std::vector<std::string> unseen;

    /// The value of `key` in `config`, in any letter case; empty if it is not there.
    [[nodiscard]] std::string_view setting(std::string_view key) const;

    /// Whether the source would show the setting `key` if the site had it.
    [[nodiscard]] bool knows(std::string_view key) const;

    /// Such as "fairway why -M far", for a hint: the local cluster has other jobs with these ids.
    [[nodiscard]] std::string command(std::string_view name) const;
};

}  // namespace fairway
