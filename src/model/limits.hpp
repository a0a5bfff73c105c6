// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/units.hpp"

namespace fairway {

/// TRES name ("cpu", "mem", "gres/gpu") to limit; a name that is absent has none.
using TresLimits = std::map<std::string, std::uint64_t>;

/// The limits that are set on an association or a QOS. `limit_kinds` has sacctmgr's name for each.
/// On a QOS, `max_jobs`, `max_submit_jobs` and `max_jobs_accrue` are for each user.
struct Limits {
    std::optional<std::uint32_t> grp_jobs;
    std::optional<Seconds> grp_wall;
    TresLimits grp_tres;
    TresLimits grp_tres_mins;
    TresLimits grp_tres_run_mins;
    std::optional<std::uint32_t> grp_submit_jobs;
    std::optional<std::uint32_t> grp_jobs_accrue;
    std::optional<std::uint32_t> max_jobs;
    std::optional<std::uint32_t> max_submit_jobs;
    std::optional<std::uint32_t> max_jobs_accrue;
    std::optional<Seconds> max_wall;
    TresLimits max_tres_per_job;
    TresLimits max_tres_per_node;
    TresLimits max_tres_mins_per_job;
    /// The schedulers keep no nodes for a job with a lower priority.
    std::optional<std::uint32_t> min_priority;

    // These exist on a QOS only.
    std::optional<std::uint32_t> max_jobs_per_account;
    std::optional<std::uint32_t> max_submit_jobs_per_account;
    std::optional<std::uint32_t> max_jobs_accrue_per_account;
    TresLimits max_tres_per_user;
    TresLimits max_tres_per_account;
    TresLimits max_tres_run_mins_per_user;
    TresLimits max_tres_run_mins_per_account;
    TresLimits min_tres_per_job;
};

/// What becomes of a job that another preempts; with `off` none may.
enum class PreemptMode : std::uint8_t { off, cancel, requeue, suspend };

/// The one that a list such as "GANG,SUSPEND" names, in any letter case; unset if it names none.
[[nodiscard]] std::optional<PreemptMode> preempt_mode_of(std::string_view list);

/// `qos_flags` has sacctmgr's name for each flag.
struct Qos {
    std::string name;
    std::uint32_t priority = 0;
    double usage_factor = 1;
    std::optional<double> usage_threshold;
    /// Multiplies the GrpTRES and MaxTRESPerJob of its jobs' associations.
    std::optional<double> limit_factor;
    bool no_decay = false;
    /// Its limits override those of the partition's QOS.
    bool over_partition_qos = false;
    /// A job's time limit is multiplied by `usage_factor` before it is tested against limits.
    bool usage_factor_safe = false;
    /// Its TRES limits are percentages. The controller reports them as amounts, without this flag.
    bool relative = false;
    bool deny_on_limit = false;
    bool enforces_usage_threshold = false;
    bool no_reserve = false;
    bool requires_reservation = false;
    /// Its jobs may pass their partition's MaxTime, MaxNodes or MinNodes.
    bool lifts_max_time = false;
    bool lifts_max_nodes = false;
    bool lifts_min_nodes = false;
    /// `PreemptMode=PRIORITY`: its jobs preempt only those of lower priority.
    bool preempts_by_priority = false;
    /// Names of the QOS whose jobs it may preempt.
    std::vector<std::string> preempts;
    Limits limits;
    /// False if the source only names it, so that its priority, factor and limits are unknown.
    bool defined = true;
    /// For its own jobs; unset if the cluster's applies. It is never `off`.
    std::optional<PreemptMode> preempt_mode;
    /// How long its jobs run on once they are preempted.
    Seconds grace_time{0};
    /// How long its jobs run before they may be preempted; unset if the cluster's applies.
    std::optional<Seconds> preempt_exempt_time;

    /// From sacctmgr's PreemptMode, in which OFF and "cluster" both mean the cluster's.
    void set_preempt_mode(std::string_view list);
};

/// What counts against the `Limits` of an association or a QOS. The vectors are indexed like
/// `Cluster::tres`, or empty.
struct LimitUsage {
    /// Running jobs.
    std::uint32_t jobs = 0;
    /// Against GrpWall; it decays.
    Seconds wall{0};
    /// Held by running jobs.
    std::vector<std::uint64_t> tres;
    /// Against GrpTRESMins; it decays.
    std::vector<std::uint64_t> tres_mins;
    /// What running jobs have left until their time limits.
    std::vector<std::uint64_t> tres_run_mins;
};

/// Whether any limit is set.
[[nodiscard]] bool limits_anything(const Limits& limits);

}  // namespace fairway
