// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "report/policy_report.hpp"

namespace fairway::multifactor {

[[nodiscard]] Breakdown break_down(const PolicyRun& run, const JobRecord& record,
                                   const Placement& placement, Causes causes);
void describe(PageWriter& out);
void lint(Review& review);

struct WeightedFactor : FactorRange {
    TermKind kind = TermKind::fair_share;
    /// The setting that holds its weight.
    std::string_view key;
    /// For the page, in Markdown: its name, and what earns its points.
    std::string title;
    std::string reward;
};

/// The factors that have a weight, the one with the most points first.
[[nodiscard]] std::vector<WeightedFactor> weighted_factors(const SiteView& site);

[[nodiscard]] double total_points(const std::vector<WeightedFactor>& factors);

}  // namespace fairway::multifactor
