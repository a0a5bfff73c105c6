// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/priorities.hpp"

#include <algorithm>

#include "core/decay.hpp"
#include "core/fair_share.hpp"
#include "core/reset.hpp"

namespace fairway::simulator {

Priorities::Priorities(Cluster& cluster, Floor& floor)
    : cluster_(cluster),
      floor_(floor),
      policy_(make_policy(cluster)),
      traits_(policy_->traits()),
      contexts_(cluster, standings_) {}

void Priorities::note_end(const LiveJob& job) {
    ended_.push_back({job.job, job.claim, job.charged, floor_.now});
}

Tick Priorities::decay() {
    const double remaining =
        remaining_after(Seconds{floor_.now - last_cycle_}, {cluster_.settings.half_life});
    const auto today = std::chrono::floor<std::chrono::days>(floor_.time_at(floor_.now));
    const auto began = period_start(cluster_.settings.reset_period,
                                    std::chrono::local_days{today.time_since_epoch()});
    const Tick reset = began ? ticks(Time{began->time_since_epoch()} - floor_.time_at(0)) : 0;
    const bool resets = reset > last_cycle_;
    floor_.limits.decay(remaining);
    if (resets) floor_.limits.reset();
    for (Association& association : cluster_.tree) association.usage *= resets ? 0 : remaining;
    return std::max(reset, last_cycle_);
}

void Priorities::cycle() {
    const Tick counts_from = decay();
    const Tick now = floor_.now;
    const auto decayed = [&](Tick from, Tick until) {
        return accrued(1, floor_.time_at(from), floor_.time_at(until), floor_.time_at(now),
                       {cluster_.settings.half_life});
    };
    const double whole_period = decayed(counts_from, now);
    const auto charge = [&](const Job& job, const Claim& claim, Tick from, Tick until) {
        if (traits_.keeps_usage && until > from) {
            policy_->charge(cluster_, job, floor_.time_at(from), floor_.time_at(until));
        }
        from = std::max(from, counts_from);
        if (until <= from) return;
        const double counted =
            from == counts_from && until == now ? whole_period : decayed(from, until);
        add_usage(cluster_.tree, job.association, job.billing * counted);
        floor_.limits.charge(claim, until - from, counted);
    };
    for (const Run& run : ended_) charge(run.job, run.claim, run.from, run.until);
    ended_.clear();
    for (const Index slot : floor_.running) {
        LiveJob& live = floor_.jobs[slot];
        charge(live.job, live.claim, std::exchange(live.charged, now), now);
    }
    last_cycle_ = now;
    standings_ = fair_share(cluster_.tree, cluster_.settings);
    rank();
}

void Priorities::rank() {
    ranked_jobs_.clear();
    if (traits_.reads_queue) {
        for (const Waiting& waiting : floor_.queue) {
            Job& job = floor_.jobs[waiting.slot].job;
            job.state = floor_.allowed(waiting) ? JobState::eligible : JobState::blocked;
            ranked_jobs_.push_back(job);
        }
        for (const Index slot : floor_.running) ranked_jobs_.push_back(floor_.jobs[slot].job);
    }
    ranking_ = policy_->rank({cluster_, standings_, ranked_jobs_, floor_.time_at(floor_.now)});

    const bool only_rises = cluster_.settings.flags.increase_only;
    for (Waiting& waiting : floor_.queue) {
        const std::uint32_t priority = place(floor_.jobs[waiting.slot].job);
        waiting.priority = only_rises ? std::max(priority, waiting.priority) : priority;
    }
    if (!std::is_sorted(floor_.queue.begin(), floor_.queue.end())) {
        std::stable_sort(floor_.queue.begin(), floor_.queue.end());
    }
}

std::uint32_t Priorities::place(const Job& job) const {
    return ranking_->score(job, contexts_(job), floor_.time_at(floor_.now)).priority;
}

}  // namespace fairway::simulator
