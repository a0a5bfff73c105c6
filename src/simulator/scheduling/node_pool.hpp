// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <set>
#include <span>
#include <vector>

#include "simulator/scenario.hpp"
#include "simulator/scheduling/node_chooser.hpp"
#include "simulator/tick.hpp"

namespace fairway::simulator {

/// The room that a job needs: `each` on `nodes` nodes of a partition.
struct Shape {
    Index partition = 0;
    std::uint32_t nodes = 1;
    Amount each;
    /// This many of the nodes hold one CPU, or one GPU, less than `each`.
    std::uint32_t spare_cpus = 0;
    std::uint32_t spare_gpus = 0;
    bool whole_nodes = false;
};

/// What runs on each node, and when its time limit will free it.
class NodePool {
public:
    /// `scenario` must outlive it.
    explicit NodePool(const Scenario& scenario);

    [[nodiscard]] std::uint64_t free_cpus() const { return free_cpus_; }

    /// For each node, when it has room for its part of `shape` if every job runs to its limit:
    /// 0 if it has now, and perhaps `never`. Valid until the next call.
    [[nodiscard]] std::span<const Tick> ready_times(const Shape& shape);

    /// Whether enough nodes have room now and stay open past `until`.
    [[nodiscard]] bool fits(const Shape& shape, std::span<const Tick> closing, Tick until);

    /// When backfill finds the room that comes free at `time`. Slurm tries a job after batches of
    /// ends on the partition's nodes that are not `closing`, in windows that grow from the first.
    [[nodiscard]] Tick noticed(Tick time, const Shape& shape, std::span<const Tick> closing) const;

    /// Some of `nodes`, by what they will have free at `time` if every job runs to its limit.
    /// The result lasts until the next call.
    [[nodiscard]] std::span<const Index> choose(std::span<const Index> nodes, std::uint32_t count,
                                                Tick time);

    /// Takes some of those nodes, for a shape that `fits`.
    void occupy(Index job, const Shape& shape, std::span<const Tick> closing, Tick until,
                std::vector<Index>& nodes);

    void release(Index job, std::span<const Index> nodes);

private:
    struct Allocation {
        Tick until;
        Index job;
        Amount held;
    };
    /// The ready times for one need, good up to a point in `changes_`.
    struct ReadyTimes {
        Index partition = no_index;
        Amount each;
        std::size_t changes_seen = 0;
        std::vector<Tick> ready;
    };

    [[nodiscard]] Tick ready_time(Index node, const Shape& shape) const;
    void note_change(Index node) { changes_[change_count_++ & (changes_.size() - 1)] = node; }

    const Scenario& scenario_;
    std::vector<Amount> free_;
    std::uint64_t free_cpus_ = 0;
    /// By node, soonest limit first.
    std::vector<std::vector<Allocation>> allocations_;
    /// By partition and node.
    std::vector<std::vector<bool>> members_;
    /// A ring of the nodes that changed last; its size is a power of two.
    std::vector<Index> changes_;
    std::size_t change_count_ = 0;
    /// A cache, addressed by a hash of the need.
    std::vector<ReadyTimes> cache_;
    /// Each running job's limit, and its first node.
    std::multiset<std::pair<Tick, Index>> limits_;
    std::vector<Index> choices_;
    std::vector<Candidate> candidates_;
    NodeChooser chooser_;
};

}  // namespace fairway::simulator
