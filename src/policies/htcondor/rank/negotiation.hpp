// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <array>
#include <cstdint>

#include "engine/dry_run/backlogs.hpp"
#include "policies/htcondor/rank/pool.hpp"

namespace fairway::htcondor {

/// Of the first job in the queue; each later job has one less. An administrator can set more.
inline constexpr std::uint32_t top_priority = 1'000'000'000;

/// The stretches of the queue, first to last.
enum class Tier : std::uint8_t {
    /// The job's group is below its allocation.
    allocation,
    /// Jobs of autoregroup groups, and of none, by user priority alone.
    regroup,
    /// The group has its allocation, and accepts surplus.
    overflow,
    /// HTCondor would not start the job: a quota or a ceiling stops it.
    capped,
};

/// For each tier but the last, the number of jobs up to its end.
using TierEnds = std::array<Index, 3>;

/// Deals all of `backlogs`, from which `pool` was made, in the order in which HTCondor's
/// negotiator would start the jobs if CPUs came free one by one.
TierEnds negotiate(const Config& config, const Pool& pool, dry_run::Backlogs& backlogs);

}  // namespace fairway::htcondor
