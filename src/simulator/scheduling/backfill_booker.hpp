// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <span>
#include <vector>

#include "simulator/scheduling/backfill_plan.hpp"
#include "simulator/scheduling/state.hpp"

namespace fairway::simulator {

/// Finds when and where a job that cannot start now could, and sets that aside for one backfill
/// pass.
class BackfillBooker {
public:
    /// Both must outlive it.
    BackfillBooker(const Scenario& scenario, SchedulerState& state);

    void begin() { plan_.begin(state_.now); }

    /// For each node, when it is first set aside, or `never`.
    [[nodiscard]] std::span<const Tick> closing() const { return plan_.closing(); }

    /// False if it cannot start within `bf_window`.
    [[nodiscard]] bool reserve(const QueuePlace& place);

    /// For a job that has just preempted others, and waits for them to end.
    void keep_picked_nodes(const QueuePlace& place) { book(place, state_.now); }

    /// For the components of a heterogeneous job, which each get nodes of their own.
    void start_or_reserve_together(std::span<const QueuePlace> parts);

private:
    [[nodiscard]] bool reserve_plain(const QueuePlace& place);
    /// Its first start from `from` on, for which the picker then has nodes; or `never`.
    [[nodiscard]] Tick find_start(const QueuePlace& place, Tick from);
    /// The next time that is worth a try, after too little room at `time`.
    [[nodiscard]] Tick next_try(const Shape& shape, Tick time, unsigned tries) const;
    /// Sets the picker's nodes aside.
    void book(const QueuePlace& place, Tick start);
    [[nodiscard]] bool start_together(std::span<const QueuePlace> parts);

    const SchedulerSettings& settings_;
    SchedulerState& state_;
    BackfillPlan plan_;
    std::vector<Index> nodes_;
};

}  // namespace fairway::simulator
