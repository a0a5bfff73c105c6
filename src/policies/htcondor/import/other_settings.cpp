// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "model/credentials.hpp"
#include "policies/htcondor/import/translation.hpp"

namespace fairway::htcondor {
namespace {

/// A setting that bears on who runs, and for which nothing is written.
struct OtherSetting {
    std::string_view name;
    /// With this value, Slurm does the same unasked.
    std::string_view same_as_slurm;
    Fate fate;
    std::string_view note;
};

constexpr std::string_view preemption_cure =
    "Slurm preempts by QOS or partition, not by an expression; see PreemptType";
constexpr std::string_view placement_cure =
    "Slurm chooses nodes by their Weight, and admits jobs by partition and feature";
constexpr std::string_view pool_cure = "write the number of CPUs as PoolSize in fairway.conf";
constexpr std::string_view flock_cure = "Slurm has no flocking; a federation comes closest";

constexpr auto other_settings = std::to_array<OtherSetting>({
    {"slot_weight", "cpus", Fate::not_mappable,
     "quotas count CPUs; TRESBillingWeights can make user priority count more"},
    {"negotiator_use_slot_weights", "true", Fate::approximated, "quotas count CPUs, not slots"},
    {"negotiator_use_weighted_demand", "true", Fate::approximated, "demand counts CPUs, not jobs"},
    {"negotiator_strict_enforce_quota", "true", Fate::not_mappable,
     "a group that accepts no surplus always caps its subgroups"},
    {"negotiator_slot_poolsize_constraint", "true", Fate::not_mappable, pool_cure},
    {"negotiator_slot_constraint", "true", Fate::not_mappable,
     "the policy covers all nodes of the cluster; write the CPUs that quotas divide as PoolSize"},
    {"negotiator_job_constraint", "true", Fate::not_mappable, "the policy covers all jobs"},
    {"negotiator_submitter_constraint", "true", Fate::not_mappable, "the policy covers all users"},
    {"group_dynamic_mach_constraint", "true", Fate::not_mappable, pool_cure},
    {"group_quota_round_robin_rate", "", Fate::approximated, "groups take turns after every job"},
    {"group_quota_max_allocation_rounds", "", Fate::approximated,
     "CPUs that a group cannot use always go to those that accept surplus"},
    {"negotiator_ignore_user_priorities", "false", Fate::not_mappable,
     "user priority always counts"},
    {"nice_user_prio_factor", "", Fate::not_mappable, nice_user_cure},
    {"remote_prio_factor", "", Fate::not_mappable,
     "Slurm's users have no domain; give such users a Factor in fairway.conf"},
    {"accountant_local_domain", "", Fate::not_mappable, "Slurm's users have no domain"},
    {"claim_worklife", "0", Fate::not_mappable,
     "Slurm reuses no claim: every freed CPU goes to the best job"},
    {"negotiator_consider_preemption", "false", Fate::not_mappable, preemption_cure},
    {"preemption_requirements", "false", Fate::not_mappable, preemption_cure},
    {"preemption_rank", "", Fate::not_mappable, preemption_cure},
    {"preempt", "false", Fate::not_mappable, preemption_cure},
    {"maxjobretirementtime", "", Fate::not_mappable,
     "PreemptExemptTime and GraceTime come closest"},
    {"rank", "0", Fate::not_mappable,
     "a node prefers no jobs; give their owners a partition with a higher PriorityTier"},
    {"start", "true", Fate::not_mappable, placement_cure},
    {"negotiator_pre_job_rank", "", Fate::not_mappable, placement_cure},
    {"negotiator_post_job_rank", "", Fate::not_mappable, placement_cure},
    {"negotiator_depth_first", "", Fate::not_mappable, placement_cure},
    {"flock_to", "", Fate::not_mappable, flock_cure},
    {"flock_from", "", Fate::not_mappable, flock_cure},
    {"use_global_job_prios", "true", Fate::approximated,
     "a user's jobs are in one queue, in order of --nice"},
    {"max_jobs_per_owner", "", Fate::not_mappable, "set MaxSubmitJobs with sacctmgr"},
    {"concurrency_limit_default", "", Fate::not_mappable, "each licence must be named in Licenses"},
});

/// Why a GROUP_ setting that no step has read did nothing; empty if it is no such setting.
std::string_view why_idle(std::string_view name) {
    for (const char* pool_wide : {"group_accept_surplus", "group_autoregroup", "group_sort_expr"}) {
        if (name == pool_wide) return "there are no groups";
    }
    for (const char* start :
         {"group_quota_", "group_accept_surplus_", "group_autoregroup_", "group_prio_factor_"}) {
        if (name.starts_with(start))
            return "it names no group of GROUP_NAMES, or one that is dropped";
    }
    return name.starts_with("group_") ? "the negotiator has no such setting; check its spelling"
                                      : "";
}

}  // namespace

void Translation::drop_unrelated_values() {
    for (ImportedSetting& setting : import.settings) {
        const std::string name = lower_case(setting.name.substr(setting.name.rfind('.') + 1));
        const bool related =
            setting.is_carried_over() || name.starts_with("priority_") ||
            lower_case(setting.name).find("group_") != std::string::npos ||
            std::ranges::find(other_settings, name, &OtherSetting::name) != other_settings.end();
        if (!related && !setting.value.empty()) setting.value = not_shown;
    }
}

void Translation::settle_the_rest() {
    std::string licences;
    const bool names_groups = macros.defined("GROUP_NAMES");
    const auto considered = boolean("NEGOTIATOR_CONSIDER_PREEMPTION");
    for (const auto& [name, id] : macros.unsettled()) {
        const std::string& written = macros.setting(id).value;
        const auto* const known = std::ranges::find(other_settings, name, &OtherSetting::name);
        constexpr std::string_view limit = "_limit";
        const std::string licence =
            name.substr(0, name.size() - std::min(name.size(), limit.size()));
        const auto count = parse_number<std::uint32_t>(written);
        if (name.starts_with("preemption_") && considered && !considered->value) {
            macros.settle(id, Fate::no_effect, "NEGOTIATOR_CONSIDER_PREEMPTION is false");
        } else if (known != other_settings.end()) {
            const bool same =
                !written.empty() && equal_ignoring_case(written, known->same_as_slurm);
            macros.settle(id, same ? Fate::mapped : known->fate,
                          std::string{same ? "Slurm does the same unasked" : known->note});
        } else if (name.starts_with("group_") && name != "group_names" && !names_groups) {
            macros.settle(id, Fate::not_mappable,
                          "these files list no GROUP_NAMES; if another does, import it with them");
        } else if (const std::string_view cause = why_idle(name); !cause.empty()) {
            macros.settle(id, Fate::no_effect, std::string{cause});
        } else if (name.ends_with(limit) && count && is_slurm_name(licence)) {
            licences += fmt::format("{}{}:{}", licences.empty() ? "" : ",", licence, *count);
            macros.settle(
                id, Fate::approximated,
                fmt::format("if it is a concurrency limit, the licence {}:{}", licence, *count));
        } else {
            const bool for_other_daemon = name.find(".group_") != std::string::npos;
            macros.settle(id, for_other_daemon ? Fate::no_effect : Fate::not_mappable,
                          for_other_daemon ? "it is for another daemon than the negotiator"
                                           : "it does not concern priorities");
        }
    }
    if (licences.empty()) return;
    import.set_in_slurm(
        "Licenses", licences,
        "Keep those that are concurrency limits. Jobs ask for them with --licenses.", true);
}

}  // namespace fairway::htcondor
