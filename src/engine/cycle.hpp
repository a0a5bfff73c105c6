// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// A cycle, as the plugin, the simulator and the reports all run it:
//
//   span = clock.advance(now, ...)                  whether to reset, and how far to decay
//   book.charge(payer, tariff, span.counted(...))   for each job that has run
//   book.settle(tree, span)                         the plugin settles into Slurm's records
//   standings = fair_share(tree, settings)
//   ranker.charge(...)                              for each job that has run
//   ranker.rank({cluster, standings, jobs, now})
//
// The steps are apart because the plugin takes and drops locks between them, a forecast needs only
// the first four, and a report on the present only the last.

#include <memory>
#include <optional>
#include <string_view>

#include <vector>
#include "core/usage_book.hpp"
#include "engine/policy.hpp"

namespace fairway {

/// When the PriorityUsageResetPeriod that holds `time` began, in this process's time zone, as in
/// Slurm. `no_time` for NONE and NOW.
[[nodiscard]] Time reset_boundary(ResetPeriod period, Time time);

/// How far usage has been decayed, and when it was last reset.
struct CycleClock {
    Time decayed_to = no_time;
    Time last_reset = no_time;

    /// Begins the cycle at `now`. `reset_now` says that PriorityUsageResetPeriod=NOW was just read.
    [[nodiscard]] CycleSpan advance(Time now, HalfLife half_life, ResetPeriod period,
                                    bool reset_now = false);
};

/// A cluster's policy, and its latest ranking.
class Ranker {
public:
    /// Throws as `make_policy` does.
    explicit Ranker(const Cluster& cluster)
        : policy_(make_policy(cluster)), traits_(policy_->traits()) {}

    [[nodiscard]] const Traits& traits() const { return traits_; }
    [[nodiscard]] const Policy& policy() const { return *policy_; }

    /// Takes back what `Policy::save` gave, which may be nothing. Throws as `Policy::restore` does.
    void restore(std::string_view saved);

    /// Tells a policy that keeps usage of its own of a job's running time. No reset cuts that.
    void charge(const Cluster& cluster, const Job& job, Time from, Time until) {
        if (traits_.keeps_usage && until > from) policy_->charge(cluster, job, from, until);
    }

    void refund(const Cluster& cluster, const Job& job, Time from, Time until, double fraction) {
        if (traits_.keeps_usage) policy_->refund(cluster, job, from, until, fraction);
    }

    /// The jobs may be left out unless `Traits::reads_queue`.
    void rank(const RankInput& input);
    [[nodiscard]] const std::shared_ptr<const Ranking>& ranking() const { return ranking_; }

    // These need the cluster, the standings and the pools of the last `rank` to be alive.

    [[nodiscard]] JobContext context(const Job& job) const { return (*contexts_)(job); }
    [[nodiscard]] Score score(const Job& job, Time now) const {
        return ranking_->score(job, context(job), now);
    }
    [[nodiscard]] Explanation explain(const Job& job, Time now) const {
        return ranking_->explain(*cluster_, job, context(job), now);
    }

private:
    std::unique_ptr<Policy> policy_;
    Traits traits_;
    const Cluster* cluster_ = nullptr;
    /// Unless the last `rank` was given them.
    std::vector<RatedPool> rated_pools_;
    std::optional<JobContexts> contexts_;
    std::shared_ptr<const Ranking> ranking_;
};

}  // namespace fairway
