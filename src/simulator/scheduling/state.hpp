// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <functional>
#include <queue>
#include <utility>
#include <vector>

#include "rules/limits.hpp"
#include "simulator/live_job.hpp"
#include "simulator/queue/queue.hpp"
#include "simulator/scheduling/node_pool.hpp"
#include "simulator/workload.hpp"

namespace fairway::simulator {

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

    /// Starts a job that `fits`. It stays in `queue` until that is swept.
    void start(QueuePlace& place, std::span<const Tick> closing);

    [[nodiscard]] Tick next_end() const { return ends_.empty() ? never : ends_.top().first; }

    /// Ends the job of `next_end`. The result is valid until the next `enqueue`.
    LiveJob& end_next();

    Tick now = 0;
    NodePool pool;
    LimitBook limits;
    std::vector<LiveJob> jobs;
    Queue queue;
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
};

}  // namespace fairway::simulator
