// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <memory>
#include <vector>

#include "ledger/ledger.hpp"
#include "model/cluster.hpp"
#include "priorities/basis.hpp"

namespace fairway::plugin {

/// The pools that slurmctld's TRES allow. All is empty without any.
struct PoolsInForce {
    std::vector<UsagePool> pools;
    PoolCarriers carriers;
    /// Null without pools.
    std::shared_ptr<const PositionsByName> by_partition;

    [[nodiscard]] bool has_shares() const;
};

/// For the settings and tables of `base`. It logs what it ignores, and takes Slurm's locks itself.
[[nodiscard]] PoolsInForce find_pools(const Cluster& base);

}  // namespace fairway::plugin
