// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <span>
#include <vector>

#include "simulator/live_job.hpp"
#include "simulator/resources/calendar.hpp"
#include "simulator/resources/node_pool.hpp"

namespace fairway::simulator {

/// A job as the schedulers try it in one of its places.
struct Attempt {
    const Shape* shape = nullptr;
    /// The reservation that it would run in, or `no_index`.
    Index reservation = no_index;
    Tick length = 0;
    /// By job, what it could preempt; empty if nothing.
    std::span<const Yield> yields;
};

/// Finds nodes for any job, at any time. `NodePool` alone does that faster for a plain job at a
/// site without reservations.
class NodePicker {
public:
    /// All must outlive it.
    NodePicker(const Scenario& scenario, NodePool& pool, const Calendar& calendar,
               const std::vector<LiveJob>& jobs)
        : scenario_(scenario), pool_(pool), calendar_(calendar), jobs_(jobs) {}

    /// The nodes that have room for a part of it now, and stay open for its length.
    [[nodiscard]] std::span<const Index> open_now(const Attempt& attempt,
                                                  std::span<const Tick> closing);

    /// Whether it could start at `start` on some of `nodes`, which are in rising order, if the jobs
    /// whose limit is at or before `ended_by` were gone. `shares` then says where.
    [[nodiscard]] bool pick(const Attempt& attempt, std::span<const Index> nodes, Tick start,
                            Tick ended_by);

    [[nodiscard]] bool pick_now(const Attempt& attempt, std::span<const Tick> closing) {
        return pick(attempt, open_now(attempt, closing), calendar_.now(), 0);
    }

    /// Whether only running jobs keep it from starting now, and no reservation or outage.
    [[nodiscard]] bool waits_only_for_jobs(const Attempt& attempt);

    [[nodiscard]] std::span<const Share> shares() const { return shares_; }

private:
    /// `NodePool::ready_times`, delayed by the reservations that it would meet if it started now.
    [[nodiscard]] std::span<const Tick> ready_times(const Attempt& attempt);
    /// What is left of `cpus` on a node that has reservations of cores.
    [[nodiscard]] std::uint32_t cpus_open(const Attempt& attempt, Index node, std::uint32_t cpus,
                                          Tick start, Tick ended_by) const;
    void find_candidates(const Attempt& attempt, std::span<const Index> nodes, Tick start,
                         Tick ended_by);

    const Scenario& scenario_;
    NodePool& pool_;
    const Calendar& calendar_;
    const std::vector<LiveJob>& jobs_;
    std::vector<Tick> ready_;
    std::vector<Index> open_;
    std::vector<Candidate> candidates_;
    NodeChooser chooser_;
    std::vector<Share> shares_;
};

}  // namespace fairway::simulator
