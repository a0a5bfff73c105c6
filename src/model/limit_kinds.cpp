// SPDX-License-Identifier: GPL-2.0-or-later
#include "model/limit_kinds.hpp"

#include <algorithm>
#include <type_traits>

#include "base/text.hpp"

namespace fairway {

std::span<const LimitKind> limit_kinds() {
    using enum LimitScope;
    using enum LimitMeasure;
    static constexpr LimitKind kinds[]{
        {"GrpJobs", "GrpJobs", "grp_jobs", &Limits::grp_jobs, group, running_jobs},
        {"GrpWall", "GrpWall", "grp_wall", &Limits::grp_wall, group, wall_minutes},
        {"", "MaxJobsPerAccount", "max_jobs_per_account", &Limits::max_jobs_per_account, account,
         running_jobs},
        {"MaxJobs", "MaxJobsPerUser", "max_jobs", &Limits::max_jobs, user, running_jobs},
        {"MaxWall", "MaxWall", "max_wall", &Limits::max_wall, job, wall_minutes},
        {"GrpTRESMins", "GrpTRESMins", "grp_tres_mins", &Limits::grp_tres_mins, group,
         tres_minutes},
        {"GrpTRES", "GrpTRES", "grp_tres", &Limits::grp_tres, group, tres},
        {"GrpTRESRunMins", "GrpTRESRunMins", "grp_tres_run_mins", &Limits::grp_tres_run_mins, group,
         tres_run_minutes},
        {"MaxTRESMinsPerJob", "MaxTRESMinsPerJob", "max_tres_mins_per_job",
         &Limits::max_tres_mins_per_job, job, tres_minutes},
        {"MaxTRESPerJob", "MaxTRESPerJob", "max_tres_per_job", &Limits::max_tres_per_job, job,
         tres},
        {"MaxTRESPerNode", "MaxTRESPerNode", "max_tres_per_node", &Limits::max_tres_per_node, job,
         tres_per_node},
        {"", "MinTRESPerJob", "min_tres_per_job", &Limits::min_tres_per_job, job, least_tres},
        {"", "MaxTRESPerAccount", "max_tres_per_account", &Limits::max_tres_per_account, account,
         tres},
        {"", "MaxTRESPerUser", "max_tres_per_user", &Limits::max_tres_per_user, user, tres},
        {"", "MaxTRESRunMinsPerAccount", "max_tres_run_mins_per_account",
         &Limits::max_tres_run_mins_per_account, account, tres_run_minutes},
        {"", "MaxTRESRunMinsPerUser", "max_tres_run_mins_per_user",
         &Limits::max_tres_run_mins_per_user, user, tres_run_minutes},
        {"GrpSubmitJobs", "GrpSubmitJobs", "grp_submit_jobs", &Limits::grp_submit_jobs, group,
         submitted_jobs},
        {"", "MaxSubmitJobsPerAccount", "max_submit_jobs_per_account",
         &Limits::max_submit_jobs_per_account, account, submitted_jobs},
        {"MaxSubmitJobs", "MaxSubmitJobsPerUser", "max_submit_jobs", &Limits::max_submit_jobs, user,
         submitted_jobs},
        {"GrpJobsAccrue", "GrpJobsAccrue", "grp_jobs_accrue", &Limits::grp_jobs_accrue, group,
         accruing_jobs},
        {"", "MaxJobsAccruePerAccount", "max_jobs_accrue_per_account",
         &Limits::max_jobs_accrue_per_account, account, accruing_jobs},
        {"MaxJobsAccrue", "MaxJobsAccruePerUser", "max_jobs_accrue", &Limits::max_jobs_accrue, user,
         accruing_jobs},
        {"MinPrioThreshold", "MinPrioThreshold", "min_priority", &Limits::min_priority, job,
         priority},
    };
    return kinds;
}

std::span<const QosFlag> qos_flags() {
    static constexpr QosFlag flags[]{
        {"NoDecay", "no_decay", &Qos::no_decay},
        {"OverPartQOS", "over_partition_qos", &Qos::over_partition_qos},
        {"UsageFactorSafe", "usage_factor_safe", &Qos::usage_factor_safe},
        {"Relative", "relative", &Qos::relative},
        {"DenyOnLimit", "deny_on_limit", &Qos::deny_on_limit},
        {"EnforceUsageThreshold", "enforces_usage_threshold", &Qos::enforces_usage_threshold},
        {"NoReserve", "no_reserve", &Qos::no_reserve},
        {"RequiresReservation", "requires_reservation", &Qos::requires_reservation},
        {"PartitionTimeLimit", "lifts_max_time", &Qos::lifts_max_time},
        {"PartitionMaxNodes", "lifts_max_nodes", &Qos::lifts_max_nodes},
        {"PartitionMinNodes", "lifts_min_nodes", &Qos::lifts_min_nodes},
    };
    return flags;
}

std::optional<PreemptMode> preempt_mode_of(std::string_view list) {
    for (const std::string_view entry : words_of(list, ", ")) {
        const std::string word = lower_case(entry);
        if (word == "off") return PreemptMode::off;
        if (word == "cancel") return PreemptMode::cancel;
        if (word == "requeue") return PreemptMode::requeue;
        if (word == "suspend" || word == "on") return PreemptMode::suspend;
    }
    return std::nullopt;
}

void Qos::set_preempt_mode(std::string_view list) {
    preempt_mode = preempt_mode_of(list);
    if (preempt_mode == PreemptMode::off) preempt_mode.reset();
    preempts_by_priority = lower_case(list).find("priority") != std::string::npos;
}

bool limits_anything(const Limits& limits) {
    const auto is_set = [&](auto member) {
        if constexpr (std::is_same_v<decltype(member), TresLimits Limits::*>) {
            return !(limits.*member).empty();
        } else {
            return (limits.*member).has_value();
        }
    };
    const auto kinds = limit_kinds();
    return std::any_of(kinds.begin(), kinds.end(),
                       [&](const LimitKind& kind) { return std::visit(is_set, kind.member); });
}

}  // namespace fairway
