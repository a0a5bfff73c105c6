// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "report/policy_report.hpp"

namespace fairway::page {

/// The page tells nothing that is `hidden`. Throws `InputError` for a broken fairway.conf.
[[nodiscard]] Page describe_policy(const SiteView& site, const PrivateData& hidden = {});

[[nodiscard]] std::string as_markdown(const Page& page);

}  // namespace fairway::page
