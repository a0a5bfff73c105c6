// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "model/snapshot.hpp"
#include "rules/wait_reason.hpp"

namespace fairway {

/// A pending job in one of its partitions and QOS.
struct QueueEntry {
    const JobRecord* job = nullptr;
    const Placement* placement = nullptr;
    WaitKind wait = WaitKind::turn;
    /// From 1; 0 if the scheduler does not consider it.
    std::uint32_t position = 0;
    /// What it is sorted by: its own values, or under `bf_hetjob_prio` those of its whole job.
    bool reserved = false;
    std::uint32_t tier = 0;
    std::uint32_t priority = 0;
};

/// The scheduler's tests, in the order in which it applies them.
enum class Decider : std::uint8_t {
    expedited,
    preemption,
    reservation,
    tier,
    priority,
    submit_time,
    job_id,
};

struct Precedence {
    Decider decider = Decider::job_id;
    bool first_leads = true;
};

/// The pending jobs in the order in which Slurm's schedulers try them.
class QueueOrder {
public:
    /// `snapshot` must outlive it.
    explicit QueueOrder(const Snapshot& snapshot);

    /// Those with a position come first, then the others by job id.
    [[nodiscard]] std::span<const QueueEntry> entries() const { return entries_; }

    /// How many entries have a position.
    [[nodiscard]] std::uint32_t length() const { return length_; }

    /// The best-placed entry of a job; null unless it is pending.
    [[nodiscard]] const QueueEntry* first_of(const JobRecord& job) const;

    /// Which of two goes first once both are considered, and why.
    [[nodiscard]] Precedence precedence(const QueueEntry& first, const QueueEntry& second) const;

    /// Whether its QOS or partition may preempt some other.
    [[nodiscard]] bool may_preempt(const QueueEntry& entry) const;

    /// Whether the two could want the same nodes, as far as their partitions tell.
    [[nodiscard]] bool compete(const QueueEntry& first, const QueueEntry& second) const;

    /// Whether preemption and the other tests contradict each other (A preempts B, and C's
    /// priority is below B's and above A's). Slurm's order then depends on its sort routine.
    [[nodiscard]] bool contradictory() const { return contradictory_; }

private:
    void merge_by_preemption(std::span<QueueEntry> sorted);
    /// The QOS or partition by which an entry preempts; `no_index` if none.
    [[nodiscard]] Index preemption_class(const QueueEntry& entry) const;
    [[nodiscard]] bool preempts(Index first_class, Index second_class) const;
    [[nodiscard]] bool preempts_within(Index preemption_class) const;

    const Snapshot* snapshot_;
    std::vector<QueueEntry> entries_;
    /// By class, those that it preempts, in rising order.
    std::map<Index, std::vector<Index>> victims_;
    std::uint32_t length_ = 0;
    bool contradictory_ = false;
};

}  // namespace fairway
