// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/queue/queue.hpp"

#include <algorithm>
#include <utility>

namespace fairway::simulator {

Queue::Walk Queue::begin() {
    if (sorted_ + 1 == places_.size()) {
        const auto last = std::prev(places_.end());
        std::rotate(std::upper_bound(places_.begin(), last, *last), last, places_.end());
    } else if (sorted_ < places_.size()) {
        const auto fresh = places_.begin() + static_cast<std::ptrdiff_t>(sorted_);
        std::stable_sort(fresh, places_.end());
        std::inplace_merge(places_.begin(), fresh, places_.end());
    }
    sorted_ = places_.size();
    return Walk{*this};
}

void Queue::insert(const QueuePlace& place) {
    places_.push_back(place);
    if (place.slot >= gone_.size()) gone_.resize(place.slot + 1);
}

void Queue::remove(Index slot) {
    if (std::exchange(gone_[slot], 1) == 0) ++removed_;
}

std::size_t Queue::sweep() {
    const std::size_t removed = removed_;
    const auto fresh = places_.begin() + static_cast<std::ptrdiff_t>(sorted_);
    auto kept = places_.begin();
    auto at = kept;
    for (; removed_ > 0; ++at) {
        if (std::exchange(gone_[at->slot], 0) == 0) {
            *kept++ = *at;
        } else {
            --removed_;
            if (at < fresh) --sorted_;
        }
    }
    places_.erase(kept, at);
    return removed;
}

void Queue::sort() {
    if (!std::is_sorted(places_.begin(), places_.end())) {
        std::stable_sort(places_.begin(), places_.end());
    }
    sorted_ = places_.size();
}

}  // namespace fairway::simulator
