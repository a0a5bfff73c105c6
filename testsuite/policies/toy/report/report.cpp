// SPDX-License-Identifier: GPL-2.0-or-later
#include "policies/toy/rank/toy.hpp"
#include "report/policy_report.hpp"

namespace fairway::toy {
namespace {

class ToyReport final : public PolicyReport {
public:
    [[nodiscard]] ReportTraits traits(const Parameters&) const override {
        static constexpr LintRule rules[] = {{"toy-ties", Severity::warning, "PointsPerCPU=0"}};
        return {.instead_of_fair_share = "their CPUs", .lint_rules = rules};
    }

    [[nodiscard]] Breakdown break_down(const PolicyRun& run, const JobRecord& record,
                                       const Placement& placement, Causes) const override {
        return {placement.priority, run.explain(record.view(placement), run.snapshot.taken).terms};
    }

    [[nodiscard]] std::optional<Prospect> predict(const PolicyRun& run,
                                                  const Job& job) const override {
        return Prospect{run.explain(job, run.snapshot.taken)};
    }

    void describe(PageWriter& out) const override {
        out.say("Each CPU earns {} points.", parse_rules(out.cluster.tables).points_per_cpu);
    }

    void lint(Review& review) const override {
        const ToyRules rules = parse_rules(review.cluster.tables);
        if (rules.points_per_cpu > 0) return;
        review.report("toy-ties", review.in_policy_file(rules.line),
                      "all jobs tie; raise PointsPerCPU");
    }

    void measure(const Snapshot& snapshot, Gauges& gauges) const override {
        gauges.select({});
        gauges.add("toy_points_per_cpu", parse_rules(snapshot.cluster.tables).points_per_cpu,
                   "PointsPerCPU.");
    }

    /// A file that it accepts holds no names, and it saves nothing.
    [[nodiscard]] std::optional<std::string> rename(PolicyTables& tables, std::string_view,
                                                    SiteAliases&) const override {
        static_cast<void>(parse_rules(tables));
        return "";
    }
};

}  // namespace

const PolicyReport& report() {
    static const ToyReport instance;
    return instance;
}

}  // namespace fairway::toy
