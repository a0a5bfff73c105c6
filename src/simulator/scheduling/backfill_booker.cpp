// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/scheduling/backfill_booker.hpp"

#include <algorithm>
#include <utility>

namespace fairway::simulator {

BackfillBooker::BackfillBooker(const Scenario& scenario, SchedulerState& state)
    : settings_(scenario.scheduler),
      state_(state),
      plan_(scenario.nodes.size(), settings_, state.time_at(0)) {}

bool BackfillBooker::reserve(const QueuePlace& place) {
    state_.work += 4 + closing().size() / 4;
    if (state_.is_plain(place)) return reserve_plain(place);
    const Tick start = find_start(place, state_.now);
    if (start != never) book(place, start);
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
    plan_.reserve(pool.choose(open, shape.nodes, start), start, place.length);
    return true;
}

Tick BackfillBooker::next_try(const Shape& shape, Tick time, unsigned tries) const {
    Tick next = state_.pool.next_limit(time, shape);
    if (next != never) next = state_.pool.noticed(next, shape, plan_.closing());
    next = std::min({next, plan_.next_opening(time), state_.calendar.next_end(time)});
    // Thousands of jobs may end within the window. Far ahead, a sixteenth is close enough.
    constexpr unsigned exact_tries = 32;
    return tries < exact_tries ? next : std::max(next, time + (time - state_.now) / 16);
}

Tick BackfillBooker::find_start(const QueuePlace& place, Tick from) {
    NodePicker& picker = state_.picker;
    const Attempt attempt = state_.attempt_of(place, place.length);
    const Shape& shape = *attempt.shape;
    const std::vector<LicenceCount>& licences = state_.request_of(place).licences;
    bool is_noticed = false;
    for (unsigned tries = 0; from - state_.now <= ticks(settings_.bf_window); ++tries) {
        state_.work += closing().size() / 2;
        const Tick start =
            plan_.earliest(picker.ready_times(attempt, from), shape.nodes, place.length, from);
        if (start == never) break;
        // Other reservations and licences may be in the way at that time.
        const Tick licensed =
            state_.licences.earliest(licences, attempt.reservation, start, place.length);
        if (licensed > start || (start > from && !state_.calendar.empty())) {
            from = licensed;
            continue;
        }
        const std::span<const Index> open = plan_.open_at(start);
        if (start > state_.now && !is_noticed && !picker.pick(attempt, open, start, start - 1)) {
            // If it starts then, it waits for a running job, and not only for reservations.
            from = state_.pool.noticed(start, shape, plan_.closing());
            is_noticed = from > start && picker.pick(attempt, open, start, start);
            if (is_noticed) continue;
        }
        if (picker.pick(attempt, open, start, start)) return start;
        from = next_try(shape, start, tries);
    }
    return never;
}

void BackfillBooker::book(const QueuePlace& place, Tick start) {
    nodes_.clear();
    for (const Share& share : state_.picker.shares()) nodes_.push_back(share.node);
    plan_.reserve(nodes_, start, place.length);
    if (settings_.bf_licenses) {
        state_.licences.plan(state_.request_of(place).licences, start, start + place.length);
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
        latest = find_start(part, latest);
        if (latest == never) return;
    }
    for (const QueuePlace& part : parts) {
        if (const Tick start = find_start(part, latest); start != never) book(part, start);
    }
}

}  // namespace fairway::simulator
