// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <span>

#include "simulator/backfill/backfill_plan.hpp"
#include "simulator/backfill/start_search.hpp"
#include "simulator/state/state.hpp"

namespace fairway::simulator {

/// Finds when and where a job that cannot start now could, and sets that aside for one backfill
/// pass.
class BackfillBooker {
public:
    /// Both must outlive it.
    BackfillBooker(const Scenario& scenario, SchedulerState& state);

    void begin();

    /// For each node, when it is first set aside, or `never`.
    [[nodiscard]] std::span<const Tick> closing() const { return plan_.closing(); }

    /// False if it cannot start within `bf_window`.
    [[nodiscard]] bool reserve(const QueuePlace& place);

    /// For a job that has just preempted others, and waits for them to end.
    void reserve_for_preemptor(const QueuePlace& place);

    /// For the components of a heterogeneous job, which each get nodes of their own.
    void start_or_reserve_together(std::span<const QueuePlace> parts);

private:
    /// Takes the earliest opening. That is several times faster than `StartSearch`, and differs
    /// from it for single jobs only.
    [[nodiscard]] bool reserve_plain(const QueuePlace& place);
    [[nodiscard]] bool start_together(std::span<const QueuePlace> parts);

    SchedulerState& state_;
    BackfillPlan plan_;
    StartSearch search_;
};

}  // namespace fairway::simulator
