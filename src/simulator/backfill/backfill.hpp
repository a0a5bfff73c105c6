// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "simulator/backfill/backfill_booker.hpp"
#include "simulator/scheduling/queue_walk.hpp"
#include "simulator/state/state.hpp"

namespace fairway::simulator {

/// Starts the jobs that delay no job ahead of them, judging by time limits.
///
/// Slurm reserves nodes for every job that it tests. Only starts matter here, so a reservation is
/// put off until some later job looks able to start. The same jobs start either way.
class Backfill {
public:
    /// Both must outlive it.
    Backfill(const Scenario& scenario, SchedulerState& state);

    void pass();

private:
    enum class Next : std::uint8_t { task, place, stop };

    /// For one request in one pass: the shortest time limits that were refused. Room only
    /// shrinks during a pass, so longer ones need no test.
    struct Refusals {
        std::uint64_t pass = 0;
        /// The reservation and class of preemption for which they hold.
        std::pair<Index, Index> standing{no_index, no_index};
        Tick start = never;
        Tick reservation = never;
    };

    /// Counts the jobs of each user, association or partition in a pass.
    class TestCount {
    public:
        explicit TestCount(std::uint32_t most) : most_(most) {}
        [[nodiscard]] bool spent(std::uint64_t who, std::uint64_t pass);
        /// For the last one that was not `spent`.
        void spend() { ++*last_; }

    private:
        std::uint32_t most_;
        /// The pass, and the count in it.
        std::unordered_map<std::uint64_t, std::pair<std::uint64_t, std::uint32_t>> counts_;
        std::uint32_t unlimited_ = 0;
        std::uint32_t* last_ = &unlimited_;
    };

    /// `booked` counts the reservations that the place's tasks are owed.
    [[nodiscard]] Next visit(const QueuePlace& place, std::uint32_t& booked);
    [[nodiscard]] Next try_to_start(const QueuePlace& place, std::uint32_t& booked);
    void try_components(const LiveJob& live);
    /// The place with the time limit that backfill tries it with.
    [[nodiscard]] QueuePlace as_tried(QueuePlace place) const;
    [[nodiscard]] bool within_counts(const QueuePlace& place);
    [[nodiscard]] Refusals& refusals_of(const QueuePlace& place);
    [[nodiscard]] bool could_start(const QueuePlace& place);
    [[nodiscard]] bool is_owed_room(const QueuePlace& place) const;
    /// Makes the next reservation that is owed, and says whether it could.
    bool reserve_next();
    [[nodiscard]] bool survives_reservations(const QueuePlace& place);

    const Scenario& scenario_;
    const SchedulerSettings& settings_;
    SchedulerState& state_;
    QueueWalk walk_;
    BackfillBooker booker_;
    TestCount users_;
    TestCount associations_;
    TestCount partitions_;
    TestCount users_in_partitions_;
    bool has_counts_;
    std::uint64_t pass_ = 0;
    std::uint32_t tested_ = 0;
    std::uint32_t started_ = 0;
    std::vector<Refusals> refusals_;
    /// The jobs that are owed a reservation, of which the first `planned_` have had their turn.
    std::vector<QueuePlace> owed_;
    std::size_t planned_ = 0;
    /// What has been reserved in this pass: how often by partition, and for which rows.
    std::vector<std::uint32_t> reserved_in_;
    std::vector<Index> reserved_for_;
    /// The heterogeneous jobs that this pass has tried.
    std::vector<Index> tried_hets_;
};

}  // namespace fairway::simulator
