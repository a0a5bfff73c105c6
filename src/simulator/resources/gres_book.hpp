// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "simulator/requests/shape.hpp"
#include "simulator/tick.hpp"

namespace fairway::simulator {

/// How much of a GRES a node has. An empty `type` stands for any.
[[nodiscard]] std::uint64_t gres_on(const Node& node, std::string_view name, std::string_view type);

/// Which jobs hold the GRES that `Amount` cannot tell: those that are not GPUs, and the GPUs of a
/// node that has several types.
class GresBook {
public:
    /// `scenario` must outlive it.
    explicit GresBook(const Scenario& scenario);

    /// When the node has `wanted` if every job runs to its limit; 0 if it has now. `yields` is by
    /// job, and may be short.
    [[nodiscard]] Tick ready_time(Index node, const GresDemand& wanted,
                                  std::span<const Yield> yields) const;

    /// What it has once the jobs whose limit is at or before `time` have ended.
    [[nodiscard]] std::uint64_t free_at(Index node, const GresDemand& wanted, Tick time,
                                        std::span<const Yield> yields) const;

    void take(Index job, const Share& share, std::span<const GresDemand> wanted, Tick until) {
        if (counted_[share.node]) take_counted(job, share, wanted, until);
    }
    void move_limit(Index job, Index node, Tick until);
    void release(Index job, Index node) {
        if (counted_[node]) std::erase_if(holds_[node], [&](Hold hold) { return hold.job == job; });
    }

private:
    struct Hold {
        Tick until;
        Index job;
        const Gres* gres;
        std::uint64_t count;
    };

    void take_counted(Index job, const Share& share, std::span<const GresDemand> wanted,
                      Tick until);
    /// Takes up to `wanted.on_each_node`, and returns how many.
    std::uint64_t take_some(Index job, Index node, const GresDemand& wanted, Tick until);

    const Scenario& scenario_;
    /// Both by node.
    std::vector<bool> counted_;
    std::vector<std::vector<Hold>> holds_;
};

}  // namespace fairway::simulator
