// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <functional>
#include <queue>
#include <utility>
#include <vector>

#include "model/job.hpp"
#include "rules/limits.hpp"
#include "rules/precedence.hpp"
#include "simulator/scheduling/node_pool.hpp"
#include "simulator/workload.hpp"

namespace fairway::simulator {

/// A job from its arrival until it ends.
struct LiveJob {
    Job job;
    LimitRequest limited;
    /// Its position in the trace.
    Index row = 0;
    Index request = 0;
    Tick run_time = 0;
    /// What the schedulers plan with: its time limit, or its run time if that was longer.
    Tick length = 0;
    Tick start = never;
    /// Its usage has been charged up to here.
    Tick charged = 0;
    /// Its position in `SchedulerState::running`.
    Index running_at = no_index;
    /// It counts against accrue limits, as no job does under ACCRUE_ALWAYS.
    bool accrues = false;
    std::vector<Index> nodes;
};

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

/// The jobs that wait and run, and the nodes and limits that they use.
class SchedulerState {
public:
    /// Both must outlive it. `origin` is the time of tick 0.
    SchedulerState(const Scenario& scenario, const Workload& workload, Time origin);

    [[nodiscard]] Time time_at(Tick tick) const { return origin_ + Seconds{tick}; }
    [[nodiscard]] const Shape& shape_of(const QueuePlace& place) const {
        return shapes_[place.request];
    }

    /// For a job that its submit limits let in.
    void enqueue(LiveJob job, std::uint32_t priority);

    /// Whether its limits let it start now.
    [[nodiscard]] bool allowed(const QueuePlace& place) const {
        return !has_limits_ ||
               limits.allows(jobs[place.slot].limited, LimitStage::running, time_at(now));
    }

    /// Lets a waiting job that has no accrue time begin to gain age, if its limits have room.
    void offer_accrual(LiveJob& live);

    /// Whether later jobs must leave room for it, by bf_min_age_reserve, and by MinPrioThreshold
    /// or else bf_min_prio_reserve.
    [[nodiscard]] bool holds_its_place(const QueuePlace& place) const;

    /// Whether it can start now on nodes that stay open until its time limit.
    [[nodiscard]] bool fits(const QueuePlace& place, std::span<const Tick> closing) {
        return pool.fits(shape_of(place), closing, now + place.length);
    }

    /// Starts a job that `fits`. It stays in `queue` until `sweep`.
    void start(QueuePlace& place, std::span<const Tick> closing);

    /// Drops the jobs that have started from `queue`, and returns how many they were.
    std::size_t sweep();

    [[nodiscard]] Tick next_end() const { return ends_.empty() ? never : ends_.top().first; }

    /// Ends the job of `next_end`. The result is valid until the next `enqueue`.
    LiveJob& end_next();

    Tick now = 0;
    NodePool pool;
    LimitBook limits;
    std::vector<LiveJob> jobs;
    /// In the order of scheduling.
    std::vector<QueuePlace> queue;
    /// Positions in `jobs`.
    std::vector<Index> running;
    /// How many jobs wait, by partition.
    std::vector<std::size_t> waiting_in;

private:
    using End = std::pair<Tick, Index>;

    const Scenario& scenario_;
    Time origin_;
    /// Indexed like `Workload::requests`.
    std::vector<Shape> shapes_;
    std::vector<Index> free_slots_;
    std::priority_queue<End, std::vector<End>, std::greater<>> ends_;
    bool has_limits_ = false;
    /// One past the last place in `queue` whose job has started.
    std::size_t to_sweep_ = 0;
};

}  // namespace fairway::simulator
