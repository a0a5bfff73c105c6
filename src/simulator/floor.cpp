// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/floor.hpp"

#include <algorithm>

namespace fairway::simulator {

Floor::Floor(const Scenario& scenario, const Workload& workload, Time origin)
    : pool(scenario),
      limits(scenario),
      waiting_in(scenario.partitions.size()),
      scenario_(scenario),
      origin_(origin) {
    shapes_.reserve(workload.requests.size());
    for (const Request& request : workload.requests) shapes_.push_back(request.shape);
}

void Floor::enqueue(LiveJob job, std::uint32_t priority) {
    if (free_slots_.empty()) {
        free_slots_.push_back(static_cast<Index>(jobs.size()));
        jobs.emplace_back();
    }
    const Waiting place{.tier = scenario_.cluster.partitions[job.job.partition].tier,
                        .priority = priority,
                        .row = job.row,
                        .slot = free_slots_.back(),
                        .request = job.request,
                        .length = job.claim.length};
    free_slots_.pop_back();
    queue.insert(std::upper_bound(queue.begin(), queue.end(), place), place);
    ++waiting_in[job.job.partition];
    has_limits_ = has_limits_ || job.claim.rules != no_index;
    jobs[place.slot] = std::move(job);
}

bool Floor::holds_its_place(const Waiting& place) const {
    const SchedulerSettings& settings = scenario_.scheduler;
    return place.priority >= settings.bf_min_prio_reserve &&
           (settings.bf_min_age_reserve == Seconds{0} ||
            time_at(now) - jobs[place.slot].job.eligible >= settings.bf_min_age_reserve);
}

void Floor::start(Waiting& place, std::span<const Tick> closing) {
    LiveJob& live = jobs[place.slot];
    pool.occupy(place.slot, shape_of(place), closing, now + place.length, live.nodes);
    limits.start(live.claim, now);
    live.start = live.charged = now;
    live.job.start = time_at(now);
    live.job.state = JobState::running;
    live.running_at = static_cast<Index>(running.size());
    running.push_back(place.slot);
    ends_.emplace(now + live.run_time, place.slot);
    --waiting_in[live.job.partition];
    place.slot = no_index;
    to_sweep_ = std::max(to_sweep_, static_cast<std::size_t>(&place - queue.data()) + 1);
}

std::size_t Floor::sweep() {
    const std::size_t before = queue.size();
    const auto last = queue.begin() + static_cast<std::ptrdiff_t>(std::exchange(to_sweep_, 0));
    const auto has_started = [](const Waiting& place) { return place.slot == no_index; };
    queue.erase(std::remove_if(queue.begin(), last, has_started), last);
    return before - queue.size();
}

LiveJob& Floor::end_next() {
    const Index slot = ends_.top().second;
    ends_.pop();
    LiveJob& live = jobs[slot];
    pool.release(slot, live.nodes);
    limits.end(live.claim, live.start);
    jobs[running.back()].running_at = live.running_at;
    running[live.running_at] = running.back();
    running.pop_back();
    free_slots_.push_back(slot);
    return live;
}

}  // namespace fairway::simulator
