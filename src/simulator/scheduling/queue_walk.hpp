// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "simulator/scheduling/state.hpp"

namespace fairway::simulator {

/// The queue in the order in which the schedulers try it. Under preempt/qos that is the queue's own
/// order, except that a job comes after all that could preempt it, as in `QueueOrder`.
class QueueWalk {
public:
    /// `state` must outlive it.
    explicit QueueWalk(SchedulerState& state) : state_(state) {}

    /// Calls `visit` with each place until it returns false.
    template <typename Visit>
    void run(Visit visit) {
        reorders_ = state_.preemption.by_qos() && begin_reordering();
        // A deep queue is put in order as it is read, and its jobs are not in the cache.
        const std::uint64_t work = std::min<std::uint64_t>(1 + state_.queue.size() / 1024, 12);
        for (const QueuePlace& place : state_.queue) {
            state_.work += work;
            if (!reorders_) {
                if (!visit(place)) return;
                continue;
            }
            hold(place);
            while (const std::optional<QueuePlace> next = release(false)) {
                if (!visit(*next)) return;
            }
        }
        while (const std::optional<QueuePlace> next = reorders_ ? release(true) : std::nullopt) {
            if (!visit(*next)) return;
        }
    }

    /// As `Queue::pass_over`.
    void pass_over(Kin kin) {
        if (!reorders_) state_.queue.pass_over(kin);
    }

private:
    struct Class {
        /// Its places that the walk has yet to give.
        std::size_t left = 0;
        /// Those of them that it has come to.
        std::deque<QueuePlace> held;
    };

    /// False if no waiting job could preempt another.
    [[nodiscard]] bool begin_reordering();
    void hold(const QueuePlace& place);
    /// The first of the held places that no job which is left could preempt.
    [[nodiscard]] std::optional<QueuePlace> release(bool is_at_end);

    SchedulerState& state_;
    bool reorders_ = false;
    std::vector<Class> classes_;
    /// The classes that have places held.
    std::vector<Index> holding_;
};

}  // namespace fairway::simulator
