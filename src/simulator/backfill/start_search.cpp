// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/backfill/start_search.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace fairway::simulator {

void StartSearch::begin() {
    edges_.clear();
    booked_nodes_.clear();
}

void StartSearch::book(const QueuePlace& place, Tick start) {
    const std::size_t first = booked_nodes_.size();
    for (const Share& share : state_.picker.shares()) booked_nodes_.push_back(share.node);
    const std::span<const Index> nodes = std::span{booked_nodes_}.subspan(first);
    plan_.reserve(nodes, start, place.length);
    const auto [from, until] = plan_.slots_of(start, place.length);
    edges_.insert({from, {first, nodes.size(), false}});
    edges_.insert({until, {first, nodes.size(), true}});
    if (scenario_.scheduler.bf_licenses) {
        state_.licences.plan(state_.request_of(place).licences, from, until);
    }
}

Tick StartSearch::next_release(const Attempt& attempt, Tick from) const {
    const std::vector<Index>& partition = scenario_.partitions[attempt.shape->partition].nodes;
    Tick last_change = from + attempt.length;
    unsigned changes_past_end = 0;
    for (auto at = edges_.upper_bound(from); at != edges_.end(); ++at) {
        const auto& [time, edge] = *at;
        if (time >= plan_.window_end() || (changes_past_end == 2 && time > last_change)) break;
        ++state_.work;
        const Tick other_side = edge.frees ? time : time - 1;
        for (const Index node : std::span{booked_nodes_}.subspan(edge.first, edge.count)) {
            if (!plan_.is_clear(node, other_side, other_side + 1)) continue;
            if (edge.frees && std::ranges::binary_search(partition, node)) return time;
            if (time > last_change) {
                last_change = time;
                ++changes_past_end;
            }
        }
    }
    return never;
}

std::span<const Index> StartSearch::jobs_by_limit() {
    if (std::exchange(sorted_at_, state_.pool.changes()) != state_.pool.changes()) {
        by_limit_ = state_.running;
        by_limit_.insert(by_limit_.end(), state_.suspended.begin(), state_.suspended.end());
        // Those that end together stay in the order of the controller's list.
        std::vector<std::tuple<Tick, std::uint32_t, Index, Index, Tick, Index>> keys;
        keys.reserve(by_limit_.size());
        for (const Index slot : by_limit_) {
            const LiveJob& live = state_.jobs[slot];
            keys.emplace_back(live.limit, live.moved, live.listed, live.row, live.start, slot);
        }
        std::ranges::sort(keys);
        for (std::size_t at = 0; at < keys.size(); ++at) by_limit_[at] = std::get<5>(keys[at]);
        state_.work += 3 * by_limit_.size();
    }
    return by_limit_;
}

Tick StartSearch::start_after(std::span<const Index> ended, Tick last) const {
    if (scenario_.site.slurm_version < "25.11") return last;
    const auto is_picked = [&](Index node) {
        return std::ranges::count(state_.picker.shares(), node, &Share::node) > 0;
    };
    for (; !ended.empty(); ended = ended.first(ended.size() - 1)) {
        const LiveJob& live = state_.jobs[ended.back()];
        if (std::ranges::any_of(live.nodes, is_picked))
            return state_.timers.expected_end(live.limit, live.job.partition, state_.now);
    }
    return last;
}

Tick StartSearch::will_run(Attempt attempt, Tick from, Tick not_before, Tick later) {
    // From 24.11 it is told the span of the try, and looks at no other time.
    const bool knows_span = scenario_.site.slurm_version >= "24.11";
    const bool skips_present = knows_span && from > state_.now;
    const std::span<const Yield> yields = attempt.yields;
    const auto fits = [&](std::span<const Yield> gone, Tick ended_by) {
        state_.work += open_.size();
        attempt.yields = gone;
        return state_.picker.pick(attempt, open_, from, ended_by);
    };
    if (not_before == 0 && !skips_present && (fits({}, 0) || (!yields.empty() && fits(yields, 0))))
        return state_.now;

    // Most slots of a deep queue hold no nodes, and are never read.
    std::span<const Index> jobs = jobs_by_limit();
    gone_.resize(state_.jobs.size());
    for (const Index slot : jobs) gone_[slot] = slot < yields.size() ? yields[slot] : Yield{};
    if (knows_span) {
        const auto limit_of = [&](Index slot) { return state_.jobs[slot].limit; };
        jobs = {jobs.begin(), std::ranges::upper_bound(jobs, later, {}, limit_of)};
        const Tick first_kept = scenario_.site.slurm_version >= "25.05" ? from + 1 : from;
        for (; !jobs.empty() && limit_of(jobs.front()) < first_kept; jobs = jobs.subspan(1))
            gone_[jobs.front()] = Yield::everything;
        if (skips_present && fits(gone_, 0)) return from;
    }
    // It takes jobs off in batches, by windows of time that grow from the first one's limit.
    constexpr Tick first_window = 30;
    const Tick step = ticks(scenario_.scheduler.bf_window_linear);
    std::int64_t base = 0;
    std::int64_t window = first_window;
    Tick last = never;
    for (std::size_t at = 0; at < jobs.size(); ++at) {
        ++state_.work;
        const LiveJob& live = state_.jobs[jobs[at]];
        if (gone_[jobs[at]] == Yield::everything ||
            std::ranges::none_of(live.nodes, [&](Index node) { return is_open_[node]; })) {
            continue;
        }
        if (base == 0) base = state_.rounded_up_by_clock(live.limit + 1, first_window);
        gone_[jobs[at]] = Yield::everything;
        last = state_.timers.expected_end(live.limit, live.job.partition, state_.now);
        if (at + 1 == jobs.size()) break;
        const Tick next = state_.jobs[jobs[at + 1]].limit;
        if (next <= base + window) continue;
        if (last >= not_before && fits(gone_, 0)) return start_after(jobs.first(at + 1), last);
        window += step > 0 ? (next - base - window + step - 1) / step * step : window;
        while (next > base + window) window *= 2;
    }
    if (last != never && fits(gone_, 0)) return start_after(jobs, last);
    // What is left is load whose jobs are hidden.
    const Tick unseen = std::max(not_before, last == never ? state_.now : last);
    return fits(gone_, unseen) ? unseen : never;
}

