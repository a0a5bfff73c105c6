// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <deque>
#include <utility>
#include <vector>

#include "simulator/jobs/witness.hpp"
#include "simulator/plan/outset.hpp"
#include "simulator/state/state.hpp"

namespace fairway::simulator {

/// Remembers the latest events, to tell which of them let a job start.
class CauseFinder {
public:
    /// All must outlive it.
    CauseFinder(const Outset& outset, const RequestBook& requests, const SchedulerState& state);

    void note_start(const LiveJob& live);
    void note_end(const LiveJob& live);
    void note_change();

    /// For a job that has just started, and that `release` let into the queue at `queued`.
    [[nodiscard]] Cause cause_of(const LiveJob& live, Release release, Tick queued) const;

    /// Null for `no_index`.
    [[nodiscard]] const JobRecord* record_of(Index row) const;

private:
    struct Event {
        Tick time = -1;
        Index row = no_index;
    };
    struct End : Event {
        LimitRequest limited;
        Index request = 0;
    };
    struct Candidate {
        Tick time = -1;
        Cause cause;
    };

    [[nodiscard]] Candidate under_limit(const LiveJob& live, Tick since) const;
    [[nodiscard]] Candidate for_licence(const LiveJob& live, Tick since) const;
    [[nodiscard]] Candidate on_nodes(const LiveJob& live) const;
    [[nodiscard]] Candidate for_budget(const LiveJob& live) const;

    const Outset& outset_;
    const RequestBook& requests_;
    const SchedulerState& state_;
    /// The latest first.
    std::deque<End> ends_;
    /// By node, the last end on it, and the row for which that job was preempted.
    std::vector<std::pair<Event, Index>> node_ends_;
    /// By partition.
    std::vector<Event> starts_;
    Candidate change_;
};

}  // namespace fairway::simulator
