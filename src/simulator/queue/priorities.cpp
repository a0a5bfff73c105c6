// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/queue/priorities.hpp"

#include <algorithm>
#include <utility>

#include "core/fair_share.hpp"
#include "core/pools.hpp"
#include "rules/eligibility.hpp"

namespace fairway::simulator {

Priorities::Priorities(Cluster& cluster, SchedulerState& state, std::size_t deep)
    : cluster_(cluster),
      state_(state),
      ranker_(cluster),
      clock_{state.time_at(state.timers.cycle.last(0)), state.time_at(0)},
      book_(cluster.tree.size()),
      pools_(rate_pools(pooled_tree(cluster), cluster.settings)),
      pool_books_(pools_.size(), book_),
      deep_(deep) {
    if (!ranker_.traits().adds_factors || ranker_.traits().reads_queue) return;
    merge_.emplace(
        Lanes{ranker_, cluster.settings, state.time_at(0)}, [&state](const LimitRequest& request) {
            return state.limits.allows(request, LimitStage::running, state.time_at(state.now));
        });
}

void Priorities::cycle() {
    const Settings& settings = cluster_.settings;
    const Tick now = state_.now;
    const std::vector<Index> accruing = offer_accrual_in_lanes();
    const CycleSpan span =
        clock_.advance(state_.time_at(now), {settings.half_life}, settings.reset_period);
    state_.limits.decay(span);
    const auto charge = [&](const Job& job, const LimitRequest& limited, Tick from, Tick until) {
        ranker_.charge(cluster_, job, state_.time_at(from), state_.time_at(until));
        const RunTime time = span.counted(state_.time_at(from), state_.time_at(until));
        book_.charge(job.association, {.rate = job.billing}, time.decayed);
        if (!pools_.empty()) {
            pool_books_[cluster_.pool_of(job.partition)].charge(
                job.association, {.rate = job.billing}, time.decayed);
        }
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
    for (Index pool = 0; pool < pools_.size(); ++pool) {
        pool_books_[pool].settle(pools_[pool].tree, span);
        pools_[pool].standings = fair_share(pools_[pool].tree, settings);
    }
    rank();

    const std::size_t waiting = state_.queue.size();
    // Filling and emptying the lanes costs more than a cycle, so it must not happen at each.
    const bool is_deep = merge_ && waiting >= (merge_->lanes().size() > 0 ? deep_ / 2 : deep_);
    if (merge_ && (is_deep || merge_->lanes().size() > 0)) {
        Lanes& lanes = merge_->lanes();
        lanes.begin_cycle(state_.time_at(now));
        recall(accruing);
        recall(is_deep ? lanes.come_of_age() : lanes.slots());
    }
    score_list();
    if (is_deep) fill_lanes();
    state_.queue.sort(merge_ ? &*merge_ : nullptr);
}

std::vector<Index> Priorities::offer_accrual_in_lanes() {
    std::vector<Index> slots;
    if (!merge_ || !merge_->lanes().any_not_accruing()) return slots;
    for (const QueuePlace& waiting : state_.queue) {
        LiveJob& live = state_.jobs[waiting.slot];
        const bool asks = live.leads && live.job.accrue == no_time;
        if (asks) state_.offer_accrual(live);
        if (asks && live.job.accrue != no_time) {
            slots.push_back(waiting.slot);
            for (Index at = live.sibling; at != waiting.slot; at = state_.jobs[at].sibling)
                slots.push_back(at);
        } else {
            state_.queue.pass_over(Kin::owner);
        }
    }
    return slots;
}

void Priorities::recall(std::span<const Index> slots) {
    Lanes& lanes = merge_->lanes();
    for (const Index slot : slots) {
        if (!lanes.holds(slot)) continue;
        state_.queue.insert(lanes.place(slot));
        lanes.remove(slot);
    }
}

void Priorities::fill_lanes() {
    std::vector<QueuePlace> places = state_.queue.extract([&](const QueuePlace& place) {
        const LiveJob& live = state_.jobs[place.slot];
        return !live.fixed_priority && live.job.accrue <= state_.time_at(state_.now) &&
               state_.limits.ever_allows(live.limited);
    });
    merge_->lanes().add(places, state_.jobs);
}

void Priorities::rank() {
    ranked_jobs_.clear();
    if (ranker_.traits().reads_queue) {
        for (const QueuePlace& waiting : state_.queue) {
            LiveJob& live = state_.jobs[waiting.slot];
            const WaitKind wait = state_.allowed(waiting) ? WaitKind::turn : WaitKind::limit;
            set_eligibility(live.job, live.fixed_priority ? WaitKind::held : wait);
            if (live.leads) ranked_jobs_.push_back(live.job);
            if (live.leads && !pools_.empty()) add_other_pools(waiting.slot);
        }
        for (const Index slot : state_.running) ranked_jobs_.push_back(state_.jobs[slot].job);
    }
    ranker_.rank({cluster_, standings_, ranked_jobs_, state_.time_at(state_.now), pools_});
}

void Priorities::add_other_pools(Index leader) {
    const std::size_t first = ranked_jobs_.size() - 1;
    for (Index at = state_.jobs[leader].sibling; at != leader; at = state_.jobs[at].sibling) {
        Job job = state_.jobs[at].job;
        job.state = ranked_jobs_[first].state;
        if (!has_pool(cluster_, std::span{ranked_jobs_}.subspan(first), job.partition))
            ranked_jobs_.push_back(job);
    }
}

void Priorities::score_list() {
    const bool only_rises = cluster_.settings.flags.increase_only;
    bool is_stale = false;
    for (QueuePlace& waiting : state_.queue.list()) {
        if (state_.queue.is_removed(waiting)) continue;
        LiveJob& live = state_.jobs[waiting.slot];
        if (live.job.accrue == no_time && live.leads) {
            state_.offer_accrual(live);
            is_stale = is_stale || (live.job.accrue != no_time && live.sibling != waiting.slot);
        }
        if (live.fixed_priority) continue;
        const std::uint32_t priority = place(live.job);
        waiting.priority = only_rises ? std::max(priority, waiting.priority) : priority;
    }
    // A job's other places may have been scored before it began to gain age.
    if (is_stale) score_list();
}

std::uint32_t Priorities::place(const Job& job) const {
    return ranker_.score(job, state_.time_at(state_.now)).priority;
}

}  // namespace fairway::simulator
