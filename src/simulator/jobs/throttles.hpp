// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "model/trace.hpp"
#include "simulator/jobs/witness.hpp"

namespace fairway::simulator {

/// Some tasks of a row, on their way to the queue.
struct Entrant {
    Index row = 0;
    std::uint32_t tasks = 1;
    Time submit = no_time;
    Time eligible = no_time;
    Time accrue = no_time;
    Release release;
    bool requeued = false;
};

/// An array with `%N`. No more of its tasks are let into the queue than may start.
struct Throttle {
    /// N, less the tasks that are in the queue or run; negative if N was lowered.
    std::int64_t room = 0;
    /// The earliest that the trace records for any task. Slurm records a later one for the others.
    Time eligible = Time::max();
    std::deque<Entrant> waiting;
};

class Throttles {
public:
    explicit Throttles(const Trace& trace);

    /// Null unless the row's array has one.
    [[nodiscard]] Throttle* of(Index row) {
        return at_.empty() || at_[row] == no_index ? nullptr : &throttles_[at_[row]];
    }

private:
    /// By row; empty if there are none.
    std::vector<Index> at_;
    std::vector<Throttle> throttles_;
};

}  // namespace fairway::simulator
