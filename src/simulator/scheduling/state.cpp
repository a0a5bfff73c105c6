// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/scheduling/state.hpp"

#include <algorithm>

namespace fairway::simulator {

SchedulerState::SchedulerState(const Scenario& scenario, const Workload& workload, Time origin)
    : pool(scenario),
      limits(scenario.site.cluster, scenario.site.association_use, scenario.site.qos_use,
             scenario.scheduler.enforcement, origin),
      waiting_in(scenario.partitions.size()),
      scenario_(scenario),
      origin_(origin) {
    shapes_.reserve(workload.requests.size());
    for (const Request& request : workload.requests) shapes_.push_back(request.shape);
}

void SchedulerState::enqueue(LiveJob job, std::uint32_t priority) {
    if (free_slots_.empty()) {
        free_slots_.push_back(static_cast<Index>(jobs.size()));
        jobs.emplace_back();
    }
    const QueuePlace place{.tier = scenario_.site.cluster.partitions[job.job.partition].tier,
                           .priority = priority,
                           .row = job.row,
                           .slot = free_slots_.back(),
                           .request = job.request,
                           .length = job.length};
    free_slots_.pop_back();
    queue.insert(place);
    ++waiting_in[job.job.partition];
    has_limits_ = has_limits_ || job.limited.limits != nullptr;
    limits.enter(job.limited, LimitStage::submitted);
    jobs[place.slot] = std::move(job);
}

void SchedulerState::offer_accrual(LiveJob& live) {
    if (live.job.accrue != no_time ||
        !limits.allows(live.limited, LimitStage::accruing, time_at(now)))
        return;
    live.job.accrue = std::max(time_at(now), live.job.eligible);
    live.accrues = true;
    limits.enter(live.limited, LimitStage::accruing);
}

bool SchedulerState::holds_its_place(const QueuePlace& place) const {
    const SchedulerSettings& settings = scenario_.scheduler;
    const JobLimits* const own = has_limits_ ? jobs[place.slot].limited.limits : nullptr;
    const bool has_threshold = own != nullptr && own->min_priority > 0;
    return place.priority >= (has_threshold ? own->min_priority : settings.bf_min_prio_reserve) &&
           (settings.bf_min_age_reserve == Seconds{0} ||
            time_at(now) - jobs[place.slot].job.eligible >= settings.bf_min_age_reserve);
}

void SchedulerState::start(QueuePlace& place, std::span<const Tick> closing) {
    LiveJob& live = jobs[place.slot];
    pool.occupy(place.slot, shape_of(place), closing, now + place.length, live.nodes);
    if (live.accrues) limits.leave(live.limited, LimitStage::accruing);
    limits.enter(live.limited, LimitStage::running, time_at(now + live.length));
    live.start = live.charged = now;
    live.job.start = time_at(now);
    live.job.state = JobState::running;
    live.running_at = static_cast<Index>(running.size());
    running.push_back(place.slot);
    ends_.emplace(now + live.run_time, place.slot);
    --waiting_in[live.job.partition];
    queue.take(place);
}

LiveJob& SchedulerState::end_next() {
    const Index slot = ends_.top().second;
    ends_.pop();
    LiveJob& live = jobs[slot];
    pool.release(slot, live.nodes);
    limits.leave(live.limited, LimitStage::running, time_at(live.start + live.length));
    limits.leave(live.limited, LimitStage::submitted);
    jobs[running.back()].running_at = live.running_at;
    running[live.running_at] = running.back();
    running.pop_back();
    free_slots_.push_back(slot);
    return live;
}

}  // namespace fairway::simulator
