// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "cli/why/standing.hpp"

// A standing at a site with pools: the same answer for each pool, or for the one that was asked
// for.

namespace fairway::cli {

/// As `print_standing`. Returns what could not be seen, of the site and of its pools.
[[nodiscard]] std::vector<std::string> print_standing_by_pool(const why::Inquiry& inquiry,
                                                              const StandingQuestion& question);

/// As `standing_report`, for the first of those pools. With pools it also has `pool`, and each
/// one's report in `pools`.
[[nodiscard]] Json standing_report_by_pool(const why::Inquiry& inquiry,
                                           const StandingQuestion& question);

}  // namespace fairway::cli
