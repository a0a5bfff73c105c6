// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/cycle.hpp"
#include "ledger/ledger.hpp"
#include "priorities/basis.hpp"
#include "priorities/plan.hpp"
#include "priorities/pools.hpp"
#include "state/saved.hpp"

namespace fairway::plugin {

/// Keeps the policy in force, and feeds it. It belongs to the decay thread.
class PolicyHost {
public:
    explicit PolicyHost(state::GoodPolicy last_good) : good_(std::move(last_good)) {}

    /// Sets up the policy that `settings` name, from the fairway.conf at `path`. If that fails, it
    /// logs why and keeps the last good policy, or else multifactor.
    void configure(Settings settings, const std::string& path);

    [[nodiscard]] const Settings& settings() const { return base_.settings; }
    [[nodiscard]] Traits traits() const { return ranker_->traits(); }

    /// The first call after `configure` takes Slurm's locks.
    [[nodiscard]] const PoolsInForce& pools();
    /// Says so only once `pools` has been called.
    [[nodiscard]] bool has_pool_shares() const { return pools_ && pools_->has_shares(); }

    /// It knows of no job, and serves until the first cycle.
    [[nodiscard]] PriorityBasis first_basis();

    struct Ranked {
        PriorityBasis basis;
        Plan plan;
    };
    /// Hands the policy a cycle's charges and, if it reads one, the queue. It takes the tree and
    /// names out of `usage`, and takes Slurm's locks itself.
    [[nodiscard]] Ranked rank(UsageResult& usage);

    [[nodiscard]] state::GoodPolicy saved() const;

private:
    void adopt(Settings settings, const std::string& tables, const std::string& path);
    void fall_back(Settings settings, const std::string& path);
    void name_group(std::uint32_t id);
    [[nodiscard]] std::vector<RatedPool> rate_in_pools(const UsageResult& usage,
                                                       PriorityBasis& basis);
    void charge(const ClusterCopy& copy, const UsageResult& usage);

    state::GoodPolicy good_;
    /// The settings and tables of `ranker_`.
    Cluster base_;
    std::unique_ptr<Ranker> ranker_;
    std::map<std::uint32_t, std::string> groups_;
    std::optional<PoolsInForce> pools_;
    bool has_checked_pool_lines_ = false;
};

}  // namespace fairway::plugin
