// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <limits>
#include <span>
#include <vector>

#include "engine/dry_run/backlogs.hpp"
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

/// The real priority of someone who has used nothing.
inline constexpr double best_real_priority = 0.5;

/// A user in an account: one association. All figures but the priorities are in CPUs.
struct Submitter {
    Index association = no_index;
    /// Its position in `Config::groups`.
    Index group = 0;
    /// What it has held lately, as a mean that decays with PriorityDecayHalfLife.
    double real_priority = best_real_priority;
    double factor = 1;
    double floor = 0;
    double ceiling = std::numeric_limits<double>::infinity();
    double in_use = 0;
    /// Running and eligible jobs.
    double demand = 0;

    /// Lower is better.
    [[nodiscard]] double effective_priority() const { return real_priority * factor; }
};

/// A `half_life` of 0 counts as a day, though usage then only grows.
[[nodiscard]] double real_priority(Usage usage, Seconds half_life);

/// Everything but `in_use` and `demand`. `association` may be `no_index`.
[[nodiscard]] Submitter submitter_in(const Config& config, const Cluster& cluster,
                                     Index association, Index group);

/// The pool at one moment, before any job is ranked.
struct Pool {
    double size = 0;
    /// Indexed like `Config::groups`.
    std::vector<GroupFigures> groups;
    /// Those that have running or eligible jobs; indexed like `Backlogs::owners`.
    std::vector<Submitter> submitters;
    /// `groups_of_tree`.
    std::vector<Index> group_of_association;

    /// `association` may be `no_index`.
    [[nodiscard]] Index group_of(Index association) const {
        return association < group_of_association.size() ? group_of_association[association] : 0;
    }
};

/// A task costs its CPUs. A submitter's jobs go by nice value, and then by id.
[[nodiscard]] dry_run::Backlogs backlogs_of(std::span<const Job> jobs, dry_run::Blocked blocked);

[[nodiscard]] Pool survey(const Config& config, const Cluster& cluster,
                          const dry_run::Backlogs& backlogs);

/// For reports. `jobs` are as `RankInput` has them.
[[nodiscard]] inline Pool survey(const Config& config, const Cluster& cluster,
                                 std::span<const Job> jobs) {
    return survey(config, cluster, backlogs_of(jobs, dry_run::Blocked::left_out));
}

}  // namespace fairway::htcondor
