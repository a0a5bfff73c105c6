// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/scheduling/main_scheduler.hpp"

#include <algorithm>
#include <utility>

namespace fairway::simulator {

MainScheduler::MainScheduler(const Scenario& scenario, SchedulerState& state)
    : scenario_(scenario),
      settings_(scenario.scheduler),
      state_(state),
      walk_(state),
      closing_(scenario.nodes.size(), never) {}

void MainScheduler::block(Index partition) {
    blocked_[partition] = true;
    to_close_.push_back(partition);
}

void MainScheduler::close_blocked_nodes() {
    for (const Index partition : to_close_) {
        for (const Index node : scenario_.partitions[partition].nodes) closing_[node] = 0;
        any_closed_ = true;
    }
    to_close_.clear();
}

bool MainScheduler::all_are_blocked() const {
    for (Index partition = 0; partition < blocked_.size(); ++partition) {
        if (!blocked_[partition] && state_.waiting_in[partition] > 0) return false;
    }
    return true;
}

bool MainScheduler::waits_only_for_jobs(const QueuePlace& place) {
    if (state_.calendar.empty() && !state_.has_outage()) return true;
    const Shape& shape = state_.shape_of(place);
    state_.work += closing_.size();
    const Index reservation = state_.jobs[place.slot].reservation;
    if (state_.picker.waits_only_for_jobs({&shape, reservation, place.length})) return true;
    // Slurm counts the nodes that are up before it looks at anything else.
    const auto is_up = [&](Index node) { return !state_.pool.is_out(node) && closing_[node] > 0; };
    const std::uint32_t least =
        shape.elastic != nullptr ? shape.elastic->totals().min_nodes : shape.nodes;
    if (std::ranges::count_if(scenario_.partitions[shape.partition].nodes, is_up) < least) {
        return true;
    }
    if (!place.reserved) ruled_out_[place.request] = place.length;
    return false;
}

void MainScheduler::hold_back_for(const QueuePlace& place) {
    if (!waits_only_for_jobs(place)) return;
    const Shape& shape = state_.shape_of(place);
    if (shape.filter->required.size() >= shape.nodes) {
        for (const Index node : shape.filter->required) closing_[node] = 0;
        any_closed_ = true;
    } else if (place.reserved) {
        blocked_reservations_.push_back(state_.jobs[place.slot].reservation);
    } else if (state_.holds_its_place(place)) {
        block(shape.partition);
    }
}

MainScheduler::Next MainScheduler::try_to_start(const QueuePlace& place) {
    if (!state_.has_licences(place, place.length)) {
        // Backfill alone plans for licences, so the rest of the queue is left to it.
        return settings_.bf_licenses ? Next::stop : Next::place;
    }
    if (!ruled_out_.empty() && !place.reserved) {
        const auto shortest = ruled_out_.find(place.request);
        if (shortest != ruled_out_.end() && shortest->second <= place.length) return Next::place;
    }
    close_blocked_nodes();
    if (!state_.fits(place, closing_, place.length) ||
        !state_.start(place, closing_, place.length)) {
        hold_back_for(place);
        return all_are_blocked() ? Next::stop : Next::place;
    }
    if (state_.is_full() || all_are_blocked()) return Next::stop;
    is_cut_short_ = ++started_ == settings_.sched_max_job_start;
    return is_cut_short_ ? Next::stop : state_.jobs[place.slot].waits ? Next::task : Next::place;
}

MainScheduler::Next MainScheduler::visit(const QueuePlace& place) {
    if (!state_.considers(place)) return Next::place;
    const Index partition = state_.shape_of(place).partition;
    if (state_.has_special_jobs && state_.jobs[place.slot].het != no_index) {
        // Only backfill starts a heterogeneous job.
        if (!blocked_[partition]) block(partition);
        return all_are_blocked() ? Next::stop : Next::place;
    }
    const bool counts_in_partition = settings_.partition_job_depth > 0;
    if (counts_in_partition && tested_in_[partition]++ >= settings_.partition_job_depth) {
        walk_.pass_over(Kin::partition);
        return Next::place;
    }
    const bool is_whole = depth_ == Depth::whole_queue;
    if (!is_whole && tested_++ > settings_.default_queue_depth) {
        is_cut_short_ = true;
        return Next::stop;
    }
    if (place.reserved) {
        const Index own = state_.jobs[place.slot].reservation;
        if (std::ranges::count(blocked_reservations_, own) > 0) return Next::place;
    } else if (blocked_[partition]) {
        if (is_whole) walk_.pass_over(Kin::partition);
        return Next::place;
    }
    if (!state_.allowed(place)) {
        if (is_whole && !counts_in_partition) walk_.pass_over(Kin::limited);
        return Next::place;
    }
    return try_to_start(place);
}

bool MainScheduler::pass(Depth depth) {
    if (state_.waiting() == 0 || state_.is_full()) return true;
    if (std::exchange(any_closed_, false)) std::fill(closing_.begin(), closing_.end(), never);
    to_close_.clear();
    blocked_.assign(scenario_.partitions.size(), false);
    tested_in_.assign(scenario_.partitions.size(), 0);
    blocked_reservations_.clear();
    ruled_out_.clear();
    depth_ = depth;
    tested_ = started_ = 0;
    is_cut_short_ = false;

    walk_.run([&](const QueuePlace& place) {
        Next next = Next::task;
        while (next == Next::task) next = visit(place);
        return next == Next::place;
    });
    return !is_cut_short_;
}

}  // namespace fairway::simulator
