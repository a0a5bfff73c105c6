// SPDX-License-Identifier: GPL-2.0-or-later
// The waiting jobs. state_runs.cpp has those that run, and state_evictions.cpp what stops them.
#include "simulator/state/state.hpp"

#include <algorithm>
#include <utility>

#include "rules/nodes/reservations.hpp"

namespace fairway::simulator {
namespace {

/// On a small cluster the choice of one node matters most, and Slurm's own search costs least.
constexpr std::size_t most_nodes_searched_exactly = 32;

}  // namespace

SchedulerState::SchedulerState(const Scenario& scenario, const RequestBook& requests, Time origin)
    : timers(scenario, origin),
      pool(scenario),
      limits(scenario.site.cluster, scenario.site.association_use, scenario.site.qos_use,
             scenario.scheduler.enforcement, origin),
      calendar(scenario, origin, now),
      licences(scenario.site, calendar),
      picker(scenario, pool, calendar, jobs),
      preemption(scenario),
      waiting_in(scenario.partitions.size()),
      waiting_of_class(preemption.classes()),
      scenario_(scenario),
      requests_(requests),
      origin_(origin),
      victims_(scenario, preemption, picker, jobs),
      is_plain_site_(calendar.empty() && !preemption.enabled()),
      has_thresholds_(scenario.scheduler.bf_min_prio_reserve > 0 ||
                      scenario.scheduler.bf_min_age_reserve > Seconds{0}),
      counted_at_(timers.cycle.last(0)) {
    is_plain_replay = is_plain_site_ && !scenario.site.has_jobs &&
                      scenario.nodes.size() > most_nodes_searched_exactly;
    if (is_plain_replay) pool.keep_limits();
    list_outages();
}

Index SchedulerState::new_slot(LiveJob job) {
    has_limits_ = has_limits_ || job.limited.limits != nullptr;
    has_licences_ = has_licences_ || !requests_[job.request].licences.empty();
    if (free_slots_.empty()) {
        jobs.push_back(std::move(job));
        return static_cast<Index>(jobs.size() - 1);
    }
    const Index slot = free_slots_.back();
    free_slots_.pop_back();
    jobs[slot] = std::move(job);
    return slot;
}

QueuePlace SchedulerState::place_of(Index slot) const {
    const LiveJob& live = jobs[slot];
    return {.tier = scenario_.site.cluster.partitions[live.job.partition].tier,
            .priority = live.priority,
            .row = live.row,
            .slot = slot,
            .request = live.request,
            .length = live.length,
            .submitted = live.submitted,
            .expedited = live.expedited,
            .reserved = live.reservation != no_index};
}

void SchedulerState::add_place(LiveJob job, Index& leader) {
    const Index slot = new_slot(std::move(job));
    LiveJob& live = jobs[slot];
    live.waits = true;
    live.leads = leader == no_index;
    if (live.leads) {
        leader = live.sibling = slot;
    } else {
        live.sibling = std::exchange(jobs[leader].sibling, slot);
        live.job.accrue = jobs[leader].job.accrue;
        live.accrues = false;
    }
    ++waiting_in[live.job.partition];
    if (preemption.enabled()) ++waiting_of_class[preemption.class_of(live.job)];
    has_special_jobs = has_special_jobs || live.least_length > 0 || live.job.tasks > 1 ||
                       live.het != no_index || scenario_.site.cluster.qos[live.job.qos].no_reserve;
    is_plain_replay = is_plain_replay && requests_[live.request].is_plain && live.het == no_index;
    queue.insert(place_of(slot));
}

bool SchedulerState::may_use(const LiveJob& live, Index reservation) const {
    const AssociationName& name = scenario_.site.cluster.names[live.job.association];
    const JobRecord record{.job = live.job, .user = name.user, .account = name.account};
    // Slurm let in a job that names it, so a doubt counts only against one that does not.
    const bool names_it = !requests_[live.request].reservations.empty();
    return fairway::may_use(scenario_.site, record, *calendar[reservation].reservation)
        .value_or(names_it);
}

void SchedulerState::add_places(LiveJob job, Index& leader) {
    job.reservation = no_index;
    job.is_drawn_in = job.is_shut_out = false;
    if (calendar.empty()) return add_place(std::move(job), leader);
    const Request& request = requests_[job.request];
    bool has_place = false;
    for (const Index named : request.reservations) {
        const Index reservation = calendar.current(named);
        if (request.is_recorded && calendar[reservation].end == never) continue;
        LiveJob inside = job;
        inside.reservation = reservation;
        inside.is_shut_out = !request.is_recorded && !may_use(job, reservation);
        add_place(std::move(inside), leader);
        has_place = true;
    }
    if (has_place) return;
    add_place(job, leader);
    for (Index at = 0; at < calendar.size() && job.het == no_index; ++at) {
        if (!calendar[at].reservation->magnetic || calendar[at].end == never || !may_use(job, at)) {
            continue;
        }
        job.reservation = at;
        job.is_drawn_in = true;
        add_place(job, leader);
    }
}

Index SchedulerState::enqueue(LiveJob job, std::uint32_t priority) {
    Applicant only{std::move(job), priority};
    return enqueue({&only, 1});
}

Index SchedulerState::enqueue(std::span<Applicant> places) {
    free_slots_.insert(free_slots_.end(), retired_slots_.begin(), retired_slots_.end());
    retired_slots_.clear();
    Index leader = no_index;
    for (Applicant& each : places) {
        each.live.priority = each.priority;
        add_places(std::move(each.live), leader);
    }
    ++waiting_;
    if (jobs[leader].het != no_index) components_[jobs[leader].het].push_back(leader);
    return leader;
}

void SchedulerState::add_tasks(Index slot, std::uint32_t tasks) {
    has_special_jobs = true;
    for (Index at = jobs[slot].sibling;; at = jobs[at].sibling) {
        jobs[at].job.tasks += tasks;
        if (at == slot) return;
    }
}

void SchedulerState::leave_queue(Index slot, Index kept) {
    for (Index at = jobs[slot].sibling;; at = jobs[at].sibling) {
        LiveJob& live = jobs[at];
        live.waits = false;
        if (std::exchange(live.accrues, false)) limits.leave(live.limited, LimitStage::accruing);
        if (live.leads && live.het != no_index) std::erase(components_[live.het], at);
        --waiting_in[live.job.partition];
        if (preemption.enabled()) --waiting_of_class[preemption.class_of(live.job)];
        queue.remove(at);
        if (at != kept) retired_slots_.push_back(at);
        if (at == slot) break;
    }
    --waiting_;
}

void SchedulerState::withdraw(Index slot) {
    leave_queue(slot, no_index);
    queue.sweep();
}

Index SchedulerState::take_from_queue(const QueuePlace& place) {
    Index slot = place.slot;
    const std::uint32_t moved = std::get<0>(listed_at(place));
    if (has_special_jobs && pending_tasks(place) > 1) moved_at_[place.row] = ++moves_;
    if (jobs[slot].job.tasks > 1) {
        for (Index at = jobs[slot].sibling;; at = jobs[at].sibling) {
            --jobs[at].job.tasks;
            if (at == slot) break;
        }
        slot = new_slot(jobs[slot]);
        jobs[slot].job.tasks = 1;
        jobs[place.slot].preempts_again = 0;
        jobs[slot].accrues = jobs[slot].waits = false;
    } else {
        leave_queue(slot, slot);
    }
    jobs[slot].leads = true;
    jobs[slot].moved = moved;
    jobs[slot].sibling = no_index;
    jobs[slot].priority = place.priority;
    return slot;
}

std::span<const Index> SchedulerState::components_of(const LiveJob& live) const {
    const auto found = components_.find(live.het);
    if (found == components_.end() || found->second.size() < live.het_size) return {};
    return found->second;
}

void SchedulerState::offer_accrual(LiveJob& live) {
    LiveJob* leader = &live;
    while (leader->waits && !leader->leads) leader = &jobs[leader->sibling];
    if (leader->job.accrue != no_time ||
        !limits.allows(leader->limited, LimitStage::accruing, time_at(now)))
        return;
    leader->job.accrue = std::max(time_at(now), leader->job.eligible);
    leader->accrues = true;
    limits.enter(leader->limited, LimitStage::accruing);
    if (!leader->waits) return;
    for (Index at = leader->sibling; !jobs[at].leads; at = jobs[at].sibling) {
        jobs[at].job.accrue = leader->job.accrue;
    }
}

bool SchedulerState::is_admitted(const LiveJob& live) const {
    if (live.reservation == no_index) return true;
    return !live.is_shut_out && calendar.is_open(live.reservation) &&
           (!live.is_drawn_in || calendar[live.reservation].meets(now, 1));
}

bool SchedulerState::passes_thresholds(const QueuePlace& place) const {
    const SchedulerSettings& settings = scenario_.scheduler;
    const JobLimits* const own = has_limits_ ? jobs[place.slot].limited.limits : nullptr;
    const bool has_threshold = own != nullptr && own->min_priority > 0;
    return place.priority >= (has_threshold ? own->min_priority : settings.bf_min_prio_reserve) &&
           (settings.bf_min_age_reserve == Seconds{0} ||
            time_at(now) - jobs[place.slot].job.eligible >= settings.bf_min_age_reserve);
}

}  // namespace fairway::simulator
