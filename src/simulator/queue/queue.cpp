// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/queue/queue.hpp"

#include <algorithm>
#include <utility>

namespace fairway::simulator {

void Queue::insert(const QueuePlace& place) {
    places_.insert(std::upper_bound(places_.begin(), places_.end(), place), place);
}

void Queue::take(QueuePlace& place) {
    place.slot = no_index;
    to_sweep_ = std::max(to_sweep_, static_cast<std::size_t>(&place - places_.data()) + 1);
}

std::size_t Queue::sweep() {
    const std::size_t before = places_.size();
    const auto last = places_.begin() + static_cast<std::ptrdiff_t>(std::exchange(to_sweep_, 0));
    const auto has_started = [](const QueuePlace& place) { return place.slot == no_index; };
    places_.erase(std::remove_if(places_.begin(), last, has_started), last);
    return before - places_.size();
}

void Queue::sort() {
    if (!std::is_sorted(places_.begin(), places_.end())) {
        std::stable_sort(places_.begin(), places_.end());
    }
}

}  // namespace fairway::simulator
