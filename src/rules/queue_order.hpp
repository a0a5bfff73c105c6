// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "model/snapshot.hpp"
#include "rules/eligibility.hpp"
#include "rules/precedence.hpp"

namespace fairway {

/// A pending job in one of its partitions and QOS. Under `bf_hetjob_prio` it is sorted by the
/// reservation, tier and priority of its whole heterogeneous job.
struct QueueEntry : SortKey {
    const JobRecord* job = nullptr;
    const Placement* placement = nullptr;
    WaitKind wait = WaitKind::turn;
    /// From 1; 0 if the scheduler does not consider it.
    std::uint32_t position = 0;
};

/// The array task that a record stands for, if it stands for one that was split off.
[[nodiscard]] std::optional<std::uint32_t> single_task(const JobRecord& job);

/// Its `SortKey::number`.
[[nodiscard]] std::uint64_t queue_number(const JobRecord& job);

/// By QOS or by partition, as PreemptType has it, those that it may preempt, in rising order.
[[nodiscard]] std::map<Index, std::vector<Index>> preemption_victims(const Snapshot& snapshot);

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
    [[nodiscard]] bool preempts(const QueueEntry& first, const QueueEntry& second) const;
    [[nodiscard]] bool preempts_within(Index preemption_class) const;

    const Snapshot* snapshot_;
    std::vector<QueueEntry> entries_;
    /// By class, those that it preempts, in rising order.
    std::map<Index, std::vector<Index>> victims_;
    /// `PreemptMode=PRIORITY` for the whole cluster.
    bool by_priority_;
    std::uint32_t length_ = 0;
    bool contradictory_ = false;
};

}  // namespace fairway
