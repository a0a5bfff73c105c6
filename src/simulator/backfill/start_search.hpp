// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <vector>

#include "simulator/backfill/backfill_plan.hpp"
#include "simulator/state/state.hpp"

namespace fairway::simulator {

/// Looks for a job's start step by step as sched/backfill does, which need not find the earliest.
/// From each time that it tries, it takes only the nodes that stay clear for the job's length, and
/// asks when running jobs will have left enough of them.
class StartSearch {
public:
    /// All must outlive it.
    StartSearch(const Scenario& scenario, SchedulerState& state, BackfillPlan& plan)
        : scenario_(scenario), state_(state), plan_(plan) {}

    /// For a new pass, with an empty plan.
    void begin();

    /// A start from `from` on, for which the picker then has nodes; or `never`.
    [[nodiscard]] Tick find(const QueuePlace& place, Tick from);

    /// Sets the picker's nodes aside.
    void book(const QueuePlace& place, Tick start);

private:
    /// Where some of `booked_nodes_` are set aside, or come free.
    struct Edge {
        std::size_t first;
        std::size_t count;
        bool frees;
    };
    /// What one try finds. Either may be `never`.
    struct Try {
        Tick start = never;
        /// The next time to try if that is sooner.
        Tick later = never;
    };

    /// Slurm keeps such a node in a try, so the ends of its jobs are among those that it waits for.
    [[nodiscard]] bool lacks_only_gres(const Shape& shape, Index node) const;
    [[nodiscard]] Try try_from(const Attempt& attempt, Tick from);
    /// When a node of the partition next comes free in the plan. Slurm looks no further than two
    /// changes past the job's end.
    [[nodiscard]] Tick next_release(const Attempt& attempt, Tick from) const;
    /// When running jobs leave it room on `open_`, as select/cons_tres tells it.
    /// `later` is the time of the next try.
    [[nodiscard]] Tick will_run(Attempt attempt, Tick from, Tick not_before, Tick later);
    /// The start on the picked nodes, once the jobs `ended` have gone, the last of them at `last`.
    /// From 25.11 those on other nodes do not delay it.
    [[nodiscard]] Tick start_after(std::span<const Index> ended, Tick last) const;
    [[nodiscard]] std::span<const Index> jobs_by_limit();

    const Scenario& scenario_;
    SchedulerState& state_;
    BackfillPlan& plan_;
    std::multimap<Tick, Edge> edges_;
    std::vector<Index> booked_nodes_;
    /// The jobs that hold nodes, as they were after `sorted_at_` changes to the pool.
    std::vector<Index> by_limit_;
    std::size_t sorted_at_ = 0;
    /// By node: when it has room, and when reservations let it go or 0.
    std::vector<Tick> ready_;
    std::vector<Tick> reserved_;
    /// The nodes of this try, as a list, and by node with those that lack only GRES.
    std::vector<Index> open_;
    std::vector<bool> is_open_;
    std::vector<Tick> open_ready_;
    std::vector<Yield> gone_;
};

}  // namespace fairway::simulator
