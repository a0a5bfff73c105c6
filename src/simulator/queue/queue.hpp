// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "rules/precedence.hpp"
#include "simulator/tick.hpp"

namespace fairway::simulator {

/// A place in the queue, with copies of what the schedulers read of nearly every job.
struct QueuePlace {
    std::uint32_t tier = 0;
    std::uint32_t priority = 0;
    Index row = 0;
    /// Its position in `SchedulerState::jobs`; `no_index` from its start until the queue is swept.
    Index slot = no_index;
    Index request = 0;
    Tick length = 0;

    /// A trace has no reservations or requeues, and its rows are in the order of submission.
    [[nodiscard]] SortKey key() const {
        return {.tier = tier, .priority = priority, .number = row};
    }

    friend bool operator<(const QueuePlace& left, const QueuePlace& right) {
        return plain_precedence(left.key(), right.key()).first_leads;
    }
};

/// The places of the jobs that wait, in the order of scheduling.
class Queue {
public:
    [[nodiscard]] auto begin() { return places_.begin(); }
    [[nodiscard]] auto end() { return places_.end(); }
    [[nodiscard]] std::size_t size() const { return places_.size(); }
    [[nodiscard]] bool empty() const { return places_.empty(); }

    /// Not while the queue is being walked.
    void insert(const QueuePlace& place);

    /// Marks a place whose job has started. It stays until `sweep`.
    void take(QueuePlace& place);

    /// Drops the places that were taken, and returns how many they were.
    std::size_t sweep();

    /// For when priorities have changed.
    void sort();

private:
    std::vector<QueuePlace> places_;
    /// One past the last place that was taken.
    std::size_t to_sweep_ = 0;
};

}  // namespace fairway::simulator
