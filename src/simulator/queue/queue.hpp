// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <span>
#include <vector>

#include "simulator/queue/place.hpp"

namespace fairway::simulator {

class LaneMerge;

/// The places of the jobs that wait, in the order of scheduling. They are in a sorted list, from
/// which `Priorities` may move those of a deep queue to `Lanes`. There is one walk at a time.
class Queue {
public:
    class Walk {
    public:
        explicit Walk(Queue& queue) : queue_(&queue) { settle(); }

        [[nodiscard]] QueuePlace& operator*() const { return *at_; }
        void operator++() {
            ++at_;
            settle();
        }
        [[nodiscard]] bool operator==(std::default_sentinel_t) const { return at_ == end_; }

    private:
        void settle() {
            for (;; ++at_) {
                if (at_ == end_) {
                    const std::span<QueuePlace> stretch = queue_->next_stretch();
                    if (stretch.empty()) return;
                    at_ = stretch.data();
                    end_ = at_ + stretch.size();
                }
                if (!queue_->is_removed(*at_)) break;
            }
            queue_->current_ = at_;
        }

        Queue* queue_;
        QueuePlace* at_ = nullptr;
        QueuePlace* end_ = nullptr;
    };

    /// The places that it gives stay valid until the next walk, `insert` or `sweep`.
    [[nodiscard]] Walk begin();
    [[nodiscard]] static std::default_sentinel_t end() { return {}; }

    /// Lets the walk leave out the `kin` of the place that it is at. It may still give some.
    void pass_over(Kin kin) {
        if (in_lanes_ > 0) pass_over_in_lanes(kin);
    }

    /// Removed places count until `sweep`.
    [[nodiscard]] std::size_t size() const { return list_.size() + in_lanes_; }
    [[nodiscard]] bool empty() const { return size() == 0; }

    /// Not during a walk.
    void insert(const QueuePlace& place);

    /// Takes out the place that has `slot`, even during a walk. The slot is free after `sweep`.
    void remove(Index slot);
    [[nodiscard]] bool is_removed(const QueuePlace& place) const {
        return !removed_.empty() && gone_[place.slot] != 0;
    }

    /// Drops the places that were removed, and returns how many they were.
    std::size_t sweep() { return removed_.empty() ? 0 : drop_removed(); }

    // The rest is for `Priorities`.

    /// The places that are not in lanes, in order, and with those that are removed.
    [[nodiscard]] std::span<QueuePlace> list();

    /// Takes from the list the places that pass `test`.
    [[nodiscard]] std::vector<QueuePlace> extract(
        const std::function<bool(const QueuePlace&)>& test);

    /// Ends a cycle, which may have changed priorities, and moved places to or from `lanes`.
    /// Those, if not null, must last while the queue is used.
    void sort(LaneMerge* lanes);

private:
    /// The next places of the walk; none at its end.
    [[nodiscard]] std::span<QueuePlace> next_stretch();
    void pass_over_in_lanes(Kin kin);
    std::size_t drop_removed();

    /// The first `sorted_` are in order.
    std::vector<QueuePlace> list_;
    std::size_t sorted_ = 0;
    LaneMerge* lanes_ = nullptr;
    std::size_t in_lanes_ = 0;
    /// The slots that wait for `sweep`, and by slot whether it is one of them.
    std::vector<Index> removed_;
    std::vector<std::uint8_t> gone_;
    /// Where the walk is, and how many places it has been given of the list and of the lanes.
    const QueuePlace* current_ = nullptr;
    std::size_t list_read_ = 0;
    std::size_t lanes_read_ = 0;
};

}  // namespace fairway::simulator
