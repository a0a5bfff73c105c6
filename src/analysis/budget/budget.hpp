// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <vector>

#include "analysis/budget/refill.hpp"
#include "rules/limits.hpp"

namespace fairway::budget {

/// A GrpTRESMins for one TRES, or a GrpWall. Amounts are whole minutes, as slurmctld tests them,
/// and NaN if the source has no usage.
struct Budget {
    LimitOwner owner;
    const LimitKind* kind = nullptr;
    /// `no_index` for GrpWall.
    Index tres = no_index;
    double limit = 0;
    double spent = 0;
    /// What running jobs have yet to use until their time limits. Slurm holds none of GrpWall.
    double held = 0;
    Refill refill;
    /// `no_time` if there is none.
    Time next_reset = no_time;
    /// Minutes spent each minute: by the running jobs, or on recent average if that is more.
    double rate = 0;
    /// When what is spent reaches the limit at that rate; unset if it never does.
    std::optional<Time> runs_out;
    /// Slurm holds jobs to it. For some people's budget: not all of their jobs are exempt.
    bool enforced = false;
    /// It lets no job start that uses its TRES.
    bool blocks = false;
    /// For some people's budget: the QOS whose own limit decides in its place for some of their
    /// jobs.
    std::set<Index> replaced_by;
};

/// What tells one budget from another, in the order of the reports: the tree's, then the QOS.
using BudgetKey = std::tuple<bool, Index, Index>;

[[nodiscard]] inline BudgetKey key_of(const auto& limit) {
    return {limit.owner.is_qos, limit.owner.position, limit.tres};
}

using Budgets = std::map<BudgetKey, Budget>;

/// When the snapshot was taken, or the present if it does not say.
[[nodiscard]] Time moment_of(const Snapshot& snapshot);

/// Every budget that the source shows.
[[nodiscard]] Budgets budgets_of(const Snapshot& snapshot);

/// What a job would take of a budget if it ran to its time limit, in minutes and before decay.
struct Draw {
    Budget budget;
    double amount = 0;
    /// The budget keeps it from starting now.
    bool waits = false;
};

/// For the budgets that Slurm would hold the job to, in its first partition and QOS. `tasks` run
/// for `time` each.
[[nodiscard]] std::vector<Draw> draws_of(const Snapshot& snapshot, const Budgets& budgets,
                                         const JobRecord& job, Seconds time, std::uint32_t tasks);

}  // namespace fairway::budget
