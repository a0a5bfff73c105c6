// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "policies/htcondor/rank/pool.hpp"
#include "report/policy_report.hpp"

namespace fairway::htcondor {

class HtcondorReport final : public PolicyReport {
public:
    [[nodiscard]] ReportTraits traits(const Parameters& parameters) const override;
    [[nodiscard]] Breakdown break_down(const PolicyRun& run, const JobRecord& record,
                                       const Placement& placement, Causes causes) const override;
    [[nodiscard]] std::optional<Prospect> predict(const PolicyRun& run,
                                                  const Job& job) const override;
    void describe(PageWriter& out) const override;
    void lint(Review& review) const override;
    void measure(const Snapshot& snapshot, Gauges& gauges) const override;
    [[nodiscard]] std::optional<std::string> rename(PolicyTables& tables, std::string_view saved,
                                                    SiteAliases& aliases) const override;
};

[[nodiscard]] GroupReport report_groups(const Snapshot& snapshot);

}  // namespace fairway::htcondor
