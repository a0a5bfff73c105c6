// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/forecast/future_usage.hpp"

#include <algorithm>
#include <ctime>
#include <tuple>
#include <utility>

#include "core/decay.hpp"
#include "core/levels.hpp"
#include "core/reset.hpp"

namespace fairway::forecast {

FutureUsage::FutureUsage(const Snapshot& snapshot, ShareTree tree, Time now)
    : tree_(std::move(tree)),
      now_(now),
      half_life_(snapshot.cluster.settings.half_life),
      reset_period_(snapshot.cluster.settings.reset_period) {
    // Nothing is left of what is 64 half-lives old, and minutes after a reset show no habit.
    const Time reset = last_reset(now);
    const Seconds remembered =
        reset != no_time ? std::max<Seconds>(now - reset, std::chrono::hours{1}) : half_life_ * 64;
    history_ = accrued(1, remembered, {half_life_});

    for (const JobRecord& record : snapshot.jobs) {
        const Job& job = record.job;
        if (record.pending() || job.association == no_index) continue;
        Run& run = jobs_.emplace_back(Run{job.association, job.billing, now});
        if (job.time_limit > Seconds{0} && job.time_limit < unlimited_time) {
            run.until = std::max(now, job.start + job.time_limit);
        }
    }
    std::ranges::sort(jobs_, [](const Run& a, const Run& b) {
        return std::tie(a.association, b.until) < std::tie(b.association, a.until);
    });
}

std::span<const Run> FutureUsage::jobs_of(Index user) const {
    return {std::ranges::lower_bound(jobs_, user, {}, &Run::association),
            std::ranges::upper_bound(jobs_, user, {}, &Run::association)};
}

BillingRate FutureUsage::average_rate(Index user) const {
    return fraction(tree_[user].usage, history_);
}

BillingRate FutureUsage::running_rate(Index user) const {
    BillingRate rate = 0;
    for (const Run& job : jobs_of(user)) rate += job.rate;
    return rate;
}

void FutureUsage::add_runs(Index user, Conduct conduct, std::vector<Run>& runs) const {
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
    for (const Run& job : jobs_of(user)) {
        add(job.rate - unfilled, job.until);
        unfilled = std::max(unfilled - job.rate, 0.0);
    }
}

Time FutureUsage::last_reset(Time moment) const {
    namespace chrono = std::chrono;
    const std::time_t seconds = to_epoch(moment);
    std::tm local{};
    localtime_r(&seconds, &local);
    const chrono::local_days today{chrono::floor<chrono::days>(Seconds{seconds + local.tm_gmtoff})};
    const auto first_day = period_start(reset_period_, today);
    if (!first_day) return no_time;
    local.tm_mday -= static_cast<int>((today - *first_day).count());
    local.tm_hour = local.tm_min = local.tm_sec = 0;
    local.tm_isdst = -1;
    return from_epoch(std::mktime(&local));
}

ShareTree FutureUsage::at(Time moment, std::span<const Run> runs) const {
    const Time reset = last_reset(moment);
    std::vector<Usage> added(tree_.size());
    for (const Run& run : runs) {
        added[run.association] += accrued(run.rate, std::max(run.from, reset),
                                          std::min(run.until, moment), moment, {half_life_});
    }
    // Old usage is scaled and never summed afresh, so that what ties now ties then.
    const double kept = reset > now_ ? 0 : remaining_after(moment - now_, {half_life_});
    ShareTree tree = tree_;
    for (std::size_t at = tree.size(); at-- > 0;) {
        tree[at].usage = tree[at].usage * kept + added[at];
        if (at > 0) added[tree[at].parent] += added[at];
    }
    return tree;
}

}  // namespace fairway::forecast
