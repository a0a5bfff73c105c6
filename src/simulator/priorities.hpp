// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "engine/policy.hpp"
#include "simulator/floor.hpp"

namespace fairway::simulator {

/// Stands in for the plugin: it charges usage and asks the policy for priorities.
class Priorities {
public:
    /// Both must outlive it. It keeps the usage in `cluster.tree`. Throws as `make_policy` does.
    Priorities(Cluster& cluster, Floor& floor);

    [[nodiscard]] bool follows_queue() const { return traits_.follows_queue; }

    /// Decays and charges usage up to now, works out fair share, and ranks.
    void cycle();

    /// The priority of a job that came since the last ranking.
    [[nodiscard]] std::uint32_t place(const Job& job) const;

    /// Keeps the rest of a job that ends now for the next cycle to charge.
    void note_end(const LiveJob& job);

private:
    struct Run {
        Job job;
        Claim claim;
        Tick from;
        Tick until;
    };

    /// Returns the tick from which running time counts: the last cycle, or a reset since.
    Tick decay();
    /// Gives every waiting job a new priority, and sorts the queue.
    void rank();

    Cluster& cluster_;
    Floor& floor_;
    std::unique_ptr<Policy> policy_;
    Traits traits_;
    Standings standings_;
    JobContexts contexts_;
    std::shared_ptr<const Ranking> ranking_;
    Tick last_cycle_ = 0;
    std::vector<Run> ended_;
    std::vector<Job> ranked_jobs_;
};

}  // namespace fairway::simulator
