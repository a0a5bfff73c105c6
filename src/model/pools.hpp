// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/units.hpp"

// A pool is a set of partitions with its own usage and its own fair-share figures.

namespace fairway {

/// The pool of all partitions that no other names. Where there are pools, it is the first.
inline constexpr Index default_pool = 0;
inline constexpr std::string_view default_pool_name = "default";

/// `pool=NAME:PARTITION+PARTITION`, as it was written.
struct PoolSetting {
    /// In lower case.
    std::string name;
    std::vector<std::string> partitions;

    bool operator==(const PoolSetting&) const = default;
};

/// A line of fairway.conf that gives other shares in a pool. The names are in lower case.
struct PoolShare {
    /// Empty for a user in all accounts.
    std::string account;
    /// Empty for an account.
    std::string user;
    /// May be `parent_shares`.
    std::uint32_t shares = 1;
    std::size_t line = 0;
};

/// A pool that is in force.
struct UsagePool {
    std::string name;
    /// Empty for the default pool. No partition is in two pools.
    std::vector<std::string> partitions;
    /// The position in `Cluster::tres` of the TRES that carries its usage; `no_index` for the
    /// default pool, and for one that is only simulated.
    Index tres = no_index;
    std::vector<PoolShare> shares;
};

/// What the TRES `license/pool_NAME` carry, whether or not their pools are in force.
struct PoolUsage {
    /// By NAME. Each is indexed like the tree, with the usage of all descendants, and may end early
    /// where the rest is 0.
    std::map<std::string, std::vector<Usage>, std::less<>> by_pool;
    /// The source cut each figure down to a multiple of this; 0 if it did not.
    Usage resolution = 0;
};

/// "license/pool_NAME".
[[nodiscard]] std::string pool_tres_name(std::string_view pool);
/// NAME in lower case for such a TRES; empty for any other.
[[nodiscard]] std::string pool_carried_by(std::string_view tres);

/// The position of the pool that has this partition; `default_pool` if none names it.
[[nodiscard]] Index pool_of_partition(std::span<const UsagePool> pools, std::string_view partition);
/// In any letter case; `no_index` if there is none.
[[nodiscard]] Index pool_named(std::span<const UsagePool> pools, std::string_view name);

}  // namespace fairway
