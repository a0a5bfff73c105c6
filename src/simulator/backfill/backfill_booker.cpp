// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/backfill/backfill_booker.hpp"

#include <algorithm>
#include <vector>

namespace fairway::simulator {

BackfillBooker::BackfillBooker(const Scenario& scenario, SchedulerState& state)
    : state_(state),
      plan_(scenario.nodes.size(), scenario.scheduler, state.time_at(0)),
      search_(scenario, state, plan_) {}

void BackfillBooker::begin() {
    plan_.begin(state_.now);
    search_.begin();
}

bool BackfillBooker::reserve(const QueuePlace& place) {
    state_.work += 4 + closing().size() / 4;
    if (state_.is_plain_replay) return reserve_plain(place);
    const Tick start = search_.find(place, state_.now);
    if (start != never) search_.book(place, start);
    return start != never;
}

bool BackfillBooker::reserve_plain(const QueuePlace& place) {
    NodePool& pool = state_.pool;
    const Shape& shape = state_.shape_of(place);
    const std::span<const Tick> ready = pool.ready_times(shape);
    Tick start = plan_.earliest(ready, shape.nodes, place.length, state_.now);
    if (start == never) return false;
    std::span<const Index> open = plan_.open_at(start);
    // If it waits for a running job, and not only for other reservations.
    if (std::count_if(open.begin(), open.end(), [&](Index node) { return ready[node] < start; }) <
        shape.nodes) {
        if (const Tick later = pool.noticed(start, shape, plan_.closing()); later > start) {
            start = plan_.earliest(ready, shape.nodes, place.length, later);
            if (start == never) return false;
            open = plan_.open_at(start);
        }
    }
    plan_.reserve(pool.choose(open, shape, start), start, place.length);
    return true;
}

void BackfillBooker::reserve_for_preemptor(const QueuePlace& place) {
    // Slurm keeps what it would take if all its possible victims went, which need not be theirs.
    if (state_.picker.pick_now(state_.attempt_of(place, place.length), closing())) {
        search_.book(place, state_.now);
    }
}

bool BackfillBooker::start_together(std::span<const QueuePlace> parts) {
    std::vector<Tick> open(closing().begin(), closing().end());
    std::vector<std::vector<Share>> shares;
    for (const QueuePlace& part : parts) {
        const Attempt attempt{&state_.shape_of(part), state_.jobs[part.slot].reservation,
                              part.length};
        if (!state_.picker.pick_now(attempt, open)) return false;
        shares.emplace_back(state_.picker.shares().begin(), state_.picker.shares().end());
        for (const Share& share : shares.back()) open[share.node] = 0;
    }
    for (std::size_t at = 0; at < parts.size(); ++at) {
        state_.start_on(parts[at], shares[at], closing(), parts[at].length);
    }
    return true;
}

void BackfillBooker::start_or_reserve_together(std::span<const QueuePlace> parts) {
    if (start_together(parts)) return;
    Tick latest = state_.now;
    for (const QueuePlace& part : parts) {
        latest = search_.find(part, latest);
        if (latest == never) return;
    }
    for (const QueuePlace& part : parts) {
        if (const Tick start = search_.find(part, latest); start != never)
            search_.book(part, start);
    }
}

}  // namespace fairway::simulator
