// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "report/aliases.hpp"
#include "report/breakdown.hpp"
#include "report/gauges.hpp"
#include "report/groups.hpp"
#include "report/page.hpp"
#include "report/policy_run.hpp"
#include "report/review.hpp"
#include "rules/in_force.hpp"

namespace fairway {

/// What the reports must know of a policy even where its fairway.conf cannot be read.
struct ReportTraits {
    /// A priority is the sum of Slurm's factors.
    bool adds_factors = false;
    /// It reads Slurm's decayed usage.
    bool reads_usage = false;
    /// A priority is a place in the queue, and moves whenever the queue does.
    bool ranks_by_position = false;
    /// Unless it `adds_factors`: what follows "jobs go by".
    std::string_view instead_of_fair_share;
    /// What follows "it orders jobs by"; empty if the terms of two jobs say why one leads.
    std::string_view orders_by;
    /// The rules that only its own `lint` reports.
    std::span<const LintRule> lint_rules;
    /// For `fairway groups`; null if it has no groups with quotas.
    GroupReport (*groups)(const Snapshot& snapshot) = nullptr;
};

/// What a policy owes the reports. The members are references, so a policy that forgets one does
/// not compile. All but `traits` may throw `InputError` for a broken fairway.conf.
struct PolicyReport {
    ReportTraits (&traits)(const Parameters& parameters);

    /// For `why JOB` and `queue`: the priority that the controller gave a pending job.
    Breakdown (&break_down)(const PolicyRun& run, const JobRecord& record,
                            const Placement& placement, Causes causes);

    /// For `why --user`. Empty if Slurm's fair share answers that question, or if the policy would
    /// give made-up figures for want of its inputs.
    std::optional<Prospect> (&predict)(const PolicyRun& run, const Job& job);

    /// For `policy`.
    void (&describe)(PageWriter& out);

    /// For `lint`. A policy that reads fairway.conf is asked only if that has lines.
    void (&lint)(Review& review);

    /// For `metrics`.
    void (&measure)(const Snapshot& snapshot, Gauges& gauges);

    /// For `snapshot --anonymise`, before any other name has an alias. It replaces the names in
    /// `tables`, and returns what `Policy::save` gave with the same done to it. Empty if the tables
    /// would keep a name or rank jobs differently, and so must be dropped.
    std::optional<std::string> (&rename)(PolicyTables& tables, std::string_view saved,
                                         SiteAliases& aliases);
};

/// One for each of `policy_kinds`, in the same order. src/policies defines it.
[[nodiscard]] std::span<const PolicyReport* const> policy_reports();

/// Of the policy that `settings` choose.
[[nodiscard]] inline const PolicyReport& report_of(const Settings& settings) {
    const PolicyKind& kind = policy_named(settings.parameters.policy);
    return *policy_reports()[static_cast<std::size_t>(&kind - policy_kinds().data())];
}

[[nodiscard]] inline ReportTraits report_traits(const Settings& settings) {
    return report_of(settings).traits(settings.parameters);
}

/// Whether what jobs are billed bears on priorities.
[[nodiscard]] inline bool usage_counts(const SiteView& site) {
    const ReportTraits traits = report_traits(site.snapshot.cluster.settings);
    return !runs_basic(site) && traits.reads_usage &&
           (!traits.adds_factors || weights_in_force(site).fair_share > 0);
}

}  // namespace fairway
