// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <compare>
#include <cstddef>
#include <span>
#include <vector>

#include "simulator/requests/shape.hpp"
#include "simulator/resources/gres_book.hpp"
#include "simulator/resources/node_chooser.hpp"
#include "simulator/tick.hpp"

namespace fairway::simulator {

/// What runs on each node, and when its time limit will free it.
class NodePool {
public:
    struct Allocation {
        Tick until;
        /// `no_index` for load whose job is not known.
        Index job;
        Amount held;
    };

    /// `scenario` must outlive it.
    explicit NodePool(const Scenario& scenario);

    [[nodiscard]] std::uint64_t free_cpus() const { return free_cpus_; }
    /// It grows with every change.
    [[nodiscard]] std::size_t changes() const { return change_count_; }
    [[nodiscard]] const Amount& free_on(Index node) const { return free_[node]; }
    /// The soonest limit comes first.
    [[nodiscard]] std::span<const Allocation> on(Index node) const { return allocations_[node]; }

    /// For each node, when it has room for its part of `shape` if every job runs to its limit:
    /// 0 if it has now, and perhaps `never`. Valid until the next call.
    [[nodiscard]] std::span<const Tick> ready_times(const Shape& shape);

    /// Likewise if jobs give way. `yields` is by job.
    void ready_times(const Shape& shape, std::span<const Yield> yields,
                     std::vector<Tick>& ready) const;

    /// What a node has free for `shape` once the jobs whose limit is at or before `time` have
    /// ended; nothing if it lacks the shape's GRES.
    [[nodiscard]] Amount room(Index node, const Shape& shape, Tick time,
                              std::span<const Yield> yields) const;

    /// Whether enough nodes have room now and stay open past `until`.
    [[nodiscard]] bool fits(const Shape& shape, std::span<const Tick> closing, Tick until);

    /// Adds some of those nodes to `shares`, for a shape that `fits`.
    void choose_now(const Shape& shape, std::span<const Tick> closing, Tick until,
                    std::vector<Share>& shares);

    /// What a job of `shape` holds of the node that is its `rank`th, if that has `room`.
    [[nodiscard]] static Amount share_of(const Shape& shape, std::uint32_t rank,
                                         const Amount& room);

    /// For `noticed`, before any job runs.
    void keep_limits() { keeps_limits_ = true; }

    /// When backfill finds the room that comes free at `time`. Slurm tries a job after batches of
    /// ends on the partition's nodes that are not `closing`, in windows that grow from the first.
    [[nodiscard]] Tick noticed(Tick time, const Shape& shape, std::span<const Tick> closing) const;

    /// Some of `nodes`, by what they will have free at `time` if every job runs to its limit.
    /// The result lasts until the next call.
    [[nodiscard]] std::span<const Index> choose(std::span<const Index> nodes, const Shape& shape,
                                                Tick time);

    /// The nodes must have the shares free.
    void occupy(Index job, std::span<const Share> shares, std::span<const GresDemand> gres,
                Tick until);
    void move_limit(Index job, std::span<const Index> nodes, Tick until);
    /// Changes how many CPUs a job holds, as when it is suspended.
    void set_cpus(Index job, Index node, std::uint32_t cpus);
    void release(Index job, std::span<const Index> nodes);

    /// A node takes no job while it has had more outages begin than end.
    void begin_outage(Index node);
    void end_outage(Index node);
    [[nodiscard]] bool is_out(Index node) const { return outages_[node] > 0; }

private:
    /// A running job's limit, and its first node.
    struct Limit {
        Tick until;
        Index node;

        auto operator<=>(const Limit&) const = default;
    };

    /// The ready times for one need, good up to a point in `changes_`.
    struct ReadyTimes {
        const NodeFilter* filter = nullptr;
        Amount each;
        bool whole_nodes = false;
        std::size_t changes_seen = 0;
        std::vector<Tick> ready;
    };

    [[nodiscard]] Tick ready_time(Index node, const Shape& shape,
                                  std::span<const Yield> yields) const;
    [[nodiscard]] std::vector<Allocation>::iterator allocation_of(Index job, Index node);
    void insert(Index node, const Allocation& allocation);
    void add_limit(Tick until, Index node);
    void drop_limit(Tick until, Index node);
    void note_change(Index node) { changes_[change_count_++ & (changes_.size() - 1)] = node; }

    const Scenario& scenario_;
    std::vector<Amount> free_;
    std::uint64_t free_cpus_ = 0;
    /// By node, soonest limit first.
    std::vector<std::vector<Allocation>> allocations_;
    std::vector<std::uint32_t> outages_;
    GresBook gres_;
    /// A ring of the nodes that changed last; its size is a power of two.
    std::vector<Index> changes_;
    std::size_t change_count_ = 0;
    /// A cache, addressed by a hash of the need.
    std::vector<ReadyTimes> cache_;
    /// In rising order.
    std::vector<Limit> limits_;
    bool keeps_limits_ = false;
    std::vector<Index> choices_;
    std::vector<Candidate> candidates_;
    NodeChooser chooser_;
};

}  // namespace fairway::simulator
