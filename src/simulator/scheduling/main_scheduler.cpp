// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/scheduling/main_scheduler.hpp"

#include <algorithm>

namespace fairway::simulator {

MainScheduler::MainScheduler(const Scenario& scenario, SchedulerState& state)
    : scenario_(scenario), state_(state), closing_(scenario.nodes.size(), never) {}

void MainScheduler::close_blocked_nodes() {
    for (const Index partition : to_close_) {
        for (const Index node : scenario_.partitions[partition].nodes) closing_[node] = 0;
        any_closed_ = true;
    }
    to_close_.clear();
}

bool MainScheduler::pass(Depth depth) {
    const SchedulerSettings& settings = scenario_.scheduler;
    if (std::exchange(any_closed_, false)) std::fill(closing_.begin(), closing_.end(), never);
    to_close_.clear();
    blocked_.assign(scenario_.partitions.size(), false);
    tested_.assign(scenario_.partitions.size(), 0);

    std::size_t hopeful = state_.queue.size();
    std::uint32_t tested = 0;
    for (QueuePlace& place : state_.queue) {
        if (hopeful == 0 || state_.pool.free_cpus() == 0) break;
        const Index partition = state_.shape_of(place).partition;
        if (settings.partition_job_depth > 0 &&
            tested_[partition]++ >= settings.partition_job_depth) {
            continue;
        }
        if (depth == Depth::default_queue_depth && tested++ > settings.default_queue_depth) {
            return false;
        }
        if (blocked_[partition] || !state_.allowed(place)) continue;

        close_blocked_nodes();
        if (state_.fits(place, closing_)) {
            state_.start(place, closing_);
            --hopeful;
        } else if (state_.holds_its_place(place)) {
            blocked_[partition] = true;
            to_close_.push_back(partition);
            hopeful -= state_.waiting_in[partition];
        }
    }
    return true;
}

}  // namespace fairway::simulator
