// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "policies/htcondor/rank/pool.hpp"
#include "report/policy_report.hpp"

namespace fairway::htcondor {

void describe(PageWriter& out);
void lint(Review& review);
[[nodiscard]] std::optional<std::string> rename(PolicyTables& tables, std::string_view saved,
                                                SiteAliases& aliases);

[[nodiscard]] GroupReport report_groups(const Snapshot& snapshot);

}  // namespace fairway::htcondor
