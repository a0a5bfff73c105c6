// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "model/job.hpp"
#include "rules/limits.hpp"
#include "simulator/tick.hpp"

namespace fairway::simulator {

/// How a run ends.
enum class Ending : std::uint8_t {
    completed,
    /// At a time limit that backfill cut, or at the end of its reservation.
    timed_out,
    /// These two are by preemption, or on a node that went down.
    cancelled,
    requeued,
};

/// A job in one of its partitions, QOS and reservations, from its arrival until it ends.
struct LiveJob {
    static constexpr Tick by_the_rules = std::numeric_limits<Tick>::min();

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
    /// An administrator set its priority, so no cycle changes it.
    bool fixed_priority = false;
    /// Of the places of one job, this is the one that a policy is told of.
    bool leads = true;
    bool expedited = false;
    /// It may be requeued.
    bool requeues = true;
    bool suspended = false;
    /// It does not end by itself, but when slurmctld finds it past its limit.
    bool runs_until_ended = false;
    /// `--time-min`; 0 if it gave none.
    Tick least_length = 0;
    /// It breaks ties in the queue before `row` does.
    Tick submitted = 0;
    /// Its position in the controller's list of jobs, where that is not the order of rows.
    Index listed = no_index;
    /// For a task that runs, it comes before `listed`: see `SchedulerState::listed_at`.
    std::uint32_t moved = 0;
    /// A number that the `het_size` components of a heterogeneous job share.
    Index het = no_index;
    std::uint32_t het_size = 0;
    /// When it joined the queue, or when it started.
    std::uint32_t priority = 0;
    /// From when it may be preempted.
    Tick preemptable = by_the_rules;

    // The rest is kept by `SchedulerState`.

    /// It is in the queue, and `sibling` is the slot of its next place, in a ring.
    bool waits = false;
    Index sibling = no_index;
    /// A position in `Snapshot::reservations`. It did not ask for a magnetic one that draws it in.
    Index reservation = no_index;
    bool is_drawn_in = false;
    bool is_shut_out = false;
    /// It holds its licences, and counts against the limits on running jobs.
    bool is_counted = false;
    Tick counted_until = 0;
    Ending ending = Ending::completed;
    /// When it will end, and when the schedulers expect that.
    Tick end = never;
    Tick limit = never;
    /// The row of the job that preempts it.
    Index preempted_by = no_index;
    /// It has preempted jobs, and preempts no more before this.
    Tick preempts_again = 0;
    /// While it is suspended.
    struct {
        Tick since = 0;
        Tick to_end = 0;
        Tick to_limit = 0;
    } pause;
    std::vector<Index> nodes;
};

}  // namespace fairway::simulator
