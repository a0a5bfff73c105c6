// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <vector>

#include "simulator/scheduling/backfill_plan.hpp"
#include "simulator/scheduling/state.hpp"

namespace fairway::simulator {

/// Starts the jobs that delay no job ahead of them, judging by time limits.
///
/// Slurm reserves nodes for every job that it tests. Only starts matter here, so a reservation is
/// put off until some later job looks able to start. The same jobs start either way.
class Backfill {
public:
    /// `scenario` and `state` must outlive it.
    Backfill(const Scenario& scenario, const Workload& workload, SchedulerState& state);

    void pass();

private:
    /// For one request in one pass: the shortest time limits that were refused. Room only
    /// shrinks during a pass, so longer ones need no test.
    struct Refusals {
        std::uint64_t pass = 0;
        Tick start = never;
        Tick reservation = never;
    };

    /// Counts the jobs of each user, association or partition in a pass.
    class TestCount {
    public:
        explicit TestCount(std::uint32_t most) : most_(most) {}
        [[nodiscard]] bool spent(Index who) const {
            return who < counts_.size() && counts_[who] >= most_;
        }
        void spend(Index who);
        void clear() { counts_.clear(); }

    private:
        std::uint32_t most_;
        std::vector<std::uint32_t> counts_;
    };

    [[nodiscard]] bool within_counts(const QueuePlace& place);
    [[nodiscard]] Refusals& refusals_of(const QueuePlace& place);
    [[nodiscard]] bool could_start(const QueuePlace& place);
    /// False if it cannot start within `bf_window`.
    [[nodiscard]] bool reserve(const QueuePlace& place);
    [[nodiscard]] bool survives_reservations(const QueuePlace& place);

    const SchedulerSettings& settings_;
    SchedulerState& state_;
    BackfillPlan plan_;
    TestCount users_;
    TestCount associations_;
    TestCount partitions_;
    bool has_counts_;
    std::uint64_t pass_ = 0;
    std::vector<Refusals> refusals_;
    /// The jobs that are owed a reservation, of which the first `planned_` have had their turn.
    std::vector<const QueuePlace*> owed_;
    std::size_t planned_ = 0;
};

}  // namespace fairway::simulator
