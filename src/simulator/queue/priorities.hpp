// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "engine/cycle.hpp"
#include "simulator/queue/lane_merge.hpp"
#include "simulator/state/state.hpp"

namespace fairway::simulator {

/// Stands in for the plugin: it charges usage and asks the policy for priorities.
class Priorities {
public:
    /// Both must outlive it. It keeps the usage in `cluster.tree`. Throws as `make_policy` does.
    /// A queue of `deep` places or more goes into `Lanes` if the policy allows, which changes only
    /// the speed.
    Priorities(Cluster& cluster, SchedulerState& state, std::size_t deep = 1024);
    Priorities(const Priorities&) = delete;
    Priorities& operator=(const Priorities&) = delete;

    [[nodiscard]] bool follows_queue() const { return ranker_.traits().follows_queue; }

    /// Takes back a snapshot's `policy_state`. Throws as `Policy::restore` does.
    void restore(std::string_view saved) { ranker_.restore(saved); }

    /// Decays and charges usage up to now, works out fair share, and ranks.
    void cycle();

    /// The priority of a job that came since the last cycle, of which there must have been one.
    [[nodiscard]] std::uint32_t place(const Job& job) const;

    /// Keeps the rest of a job that ends now for the next cycle to charge.
    void note_end(const LiveJob& live) {
        ended_.push_back({live.job, live.limited, live.charged, state_.now});
    }

private:
    struct Uncharged {
        Job job;
        LimitRequest limited;
        Tick from;
        Tick until;
    };

    /// Hands out room under accrue limits, in the last cycle's order. Returns the slots in lanes
    /// that got some.
    [[nodiscard]] std::vector<Index> offer_accrual_in_lanes();
    void rank();
    /// Adds a waiting job to `ranked_jobs_` for each pool besides that of its leading place.
    void add_other_pools(Index leader);
    void score_list();
    /// Moves places from the lanes to the list.
    void recall(std::span<const Index> slots);
    void fill_lanes();

    Cluster& cluster_;
    SchedulerState& state_;
    Ranker ranker_;
    CycleClock clock_;
    UsageBook book_;
    Standings standings_;
    /// Both are indexed like the cluster's pools. Each tree keeps its own usage.
    std::vector<RatedPool> pools_;
    std::vector<UsageBook> pool_books_;
    std::vector<Uncharged> ended_;
    std::vector<Job> ranked_jobs_;
    std::size_t deep_;
    std::optional<LaneMerge> merge_;
};

}  // namespace fairway::simulator
