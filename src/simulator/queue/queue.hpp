// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <vector>

#include "simulator/queue/place.hpp"

namespace fairway::simulator {

/// The places of the jobs that wait, in the order of scheduling. There is one walk at a time.
class Queue {
public:
    class Walk {
    public:
        explicit Walk(Queue& queue)
            : queue_(&queue), at_(queue.places_.data()), end_(at_ + queue.places_.size()) {
            settle();
        }

        [[nodiscard]] QueuePlace& operator*() const { return *at_; }
        void operator++() {
            ++at_;
            settle();
        }
        [[nodiscard]] bool operator==(std::default_sentinel_t) const { return at_ == end_; }

    private:
        void settle() {
            while (at_ != end_ && queue_->is_removed(*at_)) ++at_;
        }

        Queue* queue_;
        QueuePlace* at_;
        QueuePlace* end_;
    };

    /// The places that it gives stay valid until `insert` or `sweep`.
    [[nodiscard]] Walk begin();
    [[nodiscard]] static std::default_sentinel_t end() { return {}; }

    /// Lets the walk leave out the `kin` of the place that it is at. It may still give some.
    void pass_over(Kin /*kin*/) {}

    /// Removed places count until `sweep`.
    [[nodiscard]] std::size_t size() const { return places_.size(); }
    [[nodiscard]] bool empty() const { return size() == 0; }

    /// Not during a walk.
    void insert(const QueuePlace& place);

    /// Takes out the place that has `slot`, even during a walk. The slot is free after `sweep`.
    void remove(Index slot);
    void take(const QueuePlace& place) { remove(place.slot); }

    /// Drops the places that were removed, and returns how many they were.
    std::size_t sweep();

    /// For when priorities have changed.
    void sort();

private:
    [[nodiscard]] bool is_removed(const QueuePlace& place) const {
        return removed_ > 0 && gone_[place.slot] != 0;
    }

    /// The first `sorted_` are in order.
    std::vector<QueuePlace> places_;
    std::size_t sorted_ = 0;
    /// By slot: whether it waits for `sweep`.
    std::vector<std::uint8_t> gone_;
    std::size_t removed_ = 0;
};

}  // namespace fairway::simulator
