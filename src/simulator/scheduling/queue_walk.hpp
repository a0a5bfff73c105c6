// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "simulator/state/state.hpp"

namespace fairway::simulator {

/// The queue in the order in which the schedulers try it. Under preempt/qos that is the queue's own
/// order, except that a job comes after all that could preempt it, as in `QueueOrder`.
/// Where that contradicts the priorities, a short queue has the order that Slurm's sort leaves.
class QueueWalk {
public:
    /// `state` must outlive it.
    explicit QueueWalk(SchedulerState& state) : state_(state) {}

    /// Calls `visit` with each place until it returns false.
    template <typename Visit>
    void run(Visit visit) {
        // Tiers are in order already, but for the jobs of reservations.
        const PreemptionRules& rules = state_.preemption;
        reorders_ =
            (rules.by_qos() || (rules.enabled() && !state_.calendar.empty())) && begin_reordering();
        if (reorders_ && state_.queue.size() <= most_sorted) {
            for (const QueuePlace& place : sorted_as_slurm_does()) {
                if (state_.jobs[place.slot].waits && !visit(place)) return;
            }
            return;
        }
        reorders_ = reorders_ && rules.by_qos();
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
    static constexpr std::size_t most_sorted = 512;

    struct Class {
        /// Its places that the walk has yet to give.
        std::size_t left = 0;
        /// Those of them that it has come to.
        std::deque<QueuePlace> held;
    };

    /// False if no waiting job could preempt another.
    [[nodiscard]] bool begin_reordering();
    [[nodiscard]] std::span<const QueuePlace> sorted_as_slurm_does();
    void merge_sort(std::span<QueuePlace> places);
    [[nodiscard]] bool goes_before(const QueuePlace& first, const QueuePlace& second) const;
    void hold(const QueuePlace& place);
    /// The first of the held places that no job which is left could preempt.
    [[nodiscard]] std::optional<QueuePlace> release(bool is_at_end);

    SchedulerState& state_;
    bool reorders_ = false;
    std::vector<Class> classes_;
    /// The classes that have places held.
    std::vector<Index> holding_;
    std::vector<QueuePlace> sorted_;
    std::vector<QueuePlace> merged_;
};

}  // namespace fairway::simulator
