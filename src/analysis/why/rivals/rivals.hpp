// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <map>
#include <unordered_map>
#include <utility>
#include <vector>

#include "analysis/why/inquiry.hpp"
#include "rules/nodes/fitter.hpp"

namespace fairway::why {

/// The jobs that stand between an entry and its nodes.
struct JobsAhead {
    /// One for each job, in the queue's order. A heterogeneous job counts once.
    std::vector<const QueueEntry*> entries;
};

/// Finds the pending jobs that compete with a job: those that could use one of its nodes, and are
/// not stuck. It looks at an entry only when it must, and once.
class Rivals {
public:
    explicit Rivals(const Inquiry& inquiry) : inquiry_(inquiry) {}

    /// `entry` has a position.
    [[nodiscard]] JobsAhead ahead_of(const QueueEntry& entry);

    /// From 1, among the jobs that compete with it; 0 if it is stuck or has no position. Quick for
    /// every entry of a long queue.
    [[nodiscard]] std::uint32_t position_of(const QueueEntry& entry);

    /// Whether some node could go to either, stuck or not; true if that is not known.
    [[nodiscard]] bool share_nodes(const QueueEntry& first, const QueueEntry& second) const;

private:
    /// What is known so far of an entry that has a position.
    struct Place {
        bool examined = false;
        /// `no_index` if it is stuck.
        Index group = no_index;
        /// 0 until its group has been numbered.
        std::uint32_t position = 0;
    };

    [[nodiscard]] Place& place_of(const QueueEntry& entry);
    [[nodiscard]] Index group_of(const QueueEntry& entry);

    /// For an entry that could start now: the jobs before it that only somebody else's reservation
    /// holds, and that Slurm has planned on its nodes before it would end.
    [[nodiscard]] std::vector<const QueueEntry*> planned_before(const QueueEntry& entry) const;

    /// Calls `visit` with each of the first `count` entries that competes with `entry`, and with
    /// whether its job has come up before.
    void for_each_rival(const QueueEntry& entry, std::uint32_t count, auto visit);

    const Inquiry& inquiry_;
    std::vector<Place> places_;
    /// The entries of one partition that could use the same nodes have the same rivals, and so form
    /// a group. This has the fit of one of each.
    std::vector<const Fit*> groups_;
    std::unordered_map<const Fit*, Index> by_fit_;
    /// By partition, and the runs of open nodes; a fit that is unknown has none.
    std::map<std::pair<Index, std::vector<std::pair<Index, std::uint32_t>>>, Index> by_nodes_;
};

}  // namespace fairway::why
