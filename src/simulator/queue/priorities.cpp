// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/queue/priorities.hpp"

#include <algorithm>
#include <utility>

#include "core/fair_share.hpp"
#include "rules/eligibility.hpp"

namespace fairway::simulator {

Priorities::Priorities(Cluster& cluster, SchedulerState& state)
    : cluster_(cluster),
      state_(state),
      ranker_(cluster),
      clock_{state.time_at(0), state.time_at(0)},
      book_(cluster.tree.size()) {}

void Priorities::cycle() {
    const Settings& settings = cluster_.settings;
    const Tick now = state_.now;
    const CycleSpan span =
        clock_.advance(state_.time_at(now), {settings.half_life}, settings.reset_period);
    state_.limits.decay(span);
    const auto charge = [&](const Job& job, const LimitRequest& limited, Tick from, Tick until) {
        ranker_.charge(cluster_, job, state_.time_at(from), state_.time_at(until));
        const RunTime time = span.counted(state_.time_at(from), state_.time_at(until));
        book_.charge(job.association, {.rate = job.billing}, time.decayed);
        state_.limits.charge(limited, time);
    };
    for (const Uncharged& run : ended_) charge(run.job, run.limited, run.from, run.until);
    ended_.clear();
    for (const Index slot : state_.running) {
        LiveJob& live = state_.jobs[slot];
        charge(live.job, live.limited, std::exchange(live.charged, now), now);
    }
    book_.settle(cluster_.tree, span);
    standings_ = fair_share(cluster_.tree, settings);
    rank();
}

void Priorities::rank() {
    ranked_jobs_.clear();
    if (ranker_.traits().reads_queue) {
        for (const QueuePlace& waiting : state_.queue) {
            LiveJob& live = state_.jobs[waiting.slot];
            const WaitKind wait = state_.allowed(waiting) ? WaitKind::turn : WaitKind::limit;
            set_eligibility(live.job, live.fixed_priority ? WaitKind::held : wait);
            if (live.leads) ranked_jobs_.push_back(live.job);
        }
        for (const Index slot : state_.running) ranked_jobs_.push_back(state_.jobs[slot].job);
    }
    ranker_.rank({cluster_, standings_, ranked_jobs_, state_.time_at(state_.now)});

    const bool only_rises = cluster_.settings.flags.increase_only;
    for (QueuePlace& waiting : state_.queue) {
        LiveJob& live = state_.jobs[waiting.slot];
        if (live.job.accrue == no_time) state_.offer_accrual(live);
        if (live.fixed_priority) continue;
        const std::uint32_t priority = place(live.job);
        waiting.priority = only_rises ? std::max(priority, waiting.priority) : priority;
    }
    state_.queue.sort();
}

std::uint32_t Priorities::place(const Job& job) const {
    return ranker_.score(job, state_.time_at(state_.now)).priority;
}

}  // namespace fairway::simulator