bool StartSearch::lacks_only_gres(const Shape& shape, Index node) const {
    return shape.filter->suitable[node] && !state_.pool.is_out(node) &&
           scenario_.nodes[node].size.holds(
               {.cpus = shape.each.cpus, .memory_mb = shape.each.memory_mb});
}

StartSearch::Try StartSearch::try_from(const Attempt& attempt, Tick from) {
    const Shape& shape = *attempt.shape;
    const Calendar& calendar = state_.calendar;
    state_.work += ready_.size() / 4;
    reserved_.assign(ready_.size(), 0);
    calendar.delay(reserved_, attempt.reservation, shape.whole_nodes, from, attempt.length);
    open_.clear();
    open_ready_.clear();
    is_open_.assign(ready_.size(), false);
    std::size_t unreserved = 0;
    bool meets_reservation = false;
    for (const Index node : scenario_.partitions[shape.partition].nodes) {
        meets_reservation = meets_reservation ||
                            (reserved_[node] != 0 && reserved_[node] != never) ||
                            !calendar.cores_on(node).empty();
        if (reserved_[node] != 0) continue;
        const bool is_clear = plan_.is_clear(node, from, from + attempt.length + 1);
        if (ready_[node] == never) {
            is_open_[node] = is_clear && lacks_only_gres(shape, node);
            continue;
        }
        ++unreserved;
        if (!is_clear) continue;
        is_open_[node] = true;
        open_.push_back(node);
        open_ready_.push_back(ready_[node]);
    }
    const Tick reservation_end = meets_reservation ? calendar.next_end(from) : never;
    if (unreserved < shape.nodes) return {.later = reservation_end};

    Try result{.later = next_release(attempt, from)};
    if (reservation_end < plan_.window_end()) {
        const Tick resolution = ticks(scenario_.scheduler.bf_resolution);
        result.later =
            std::min(result.later, state_.rounded_up_by_clock(reservation_end, resolution) + 1);
    }
    if (open_.size() < shape.nodes) return result;
    const auto needed = open_ready_.begin() + shape.nodes - 1;
    std::ranges::nth_element(open_ready_, needed);
    if (*needed <= result.later)
        result.start = std::max(from, will_run(attempt, from, *needed, result.later));
    return result;
}

Tick StartSearch::find(const QueuePlace& place, Tick from) {
    const Attempt attempt = state_.attempt_of(place, place.length);
    const std::vector<LicenceCount>& licences = state_.request_of(place).licences;
    const auto licensed_from = [&](Tick time) {
        return scenario_.scheduler.bf_licenses
                   ? state_.licences.earliest(licences, attempt.reservation, time, place.length)
                   : time;
    };
    if (attempt.yields.empty()) {
        const std::span<const Tick> ready = state_.pool.ready_times(*attempt.shape);
        ready_.assign(ready.begin(), ready.end());
    } else {
        state_.pool.ready_times(*attempt.shape, attempt.yields, ready_);
    }
    // No try can succeed before this, even with the ends of the job rounded down.
    const Tick resolution = ticks(scenario_.scheduler.bf_resolution);
    const Tick soonest =
        plan_.earliest(ready_, attempt.shape->nodes, std::max(place.length - resolution, 0), from);
    const Tick horizon = state_.now + ticks(scenario_.scheduler.bf_window);

    for (unsigned tries = 0; soonest != never && from <= horizon; ++tries) {
        for (Tick next = from; next < soonest; next = next_release(attempt, from)) from = next;
        from = licensed_from(from);
        if (from > horizon) break;
        const Try found = try_from(attempt, from);
        // A large cluster has hundreds of times to try. Far ahead, a sixteenth is close enough.
        constexpr unsigned exact_tries = 64;
        const Tick least = tries < exact_tries ? from : from + (from - state_.now) / 16;
        if (found.start == never || found.start > found.later) {
            from = std::max(found.later, least);
            continue;
        }
        if (found.start > horizon) break;
        const auto slots = plan_.slots_of(found.start, place.length);
        const auto is_clear = [&](const Share& share) {
            return plan_.is_clear(share.node, slots.first, slots.second);
        };
        if (std::ranges::all_of(state_.picker.shares(), is_clear) &&
            licensed_from(found.start) == found.start) {
            return found.start;
        }
        from = std::max({found.start, from + 1, least});
    }
    return never;
}

}  // namespace fairway::simulator
