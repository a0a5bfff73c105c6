// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "report/policy_report.hpp"

namespace fairway::multifactor {

class MultifactorReport final : public PolicyReport {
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

enum class SlurmFactor : std::uint8_t { fair_share, age, qos, partition, association, size, tres };

struct WeightedFactor : FactorRange {
    SlurmFactor kind = SlurmFactor::fair_share;
    /// The setting that holds its weight.
    std::string_view key;
    /// For the page, in Markdown: its name, and what earns its points.
    std::string title;
    std::string reward;
};

/// The factors that have a weight, the one with the most points first.
[[nodiscard]] std::vector<WeightedFactor> weighted_factors(const SiteView& site);

[[nodiscard]] double total_points(const std::vector<WeightedFactor>& factors);

/// The part of the page that lists the factors and prices them.
void describe_factors(PageWriter& out);

}  // namespace fairway::multifactor
