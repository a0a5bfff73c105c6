// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "report/policy_report.hpp"

namespace fairway::page {

/// The page tells nothing that is `hidden`. Throws `InputError` for a broken fairway.conf.
[[nodiscard]] Page describe_policy(const SiteView& site, const PrivateData& hidden = {});

[[nodiscard]] std::string as_markdown(const Page& page);

/// The QOS, the partitions and what a job is billed.
void describe_resources(PageWriter& out);

/// Whether the partitions differ in PriorityTier.
[[nodiscard]] bool has_tiers(const Cluster& cluster);

}  // namespace fairway::page
