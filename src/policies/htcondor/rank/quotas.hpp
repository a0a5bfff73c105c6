// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <span>
#include <vector>

#include "policies/htcondor/rank/config.hpp"

namespace fairway::htcondor {

/// A group's part of the pool, in CPUs. All but `subtree_quota` concern its own jobs only.
struct GroupFigures {
    /// For the group and all below it.
    double subtree_quota = 0;
    double quota = 0;
    double in_use = 0;
    /// Running and eligible jobs.
    double demand = 0;
    /// As much of its demand as its quota and others' surplus cover.
    double allocation = 0;
};

/// PoolSize, or else the CPUs on nodes that are neither down nor drained.
[[nodiscard]] double pool_size(const Config& config, const Cluster& cluster);

/// The two quotas of every group in a pool of `cpus`; indexed like `config.groups`.
[[nodiscard]] std::vector<GroupFigures> assign_quotas(const Config& config, double cpus);

/// Fills in `allocation` from the quotas and `demand`. With oversubscription the allocations can
/// add up to more than the pool.
void allocate(const Config& config, std::span<GroupFigures> groups);

/// The whole CPUs in `cpus`, of which rounding has not cost one.
[[nodiscard]] double whole_cpus(double cpus);

}  // namespace fairway::htcondor
