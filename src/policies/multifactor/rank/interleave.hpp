// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "engine/policy.hpp"

namespace fairway::interleave {

/// What a job is charged in the dry run: its billing rate times its time limit, or times what is
/// left of that if it runs. With no limit of its own, its partition's or a day stands in.
[[nodiscard]] Usage expected_usage(const Job& job, const Cluster& cluster, Time now);

/// Multifactor, but a job's fair-share factor is 1 - k/N when k of the N eligible jobs stand
/// ahead of it in a dry run of fair share.
[[nodiscard]] std::unique_ptr<Policy> make_policy();

}  // namespace fairway::interleave
