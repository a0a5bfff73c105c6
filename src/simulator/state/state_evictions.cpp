// SPDX-License-Identifier: GPL-2.0-or-later
// What stops a job that runs: preemption, and changes to the site.
#include <algorithm>
#include <tuple>

#include "simulator/state/state.hpp"

namespace fairway::simulator {

void SchedulerState::evict(Index slot, Tick end, bool wants_requeue) {
    if (jobs[slot].suspended) wake(slot);
    LiveJob& live = jobs[slot];
    if (live.end <= end) return;
    const bool comes_back = wants_requeue && live.requeues && scenario_.scheduler.job_requeue;
    live.ending = comes_back ? Ending::requeued : Ending::cancelled;
    // A grace time ends as a time limit does.
    set_end(slot, end > now ? std::min(timers.time_limits.next(end), live.end) : end);
    move_limit(slot, std::min(end, live.limit));
    // Its nodes take a moment longer, so the rest of a pass cannot have those.
    if (end == now) let_go(slot);
}

bool SchedulerState::clear_away(const QueuePlace& place, std::span<const Index> victims) {
    const auto is_suspended = [&](Index victim) {
        return preemption.mode_of(jobs[victim].job) == PreemptMode::suspend;
    };
    if (std::ranges::all_of(victims, is_suspended)) return true;
    if (const Tick again = jobs[place.slot].preempts_again; now < again) {
        // Only a periodic pass comes back to it.
        const auto is_untold = [&](Index victim) { return jobs[victim].preempted_by == no_index; };
        if (std::ranges::any_of(victims, is_untold)) exemptions_.push(timers.backfill.next(again));
        return false;
    }
    for (Index at = jobs[place.slot].sibling;; at = jobs[at].sibling) {
        jobs[at].preempts_again = now + preemption.patience();
        if (at == place.slot) break;
    }
    for (const Index victim : victims) {
        LiveJob& live = jobs[victim];
        const bool is_told = live.preempted_by != no_index;
        if (is_suspended(victim) || (is_told && live.limit > now)) continue;
        if (!is_told) live.preempted_by = place.row;
        evict(victim, is_told ? now : now + preemption.grace_of(live.job),
              preemption.mode_of(live.job) == PreemptMode::requeue);
    }
    return false;
}

void SchedulerState::borrow(std::span<const Index> victims, std::span<const Share> shares,
                            Tick length) {
    for (const Share& share : shares) {
        for (const Index victim : victims) {
            const std::uint32_t free = pool.free_on(share.node).cpus;
            if (free >= share.held.cpus) break;
            const auto allocations = pool.on(share.node);
            const auto own = std::ranges::find(allocations, victim, &NodePool::Allocation::job);
            if (own == allocations.end() || own->held.cpus == 0) continue;
            // It keeps the rest, which no job of its own rank could have in Slurm either.
            const std::uint32_t cpus = std::min(own->held.cpus, share.held.cpus - free);
            pool.set_cpus(victim, share.node, own->held.cpus - cpus);
            loans_.push_back({victim, share.node, cpus});
            if (!jobs[victim].suspended) suspend(victim, length);
        }
    }
}

void SchedulerState::suspend(Index slot, Tick length) {
    LiveJob& live = jobs[slot];
    live.suspended = true;
    live.pause = {.since = now, .to_end = live.end - now, .to_limit = live.limit - now};
    set_running(slot, false);
    suspended.push_back(slot);
    set_end(slot, never);
    move_limit(slot, live.limit + length);
}

void SchedulerState::wake(Index slot) {
    LiveJob& live = jobs[slot];
    live.suspended = false;
    // The time for which it stood still is not charged.
    live.charged += now - live.pause.since;
    if (now > live.pause.since) pauses.push_back({live.row, live.pause.since, now});
    std::erase(suspended, slot);
    std::erase_if(loans_, [&](const Loan& loan) { return loan.job == slot; });
    set_running(slot, true);
    set_end(slot, now + live.pause.to_end);
    move_limit(slot, now + live.pause.to_limit);
}

void SchedulerState::repay_loans() {
    std::vector<Index> repaid;
    for (Loan& loan : loans_) {
        const std::uint32_t cpus = std::min(loan.cpus, pool.free_on(loan.node).cpus);
        if (cpus == 0) continue;
        const auto allocations = pool.on(loan.node);
        const auto own = std::ranges::find(allocations, loan.job, &NodePool::Allocation::job);
        pool.set_cpus(loan.job, loan.node, own->held.cpus + cpus);
        loan.cpus -= cpus;
        repaid.push_back(loan.job);
    }
    std::erase_if(loans_, [](const Loan& loan) { return loan.cpus == 0; });
    for (const Index slot : repaid) {
        if (jobs[slot].suspended && std::ranges::count(loans_, slot, &Loan::job) == 0) wake(slot);
    }
}

void SchedulerState::follow_reservations() {
    for (LiveJob& live : jobs) {
        if (!live.waits || live.is_drawn_in || live.reservation == no_index ||
            calendar[live.reservation].end != never) {
            continue;
        }
        live.reservation = calendar.current(live.reservation);
        // Slurm would hold it, but a trace's job did run.
        if (calendar[live.reservation].end == never && requests_[live.request].is_recorded) {
            live.reservation = no_index;
        }
    }
}

void SchedulerState::list_outages() {
    for (const Index node : calendar.hidden_nodes()) apply({0, node, NodeEvent::Kind::drain});
    if (scenario_.outages.empty()) return;
    const NodeNames names{scenario_};
    const auto tick_of = [&](Time time) {
        return ticks(std::clamp(time - origin_, Seconds{0}, longest_replay));
    };
    for (const Outage& outage : scenario_.outages) {
        const Index node = names.find(outage.node);
        const bool ends = outage.end != no_time;
        if (node == no_index || (ends && outage.end <= std::max(outage.start, origin_))) continue;
        node_events_.push_back({tick_of(outage.start), node,
                                outage.drained ? NodeEvent::Kind::drain : NodeEvent::Kind::fail});
        if (ends) node_events_.push_back({tick_of(outage.end), node, NodeEvent::Kind::repair});
    }
    std::ranges::sort(node_events_, std::greater{}, [](const NodeEvent& event) {
        return std::tuple{event.time, event.kind, event.node};
    });
}

void SchedulerState::apply(const NodeEvent& event) {
    changed.emplace_back(scenario_.described(event.node).name);
    if (event.kind == NodeEvent::Kind::repair) {
        --outages_in_force_;
        return pool.end_outage(event.node);
    }
    ++outages_in_force_;
    pool.begin_outage(event.node);
    if (event.kind != NodeEvent::Kind::fail) return;
    const auto on_node = pool.on(event.node);
    for (const auto& allocation : std::vector(on_node.begin(), on_node.end())) {
        if (allocation.job != no_index) evict(allocation.job, now, true);
    }
}

Tick SchedulerState::next_change() const {
    return std::min({calendar.next_change(), exemptions_.empty() ? never : exemptions_.top(),
                     node_events_.empty() ? never : node_events_.back().time,
                     unseen_.empty() ? never : unseen_.top().first, unseen_licences_until_});
}

bool SchedulerState::apply_changes() {
    changed.clear();
    if (now - counted_at_ >= timers.cycle.period) count_time_left();
    const bool is_due = next_change() <= now;
    if (!calendar.empty()) calendar.advance(changed);
    if (!is_due) return false;
    if (!changed.empty()) follow_reservations();
    for (; !node_events_.empty() && node_events_.back().time <= now; node_events_.pop_back()) {
        apply(node_events_.back());
    }
    while (!exemptions_.empty() && exemptions_.top() <= now) exemptions_.pop();
    for (; !unseen_.empty() && unseen_.top().first <= now; unseen_.pop()) {
        pool.release(no_index, {&unseen_.top().second, 1});
    }
    if (unseen_licences_until_ <= now) {
        unseen_licences_until_ = never;
        licences.release_unseen();
    }
    if (!suspended.empty()) repay_loans();
    return true;
}

}  // namespace fairway::simulator
