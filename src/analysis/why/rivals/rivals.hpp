// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <vector>

#include "analysis/why/inquiry.hpp"

namespace fairway::why {

/// The jobs that stand between an entry and its nodes.
struct JobsAhead {
    /// One for each job, in the queue's order. A heterogeneous job counts once.
    std::vector<const QueueEntry*> entries;
};

/// Finds the pending jobs that compete with a job: those that could use one of its nodes, and are
/// not stuck. It asks about an entry only when it must, and once.
class Rivals {
public:
    explicit Rivals(const Inquiry& inquiry);

    /// `entry` has a position.
    [[nodiscard]] JobsAhead ahead_of(const QueueEntry& entry);

    /// From 1, among the jobs that compete with it; 0 if it is stuck or has no position. Quick for
    /// every entry of a long queue.
    [[nodiscard]] std::uint32_t position_of(const QueueEntry& entry);

private:
    const Inquiry& inquiry_;
};

}  // namespace fairway::why
