// SPDX-License-Identifier: GPL-2.0-or-later
#include "policies/htcondor/report/report.hpp"

#include "base/wording.hpp"
#include "policies/htcondor/rank/negotiation.hpp"

#include <fmt/format.h>

namespace fairway::htcondor {
namespace {

ReportTraits traits(const Parameters& /*parameters*/) {
    static constexpr auto rules = std::to_array<LintRule>({
        {"group-no-quota", Severity::warning, "A group that is never allocated anything"},
        {"quota-unenforced", Severity::warning,
         "A hard quota or a ceiling with no GrpTRES behind it"},
        {"group-factor", Severity::note, "A group's Factor, which does not order groups"},
    });
    return {.reads_usage = true,
            .ranks_by_position = true,
            .instead_of_fair_share = "quotas and by usage itself",
            .orders_by = "their groups' allocations, then by their users' priorities",
            .lint_rules = rules,
            .groups = report_groups};
}

/// The priority itself tells how many jobs the controller ranked ahead, whatever is hidden.
Breakdown break_down(const PolicyRun& run, const JobRecord& record, const Placement& placement,
                     Causes causes) {
    Breakdown result{.priority = placement.priority};
    if (result.priority > top_priority) {
        result.leave_whole(run.policy_name());
        return result;
    }
    const double ahead = top_priority - result.priority;
    result.terms = {
        {"top", top_priority, 1, top_priority, "the priority of the first job", TermKind::offset},
        {"position", -1, ahead, 0 - ahead}};
    if (causes == Causes::left_out) return result;
    result.terms.back().cause =
        fmt::format("policy=htcondor ranks {} ahead of it", counted(ahead, "job"));
    if (!run.sees_all_inputs()) return result;
    Explanation now = run.explain(record.view(placement), run.snapshot.taken);
    if (now.priority == result.priority) result.terms = std::move(now.terms);
    result.notes = std::move(now.notes);
    return result;
}

std::optional<Prospect> predict(const PolicyRun& run, const Job& job) {
    if (!run.sees_all_inputs()) return std::nullopt;
    Prospect result{run.explain(job, run.snapshot.taken)};
    result.outcome = "have " + counted(top_priority - result.priority, "job") + " ranked ahead";
    // The terms only restate that, and it goes without saying that no ranking has had this job.
    result.terms.clear();
    std::erase(result.notes, dry_run::Positions().why_aside(job));
    return result;
}

void measure(const Snapshot& snapshot, Gauges& gauges) {
    const PrivateData& hidden = gauges.hidden;
    const Cluster& cluster = snapshot.cluster;
    const Config config = parse_config(cluster.tables);

    const Pool pool = survey(config, cluster, jobs_to_rank(snapshot));

    // Quotas are parts of the CPUs that are up, unless fairway.conf gives the pool's size.
    const bool sized = !hidden.nodes || config.pool_size;
    gauges.select({});
    if (sized) gauges.add("htcondor_pool_cpus", pool.size, "What the quotas divide.");
    if (hidden.hides_accounts()) return;
    for (std::size_t at = 0; at < pool.groups.size(); ++at) {
        const GroupFigures& group = pool.groups[at];
        gauges.select({{"group", config.groups[at].name}});
        if (sized) gauges.add("htcondor_quota_cpus", group.quota, "The group's own quota.");
        if (!snapshot.has_jobs || !snapshot.whole_queue || hidden.jobs) continue;
        if (sized) {
            gauges.add("htcondor_allocation_cpus", group.allocation,
                       "As much of the group's demand as its quota and surplus cover.");
        }
        gauges.add("htcondor_in_use_cpus", group.in_use, "Held by the group's running jobs.");
        gauges.add("htcondor_demand_cpus", group.demand, "Of its running and eligible jobs.");
    }
    for (Index at = 0; gauges.names_users && snapshot.has_usage && at < cluster.tree.size(); ++at) {
        if (!cluster.tree[at].is_user) continue;
        const Submitter user = submitter_in(config, cluster, at, pool.group_of(at));
        gauges.select(labels_of(cluster.names[at]));
        gauges.add("htcondor_real_priority", user.real_priority, "The CPUs held lately.");
        gauges.add("htcondor_effective_priority", user.effective_priority(),
                   "The real priority times the priority factor; lower is better.");
    }
}

}  // namespace

extern const PolicyReport report{traits, break_down, predict, describe, lint, measure, rename};

}  // namespace fairway::htcondor
