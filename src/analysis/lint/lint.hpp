// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "report/policy_report.hpp"

namespace fairway::lint {

/// The general rules, and then each policy's own.
[[nodiscard]] std::span<const LintRule> rules();

/// Null if there is none.
[[nodiscard]] const LintRule* find_rule(std::string_view name);

/// The rule that a name given to `--disable` stands for. Throws `UsageError`.
[[nodiscard]] std::string rule_to_disable(std::string_view typed);

/// The text of a site's files, by name.
using Texts = std::map<std::string, std::string>;

/// Every mistake that `site` shows, each once, by file and line. `refused` are the lines that its
/// reader could not use.
[[nodiscard]] std::vector<Finding> check(const SiteView& site,
                                         const std::vector<Finding>& refused = {},
                                         const Texts& texts = {},
                                         const std::vector<std::string>& disabled = {});

inline constexpr std::string_view settings_are_partial =
    "This is only part of a slurm.conf, so what it lacks was not checked.";

/// What could not be checked for want of a part of the site, as sentences.
[[nodiscard]] std::vector<std::string> unchecked(const SiteView& site);

// The parts of `check`.

/// Keys and values as they were written.
void check_spelling(Review& review);
/// Whether the plugin reads the settings at all. False if no further check of them makes sense.
[[nodiscard]] bool check_plugin(Review& review);

/// Decay.
void check_usage(Review& review);
/// TRESBillingWeights.
void check_billing(Review& review);
/// The name of a limit on usage that a half-life would refill, or nothing. `qos` may be null.
[[nodiscard]] std::string_view decaying_budget(const Limits& limits, const Qos* qos);
/// Shares and limits.
void check_accounts(Review& review);
/// Pools, their TRES and their shares; and accounts that are doubled for want of pools.
void check_pools(Review& review);
/// `refund=`.
void check_refunds(Review& review);
/// What else in Slurm reads or overrides a priority.
void check_scheduler(Review& review);
/// Obeys `disabled`, and the comments `# fairway-lint: disable=RULE,RULE`: on a line of its own for
/// every file, after a setting for that line.
void drop_disabled(std::vector<Finding>& findings, const Texts& texts,
                   const std::vector<std::string>& disabled);

}  // namespace fairway::lint
