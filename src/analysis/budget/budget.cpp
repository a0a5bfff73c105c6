// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/budget/budget.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "analysis/forecast/future_usage.hpp"
#include "analysis/why/obstacles/limit.hpp"
#include "core/billing.hpp"
#include "rules/in_force.hpp"

namespace fairway::budget {
namespace {

bool has_budget(const Limits& limits) {
    return limits.grp_wall || !limits.grp_tres_mins.empty();
}

/// What the running jobs that can be seen use of a budget's TRES.
struct InUse {
    double plain = 0;
    double with_usage_factor = 0;
};

class BudgetReader {
public:
    explicit BudgetReader(const Snapshot& snapshot)
        : snapshot_(snapshot),
          cluster_(snapshot.cluster),
          now_(moment_of(snapshot)),
          enforcement_(enforcement_in_force(snapshot)) {}

    Budgets read() && {
        for (const auto& [at, limits] : cluster_.limits) {
            if (has_budget(limits)) add({false, at}, {.association = at});
        }
        for (Index at = 0; at < cluster_.qos.size(); ++at) {
            if (has_budget(cluster_.qos[at].limits)) add({true, at}, {.qos = at});
        }
        if (budgets_.empty()) return {};
        resets_ = resets_after(budgets_.begin()->second.refill.reset_period, now_);
        count_running_jobs();
        for (auto& [key, budget] : budgets_) complete(budget, in_use_[key]);
        return std::move(budgets_);
    }

private:
    /// `job` is one of the owner's.
    void add(LimitOwner owner, const Job& job) {
        const JobLimits limits = limits_of(cluster_, job);
        for (const Bound& bound : limits.at(LimitStage::running)) {
            if (!is_budget(*bound.kind) || bound.owner.position != owner.position) continue;
            budgets_[key_of(bound)] = {.owner = owner,
                                       .kind = bound.kind,
                                       .tres = bound.tres,
                                       .limit = bound.limit / 60,
                                       .refill = refill_of(snapshot_, owner)};
        }
    }

    void count_running_jobs() {
        std::map<std::tuple<Index, Index, Index>, JobLimits> known;
        for (const JobRecord& record : snapshot_.jobs) {
            if (record.pending()) continue;
            const Job& job = record.job;
            const auto [limits, is_new] =
                known.try_emplace({job.association, job.partition, job.qos});
            if (is_new) limits->second = limits_of(cluster_, job);
            for (const Bound& bound : limits->second.at(LimitStage::running)) {
                if (!is_budget(*bound.kind)) continue;
                InUse& use = in_use_[key_of(bound)];
                use.plain += amount_of(bound, record.tres);
                use.with_usage_factor +=
                    amount_of(bound, record.tres) * limits->second.usage_factor;
            }
        }
    }

    void complete(Budget& budget, const InUse& seen) const {
        budget.enforced = enforcement_ != Enforcement::none;
        if (!resets_.empty()) budget.next_reset = resets_.front();
        if (!snapshot_.has_usage) {
            budget.spent = budget.held = budget.rate = std::numeric_limits<double>::quiet_NaN();
            return;
        }
        const LimitUsage& use = why::usage_of(snapshot_, budget.owner);
        const Bound bound{.tres = budget.tres};
        const bool is_wall = budget.tres == no_index;
        budget.spent =
            is_wall ? std::floor(in_seconds(use.wall) / 60) : amount_of(bound, use.tres_mins);
        budget.held = is_wall ? 0 : amount_of(bound, use.tres_run_mins);
        if (!budget.enforced) return;
        budget.blocks = budget.spent >= budget.limit ||
                        (enforcement_ == Enforcement::safe && why::left_of(budget) < 1);

        // The controller's counters also have the jobs that PrivateData hides, but no UsageFactor.
        const double all = is_wall ? use.jobs : amount_of(bound, use.tres);
        const double factor =
            budget.owner.is_qos ? cluster_.qos[budget.owner.position].usage_factor : 1;
        const double running = seen.with_usage_factor + std::max(all - seen.plain, 0.0) * factor;
        const Refill& refill = budget.refill;
        const double history = forecast::history_of({refill.half_life}, refill.reset_period, now_);
        budget.rate = std::max(running, history > 0 ? budget.spent * 60 / history : 0);
        budget.runs_out =
            runs_out({budget.limit, budget.spent, budget.rate, refill.half_life}, now_, resets_);
    }

    const Snapshot& snapshot_;
    const Cluster& cluster_;
    Time now_;
    Enforcement enforcement_;
    std::vector<Time> resets_;
    Budgets budgets_;
    std::map<BudgetKey, InUse> in_use_;
};

}  // namespace

Time moment_of(const Snapshot& snapshot) {
    return snapshot.taken != no_time
               ? snapshot.taken
               : std::chrono::floor<Seconds>(std::chrono::system_clock::now());
}

Budgets budgets_of(const Snapshot& snapshot) {
    return BudgetReader{snapshot}.read();
}

std::vector<Draw> draws_of(const Snapshot& snapshot, const Budgets& budgets, const JobRecord& job,
                           Seconds time, std::uint32_t tasks) {
    if (budgets.empty()) return {};
    std::vector<std::uint64_t> tres = job.tres;
    tres.resize(snapshot.cluster.tres.size());
    tres[tres_index::billing] =
        static_cast<std::uint64_t>(billing_rate(snapshot.cluster, job.job.partition, tres));
    Job placed = job.job;
    placed.tres = tres;
    LimitBook book{snapshot, enforcement_in_force(snapshot)};
    LimitRequest request = book.request_of(placed, job.user, job.account);
    if (request.limits == nullptr) return {};
    request.least_time = job.least_time;
    const std::vector<Breach> breaches =
        book.breaches(request, LimitStage::running, snapshot.taken);

    std::vector<Draw> draws;
    for (const Bound& bound : request.limits->at(LimitStage::running)) {
        if (!is_budget(*bound.kind) || bound.overridden || amount_of(bound, tres) == 0) continue;
        const auto is_this = [&](const Breach& breach) {
            return breach.kind == bound.kind && key_of(breach) == key_of(bound);
        };
        const double minutes = in_seconds(time) / 60 * tasks * request.limits->usage_factor;
        draws.push_back({.budget = budgets.at(key_of(bound)),
                         .amount = amount_of(bound, tres) * minutes,
                         .waits = std::ranges::any_of(breaches, is_this)});
    }
    return draws;
}

}  // namespace fairway::budget
