// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/units.hpp"

namespace fairway {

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
[[nodiscard]] inline bool limits_anything(const Limits& limits) {
    return limits.grp_jobs || limits.grp_wall || limits.max_jobs || limits.max_wall ||
           limits.max_jobs_per_account || limits.min_priority || !limits.grp_tres.empty() ||
           !limits.grp_tres_mins.empty() || !limits.grp_tres_run_mins.empty() ||
           !limits.max_tres_per_job.empty() || !limits.max_tres_per_user.empty() ||
           !limits.max_tres_per_account.empty();
}

}  // namespace fairway
