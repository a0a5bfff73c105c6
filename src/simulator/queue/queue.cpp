// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/queue/queue.hpp"

#include <algorithm>
#include <utility>

#include "simulator/queue/lane_merge.hpp"

namespace fairway::simulator {

std::span<QueuePlace> Queue::list() {
    if (sorted_ + 1 == list_.size()) {
        const auto last = std::prev(list_.end());
        const QueuePlace fresh = *last;
        const auto seat = std::upper_bound(list_.begin(), last, fresh);
        std::copy_backward(seat, last, list_.end());
        *seat = fresh;
    } else if (sorted_ < list_.size()) {
        const auto fresh = list_.begin() + static_cast<std::ptrdiff_t>(sorted_);
        std::stable_sort(fresh, list_.end());
        std::inplace_merge(list_.begin(), fresh, list_.end());
    }
    sorted_ = list_.size();
    return list_;
}

Queue::Walk Queue::begin() {
    static_cast<void>(list());
    list_read_ = lanes_read_ = 0;
    if (in_lanes_ > 0) lanes_->begin_walk();
    return Walk{*this};
}

std::span<QueuePlace> Queue::next_stretch() {
    const std::span<QueuePlace> listed = std::span{list_}.subspan(list_read_);
    const auto merged = in_lanes_ > 0 ? lanes_->after(lanes_read_) : std::span<QueuePlace>{};
    const auto until = [](std::span<QueuePlace> own, std::span<QueuePlace> other,
                          std::size_t& read) {
        if (!other.empty()) own = {own.begin(), std::lower_bound(own.begin(), own.end(), other[0])};
        read += own.size();
        return own;
    };
    const bool list_leads = merged.empty() || (!listed.empty() && listed[0] < merged[0]);
    return list_leads ? until(listed, merged, list_read_) : until(merged, listed, lanes_read_);
}

void Queue::pass_over_in_lanes(Kin kin) {
    if (lanes_->lanes().holds(current_->slot)) lanes_->pass_over(kin, current_->slot);
}

void Queue::insert(const QueuePlace& place) {
    list_.push_back(place);
    if (place.slot >= gone_.size()) gone_.resize(place.slot + 1);
}

void Queue::remove(Index slot) {
    if (std::exchange(gone_[slot], 1) == 0) removed_.push_back(slot);
}

std::size_t Queue::drop_removed() {
    const std::size_t removed = removed_.size();
    std::size_t listed = removed;
    for (const Index slot : removed_) {
        if (in_lanes_ == 0 || !lanes_->lanes().holds(slot)) continue;
        lanes_->remove(slot);
        gone_[slot] = 0;
        --in_lanes_;
        --listed;
    }
    removed_.clear();

    const auto fresh = list_.begin() + static_cast<std::ptrdiff_t>(sorted_);
    auto kept = list_.begin();
    auto at = kept;
    for (; listed > 0; ++at) {
        if (std::exchange(gone_[at->slot], 0) == 0) {
            *kept++ = *at;
        } else {
            --listed;
            if (at < fresh) --sorted_;
        }
    }
    list_.erase(kept, at);
    return removed;
}

std::vector<QueuePlace> Queue::extract(const std::function<bool(const QueuePlace&)>& test) {
    std::vector<QueuePlace> taken;
    std::erase_if(list_, [&](const QueuePlace& place) {
        if (is_removed(place) || !test(place)) return false;
        taken.push_back(place);
        return true;
    });
    sorted_ = 0;
    return taken;
}

void Queue::sort(LaneMerge* lanes) {
    if (!std::is_sorted(list_.begin(), list_.end())) std::stable_sort(list_.begin(), list_.end());
    sorted_ = list_.size();
    lanes_ = lanes;
    in_lanes_ = lanes == nullptr ? 0 : lanes->lanes().size();
    if (in_lanes_ > 0) lanes->forget();
}

}  // namespace fairway::simulator
