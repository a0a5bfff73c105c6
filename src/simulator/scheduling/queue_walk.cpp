// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/scheduling/queue_walk.hpp"

#include <algorithm>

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
