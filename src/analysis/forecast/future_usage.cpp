// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/forecast/future_usage.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "core/levels.hpp"
#include "engine/cycle.hpp"

namespace fairway::forecast {

Usage history_of(HalfLife half_life, ResetPeriod period, Time now) {
    // Nothing is left of what is 64 half-lives old, and minutes after a reset show no habit.
    const Time reset = reset_boundary(period, now);
    const Seconds remembered = reset != no_time
                                   ? std::max<Seconds>(now - reset, std::chrono::hours{1})
                                   : half_life.length * 64;
    return accrued(1, remembered, half_life);
}

FutureUsage::FutureUsage(const Snapshot& snapshot, ShareTree tree, Time now, Index pool)
    : tree_(std::move(tree)),
      now_(now),
      half_life_(snapshot.cluster.settings.half_life),
      reset_period_(snapshot.cluster.settings.reset_period),
      history_(history_of({half_life_}, reset_period_, now)) {
    for (const JobRecord& record : snapshot.jobs) {
        const Job& job = record.job;
        if (record.pending() || job.association == no_index) continue;
        if (pool != no_index && snapshot.cluster.pool_of(job.partition) != pool) continue;
        BilledTime& run = jobs_.emplace_back(BilledTime{job.association, job.billing, now});
        if (job.time_limit > Seconds{0} && job.time_limit < unlimited_time) {
            run.until = std::max(now, job.start + job.time_limit);
        }
    }
    std::ranges::sort(jobs_, [](const BilledTime& a, const BilledTime& b) {
        return std::tie(a.association, b.until) < std::tie(b.association, a.until);
    });
}

std::span<const BilledTime> FutureUsage::jobs_of(Index user) const {
    return {std::ranges::lower_bound(jobs_, user, {}, &BilledTime::association),
            std::ranges::upper_bound(jobs_, user, {}, &BilledTime::association)};
}

BillingRate FutureUsage::average_rate(Index user) const {
    return fraction(tree_[user].usage, history_);
}

BillingRate FutureUsage::running_rate(Index user) const {
    BillingRate rate = 0;
    for (const BilledTime& job : jobs_of(user)) rate += job.rate;
    return rate;
}

void FutureUsage::add_runs(Index user, Conduct conduct, std::vector<BilledTime>& runs) const {
    const auto add = [&](BillingRate rate, Time until) {
        if (rate > 0) runs.push_back({user, rate, now_, until});
    };
    if (conduct == Conduct::stop) return;
    if (conduct == Conduct::running) return add(running_rate(user), Time::max());
    if (conduct == Conduct::keep_going) {
        return add(std::max(running_rate(user), average_rate(user)), Time::max());
    }
    // The jobs that end last fill the average, and only the others add to it.
    BillingRate unfilled = conduct == Conduct::average ? average_rate(user) : 0;
    add(unfilled, Time::max());
    for (const BilledTime& job : jobs_of(user)) {
        add(job.rate - unfilled, job.until);
        unfilled = std::max(unfilled - job.rate, 0.0);
    }
}

ShareTree FutureUsage::at(Time moment, std::span<const BilledTime> runs) const {
    const CycleSpan span = CycleClock{now_, now_}.advance(moment, {half_life_}, reset_period_);
    UsageBook book{tree_.size()};
    for (const BilledTime& run : runs) {
        book.charge(run.association, {.rate = run.rate},
                    span.counted(run.from, std::min(run.until, moment)).decayed);
    }
    ShareTree tree = tree_;
    book.settle(tree, span);
    return tree;
}

}  // namespace fairway::forecast
