// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/scheduling/queue_walk.hpp"

#include <algorithm>
#include <tuple>

namespace fairway::simulator {

bool QueueWalk::begin_reordering() {
    const std::vector<std::size_t>& waiting = state_.waiting_of_class;
    classes_.resize(waiting.size());
    for (const Index at : holding_) classes_[at].held.clear();
    holding_.clear();
    bool any = false;
    for (Index at = 0; at < waiting.size(); ++at) {
        classes_[at].left = waiting[at];
        any = any || (waiting[at] > 0 &&
                      std::ranges::any_of(state_.preemption.ahead_of(at),
                                          [&](Index other) { return waiting[other] > 0; }));
    }
    return any;
}

bool QueueWalk::goes_before(const QueuePlace& first, const QueuePlace& second) const {
    if (first.expedited != second.expedited) return first.expedited;
    const PreemptionRules& rules = state_.preemption;
    const Index own = rules.class_of(state_.jobs[first.slot].job);
    const Index other = rules.class_of(state_.jobs[second.slot].job);
    if (std::ranges::binary_search(rules.ahead_of(other), own)) return true;
    return !std::ranges::binary_search(rules.ahead_of(own), other) && first < second;
}

// The order is not a strict one, so the result depends on the routine. Slurm calls qsort, which in
// glibc merges two halves, of which the first is the smaller.
void QueueWalk::merge_sort(std::span<QueuePlace> places) {
    if (places.size() < 2) return;
    const std::size_t half = places.size() / 2;
    merge_sort(places.first(half));
    merge_sort(places.subspan(half));
    merged_.clear();
    for (std::size_t left = 0, right = half; left < half;) {
        const bool takes_left = right == places.size() || !goes_before(places[right], places[left]);
        merged_.push_back(places[takes_left ? left++ : right++]);
    }
    std::ranges::copy(merged_, places.begin());
}

std::span<const QueuePlace> QueueWalk::sorted_as_slurm_does() {
    sorted_.clear();
    for (const QueuePlace& place : state_.queue) {
        if (state_.considers(place)) sorted_.push_back(place);
    }
    // Jobs may wait for a budget for months, and their order does not matter until one may start.
    if (std::ranges::none_of(sorted_, [&](const QueuePlace& each) { return state_.allowed(each); }))
        return {};
    // A job's partitions are listed by their tiers.
    std::ranges::sort(sorted_, {}, [&](const QueuePlace& place) {
        return std::tuple{state_.listed_at(place), ~place.tier, place.request, place.slot};
    });
    merge_sort(sorted_);
    state_.work += 6 * sorted_.size();
    return sorted_;
}

void QueueWalk::hold(const QueuePlace& place) {
    const Index at = state_.preemption.class_of(state_.jobs[place.slot].job);
    if (classes_[at].held.empty()) holding_.push_back(at);
    classes_[at].held.push_back(place);
}

std::optional<QueuePlace> QueueWalk::release(bool is_at_end) {
    // A job that starts takes its other places out of the queue, so `left` can be too high.
    const auto is_left = [&](Index at) {
        return !classes_[at].held.empty() ||
               (!is_at_end && classes_[at].left > 0 && state_.waiting_of_class[at] > 0);
    };
    for (;;) {
        Index best = no_index;
        for (const Index at : holding_) {
            const QueuePlace& head = classes_[at].held.front();
            if ((head.expedited || std::ranges::none_of(state_.preemption.ahead_of(at), is_left)) &&
                (best == no_index || head < classes_[best].held.front())) {
                best = at;
            }
        }
        // Only a loop of preemptions, which slurmdbd refuses, leaves none free at the end.
        if (best == no_index && is_at_end && !holding_.empty()) best = holding_.front();
        if (best == no_index) return std::nullopt;

        Class& chosen = classes_[best];
        const QueuePlace place = chosen.held.front();
        chosen.held.pop_front();
        --chosen.left;
        if (chosen.held.empty()) std::erase(holding_, best);
        if (state_.jobs[place.slot].waits) return place;
    }
}

}  // namespace fairway::simulator
