// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>

#include "engine/policy.hpp"

// For reports: config.hpp has the settings, and pool.hpp the quotas, allocations and priorities.

namespace fairway::htcondor {

/// Of the first job in the queue; each later job has one less. An administrator can set more.
inline constexpr std::uint32_t top_priority = 1'000'000'000;

/// Throws `InputError`, naming the line of fairway.conf.
[[nodiscard]] std::unique_ptr<Policy> make_policy(const PolicyTables& tables);

}  // namespace fairway::htcondor
