// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "policies/maui/rank/rules.hpp"
#include "report/policy_report.hpp"

namespace fairway::maui {

void describe(PageWriter& out);
void lint(Review& review);
[[nodiscard]] std::optional<std::string> rename(PolicyTables& tables, std::string_view saved,
                                                SiteAliases& aliases);

/// Whether the names of this kind in fairway.conf are hidden.
[[nodiscard]] bool is_hidden(Kind kind, const PrivateData& hidden);

struct Remark {
    /// Stable, such as "class-weight-missing".
    std::string id;
    /// 0 for the file as a whole.
    std::size_t line = 0;
    /// Cause and cure, as sentences.
    std::string text;
    /// The lines of the settings that do nothing because of it, and why, as a clause. Empty if
    /// it only points out something that may be meant.
    std::vector<std::size_t> idle_lines;
    std::string reason;
    /// The rule of `fairway lint` that reports it; empty if it may be meant.
    std::string_view lint_rule = "maui-no-effect";
};

/// Finds settings that do nothing, and rules that do not give the order that they suggest.
[[nodiscard]] std::vector<Remark> review_rules(const Rules& rules);

}  // namespace fairway::maui
