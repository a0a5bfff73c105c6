// SPDX-License-Identifier: GPL-2.0-or-later
#include <algorithm>
#include <array>

#include "analysis/lint/lint.hpp"

namespace fairway::lint {

std::span<const LintRule> rules() {
    constexpr Severity error = Severity::error;
    constexpr Severity warning = Severity::warning;
    static constexpr auto general = std::to_array<LintRule>({
        {"syntax", error, "A line that cannot be read"},
        {"missing-include", error, "An included file that cannot be read"},
        {"bad-value", error, "A value that Slurm refuses"},
        {"unknown-key", error, "A misspelt or misplaced priority setting"},
        {"untracked-tres", error, "A weight for a TRES that is not in AccountingStorageTRES"},
        {"unknown-flag", warning, "A misspelt entry of PriorityFlags"},
        {"bad-parameter", warning, "An entry of PriorityParameters that is ignored"},
        {"repeated-setting", warning, "A setting given twice, with different values"},
        {"minutes-not-days", warning, "A time in minutes where days or hours were meant"},
        {"leading-zero", warning, "A weight that Slurm reads as octal"},
        {"wrong-plugin", warning, "Settings that the chosen PriorityType ignores"},
        {"needs-slurmdbd", warning, "Age or fair share without slurmdbd"},
        {"dampening-unused", warning, "FairShareDampeningFactor under Fair Tree"},
        {"partition-priority", warning, "Priority= on a partition, which also sets its tier"},
        {"usage-never-fades", warning, "Neither a half-life nor a reset"},
        {"reset-now", warning, "PriorityUsageResetPeriod=NOW left in place"},
        {"half-life-short", warning, "A half-life shorter than the longest job"},
        {"free-gpus", warning, "GPUs with no billing weight"},
        {"memory-per-megabyte", warning, "A billing weight for memory that lacks its G"},
        {"budget-refills", warning, "GrpTRESMins or GrpWall as a budget while usage decays"},
        {"limits-unenforced", warning, "Limits without AccountingStorageEnforce=limits"},
        {"root-shares", warning, "The root user's share dilutes the accounts'"},
        {"parent-shares", warning, "Fairshare=parent users beside ordinary ones"},
        {"unknown-option", warning, "An option in a dump that sacctmgr does not know"},
        {"user-top", warning, "enable_user_top"},
        {"backfill-starved", warning, "A calc_period under a minute without bf_continue"},
        {"preempt-within", warning, "PreemptMode=WITHIN where priorities are ranks"},
        {"min-prio-threshold", warning, "MinPrioThreshold where priorities are ranks"},
        {"min-prio-reserve", warning, "bf_min_prio_reserve where priorities are ranks"},
        {"incr-only", warning, "INCR_ONLY where priorities are ranks"},
        {"tier-overrides-policy", warning,
         "Unequal PriorityTier where fairway.conf sets the order"},
        {"pool-tres-missing", warning, "A pool that is ignored for want of its TRES"},
        {"pool-partition", warning, "A partition in two pools, or a pool's that does not exist"},
        {"pool-tres-used", warning, "A licence, limit or weight on the TRES of a pool"},
        {"doubled-accounts", Severity::note, "Accounts kept twice, for CPUs and for GPUs"},
        {"refund-at-will", warning, "A refund for an end that users can bring about"},
        {"refund-missed", warning, "A refund for preemptions that the plugin may not see"},
        {"policy-file", error, "A fairway.conf that the plugin refuses"},
        {"policy-file-missing", warning, "A policy with no fairway.conf"},
        {"policy-file-unused", warning, "A fairway.conf with no policy that reads it"},
        {"unknown-name", warning, "fairway.conf names what the cluster does not have"},
        {"bad-switch", warning, "A fairway-lint comment that switches nothing off"},
    });
    static const std::vector<LintRule> all = [] {
        std::vector<LintRule> joined{general.begin(), general.end()};
        for (const PolicyReport* report : policy_reports()) {
            const std::span<const LintRule> own = report->traits({}).lint_rules;
            joined.insert(joined.end(), own.begin(), own.end());
        }
        return joined;
    }();
    return all;
}

const LintRule* find_rule(std::string_view name) {
    const auto all = rules();
    const auto found = std::ranges::find(all, name, &LintRule::name);
    return found == all.end() ? nullptr : &*found;
}

}  // namespace fairway::lint
