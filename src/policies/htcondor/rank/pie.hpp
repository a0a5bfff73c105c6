// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/dry_run/backlogs.hpp"
#include "engine/dry_run/tournament.hpp"
#include "policies/htcondor/rank/pool.hpp"

namespace fairway::htcondor {

/// The state of a dry run. The first two are indexed like `Backlogs::owners`.
struct Holdings {
    std::span<const Submitter> submitters;
    /// CPUs of running jobs, and of the tasks dealt so far.
    std::vector<double> held;
    dry_run::Backlogs& backlogs;
};

/// Shares some CPUs among submitters, in inverse proportion to their effective priorities:
/// 1. those below their floors fill them;
/// 2. each, best first, fills its slice, and may overstep it with its first job;
/// 3. while some have run out of jobs, the whole pie is cut again among the others;
/// 4. the best takes the crumbs;
/// 5. beyond the pie, whoever would then hold the least for its priority goes next.
class Pie {
public:
    /// `members` are in order of effective priority, best first. `holdings` must outlive it.
    Pie(Holdings& holdings, std::vector<Index> members, double cpus);

    /// The submitter whose next job comes next; `no_index` once none has any.
    [[nodiscard]] Index next();

    /// Deals or passes over that job, and `next` has to be asked again.
    double deal();
    void skip();

private:
    enum class Stage : std::uint8_t { floors, first_spin, later_spin, crumbs, beyond };

    [[nodiscard]] bool may_take(Index submitter) const;
    void advance();
    void cut_slices();
    void post(Index seat);

    Holdings* holdings_;
    std::vector<Index> members_;
    double cpus_;
    double held_ = 0;
    Stage stage_ = Stage::floors;
    /// The member whose turn it is, and whether it has had a job in this turn.
    Index turn_ = 0;
    bool served_ = false;
    /// A member's slice, times its effective priority.
    double slice_scale_ = 0;
    int spins_ = 0;
    dry_run::Tournament beyond_;
};

}  // namespace fairway::htcondor
