// SPDX-License-Identifier: GPL-2.0-or-later
// How jobs start and end.
#include <algorithm>
#include <utility>
#include <vector>

#include "core/billing.hpp"
#include "simulator/state/state.hpp"

namespace fairway::simulator {
namespace {

/// As much of `wanted` as there is in `room`.
Amount limited_to(const Amount& wanted, const Amount& room) {
    return {std::min(wanted.cpus, room.cpus), std::min(wanted.gpus, room.gpus),
            std::min(wanted.memory_mb, room.memory_mb)};
}

/// A job pays for the CPUs that it is given, which are more on nodes with threads, or whole ones.
void bill_as_given(const Cluster& cluster, const Request& request, std::span<const Share> shares,
                   Job& job) {
    std::uint32_t cpus = 0;
    for (const Share& share : shares) cpus += share.held.cpus;
    if (request.is_recorded || cpus <= job.cpus) return;
    std::vector<std::uint64_t> tres = request.tres;
    tres[tres_index::cpu] = job.cpus = cpus;
    job.billing = billing_rate(cluster, job.partition, job.qos, tres);
}

}  // namespace

Attempt SchedulerState::attempt_of(const QueuePlace& place, Tick length) {
    const LiveJob& live = jobs[place.slot];
    Attempt attempt{&shape_of(place), live.reservation, length};
    if (preemption.is_preemptor(live.job)) {
        work += running.size() / 2 + scenario_.nodes.size() / 2;
        attempt.yields =
            victims_.gather(live.job, place.priority, *attempt.shape, running, suspended, now);
    }
    return attempt;
}

bool SchedulerState::fits_somehow(const QueuePlace& place, std::span<const Tick> closing,
                                  Tick length) {
    work += closing.size() / 8;
    if (pool.free_cpus() > 0 &&
        picker.pick_now({&shape_of(place), jobs[place.slot].reservation, length}, closing)) {
        return true;
    }
    const Attempt attempt = attempt_of(place, length);
    return !attempt.yields.empty() && picker.pick_now(attempt, closing);
}

bool SchedulerState::start(const QueuePlace& place, std::span<const Tick> closing, Tick length) {
    if (is_plain(place)) {
        shares_.clear();
        pool.choose_now(shape_of(place), closing, now + length, shares_);
        start_on(place, shares_, closing, length);
        return true;
    }
    if (!picker.pick_now({&shape_of(place), jobs[place.slot].reservation, length}, closing)) {
        const std::span<const Index> victims =
            victims_.choose(attempt_of(place, length), closing, now);
        if (victims.empty() || !clear_away(place, victims)) return false;
        borrow(victims, picker.shares(), place.length);
    }
    start_on(place, picker.shares(), closing, length);
    return true;
}

void SchedulerState::cut_to_fit(LiveJob& live, std::span<const Tick> closing) {
    Tick until =
        calendar.next_start(live.reservation, live.nodes, requests_[live.request].licences);
    for (const Index node : live.nodes) until = std::min(until, closing[node]);
    constexpr Tick minute = 60;
    live.length = std::clamp((until - now) / minute * minute, live.least_length, live.length);
    live.limited.time_limit = live.job.time_limit =
        std::min(live.job.time_limit, Seconds{live.length});
}

void SchedulerState::start_on(const QueuePlace& place, std::span<const Share> shares,
                              std::span<const Tick> closing, Tick length) {
    const Index slot = take_from_queue(place);
    LiveJob& live = jobs[slot];
    live.nodes.clear();
    for (const Share& share : shares) live.nodes.push_back(share.node);
    if (length < live.length && length == live.least_length) cut_to_fit(live, closing);
    bill_as_given(scenario_.site.cluster, requests_[live.request], shares, live.job);
    live.start = now;
    live.preemptable = LiveJob::by_the_rules;
    run(slot, shares);
    started.push_back(slot);
}

void SchedulerState::plan_end(LiveJob& live) const {
    Tick last = live.start + live.length;
    Tick end = live.start + live.run_time;
    if (live.runs_until_ended) end = last = timers.end_after(last, live.job.partition);
    if (live.reservation != no_index && !calendar[live.reservation].reservation->flexible) {
        const Seconds overrun = scenario_.scheduler.reservation_overrun;
        const std::int64_t over = calendar.last_end(live.reservation) + overrun.count();
        // A job may stay for the last second of its reservation.
        if (over < last) {
            const Tick past = static_cast<Tick>(over) + (timers.are_known ? 1 : 0);
            last = std::min(last, timers.time_limits.next(std::max(past, 0)));
        }
    }
    live.ending = end > last ? Ending::timed_out : Ending::completed;
    live.end = std::max(std::min(end, last), now);
}

void SchedulerState::run(Index slot, std::span<const Share> shares) {
    LiveJob& live = jobs[slot];
    const Request& request = requests_[live.request];
    live.limit = std::max(live.start + live.length, now + 1);
    pool.occupy(slot, shares, request.shape.filter->gres, live.limit);
    if (!request.is_plain) licences.take(slot, request.licences, live.limit);
    live.counted_until = std::min(live.start, counted_at_) + live.length;
    limits.enter(live.limited, LimitStage::running, time_at(live.counted_until));
    if (live.limited.limits != nullptr && live.start > counted_at_) newly_counted_.push_back(slot);
    live.is_counted = true;
    // A snapshot has its usage as of the last priority cycle.
    live.charged = std::max(live.start, counted_at_);
    live.job.start = time_at(live.start);
    live.job.state = JobState::running;
    live.preempted_by = no_index;
    set_running(slot, true);

    plan_end(live);
    ends_.emplace(live.end, slot);

    if (!preemption.enabled()) return;
    if (live.preemptable == LiveJob::by_the_rules) {
        live.preemptable = live.start + preemption.exemption_of(live.job);
    }
    if (now < live.preemptable && live.preemptable < live.end &&
        preemption.mode_of(live.job) != PreemptMode::off) {
        exemptions_.push(live.preemptable);
    }
}

Index SchedulerState::resume(LiveJob job, std::span<const Share> shares) {
    const Index slot = new_slot(std::move(job));
    LiveJob& live = jobs[slot];
    const bool was_suspended = std::exchange(live.suspended, false);
    const std::size_t loans = loans_.size();
    shares_.clear();
    live.nodes.clear();
    for (const Share& share : shares) {
        shares_.push_back({share.node, limited_to(share.held, pool.free_on(share.node))});
        live.nodes.push_back(share.node);
        const std::uint32_t lent = share.held.cpus - shares_.back().held.cpus;
        if (was_suspended && lent > 0) loans_.push_back({slot, share.node, lent});
    }
    // Otherwise an administrator suspended it, which frees its CPUs.
    const bool was_preempted = loans_.size() > loans && preemption.enabled();
    if (was_suspended && !was_preempted) {
        loans_.resize(loans);
        for (Share& share : shares_) share.held.cpus = 0;
    }
    for (const Index named : requests_[live.request].reservations) {
        const Index reservation = calendar.current(named);
        if (calendar[reservation].meets(now, 1)) live.reservation = reservation;
    }
    run(slot, shares_);
    if (was_preempted) suspend(slot, 0);
    return slot;
}

void SchedulerState::hold(std::span<const Share> shares, Tick until) {
    for (Share share : shares) {
        share.held = limited_to(share.held, pool.free_on(share.node));
        pool.occupy(no_index, {&share, 1}, {}, until);
        unseen_.emplace(until, share.node);
    }
}

void SchedulerState::set_running(Index slot, bool runs) {
    if (runs) {
        jobs[slot].running_at = static_cast<Index>(running.size());
        running.push_back(slot);
        return;
    }
    jobs[running.back()].running_at = jobs[slot].running_at;
    running[jobs[slot].running_at] = running.back();
    running.pop_back();
}

void SchedulerState::drop_stale_ends() {
    while (!ends_.empty() && jobs[ends_.top().second].end != ends_.top().first) ends_.pop();
}

void SchedulerState::set_end(Index slot, Tick end) {
    jobs[slot].end = end;
    if (end != never) ends_.emplace(end, slot);
    drop_stale_ends();
}

void SchedulerState::move_limit(Index slot, Tick limit) {
    LiveJob& live = jobs[slot];
    live.limit = std::max(limit, now + 1);
    pool.move_limit(slot, live.nodes, live.limit);
    if (live.is_counted) licences.move_limit(slot, requests_[live.request].licences, live.limit);
}

void SchedulerState::let_go(Index slot) {
    LiveJob& live = jobs[slot];
    if (!std::exchange(live.is_counted, false)) return;
    if (const Request& request = requests_[live.request]; !request.is_plain) {
        licences.release(slot, request.licences);
    }
    limits.leave(live.limited, LimitStage::running, time_at(live.counted_until));
}

void SchedulerState::count_time_left() {
    counted_at_ = timers.cycle.last(now);
    for (const Index slot : newly_counted_) {
        LiveJob& live = jobs[slot];
        if (!live.is_counted) continue;
        limits.leave(live.limited, LimitStage::running, time_at(live.counted_until));
        live.counted_until = live.start + live.length;
        limits.enter(live.limited, LimitStage::running, time_at(live.counted_until));
    }
    newly_counted_.clear();
}

LiveJob& SchedulerState::end_next() {
    const Index slot = ends_.top().second;
    LiveJob& live = jobs[slot];
    set_end(slot, never);
    pool.release(slot, live.nodes);
    let_go(slot);
    set_running(slot, false);
    if (!suspended.empty()) repay_loans();
    free_slots_.push_back(slot);
    return live;
}

}  // namespace fairway::simulator
