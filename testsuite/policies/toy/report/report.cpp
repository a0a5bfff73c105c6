// SPDX-License-Identifier: GPL-2.0-or-later
#include "policies/toy/rank/toy.hpp"
#include "report/policy_report.hpp"

namespace fairway::toy {
namespace {

ReportTraits traits(const Parameters&) {
    static constexpr LintRule rules[] = {{"toy-ties", Severity::warning, "PointsPerCPU=0"}};
    return {.instead_of_fair_share = "their CPUs", .lint_rules = rules};
}

Breakdown break_down(const PolicyRun& run, const JobRecord& record, const Placement& placement,
                     Causes) {
    return {placement.priority, run.explain(record.view(placement), run.snapshot.taken).terms};
}

std::optional<Prospect> predict(const PolicyRun& run, const Job& job) {
    return Prospect{run.explain(job, run.snapshot.taken)};
}

void describe(PageWriter& out) {
    out.say("Each CPU earns {} points.", parse_rules(out.cluster.tables).points_per_cpu);
}

void lint(Review& review) {
    const ToyRules rules = parse_rules(review.cluster.tables);
    if (rules.points_per_cpu > 0) return;
    review.report("toy-ties", review.in_policy_file(rules.line),
                  "all jobs tie; raise PointsPerCPU");
}

void measure(const Snapshot& snapshot, Gauges& gauges) {
    gauges.select({});
    gauges.add("toy_points_per_cpu", parse_rules(snapshot.cluster.tables).points_per_cpu,
               "PointsPerCPU.");
}

/// A file that it accepts holds no names, and it saves nothing.
std::optional<std::string> rename(PolicyTables& tables, std::string_view, SiteAliases&) {
    static_cast<void>(parse_rules(tables));
    return "";
}

}  // namespace

extern const PolicyReport report{traits, break_down, predict, describe, lint, measure, rename};

}  // namespace fairway::toy
