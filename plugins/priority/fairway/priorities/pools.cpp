// SPDX-License-Identifier: GPL-2.0-or-later
#include "priorities/pools.hpp"

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>

#include "engine/pools.hpp"
#include "log.hpp"
#include "records/locks.hpp"

namespace fairway::plugin {

bool PoolsInForce::has_shares() const {
    return std::ranges::any_of(pools, [](const UsagePool& pool) { return !pool.shares.empty(); });
}

PoolsInForce find_pools(const Cluster& base) {
    if (base.settings.parameters.pools.empty()) return {};
    Cluster site{.settings = base.settings, .tables = base.tables};
    std::vector<std::uint32_t> tres_ids;
    {
        const ControllerLock partitions{read_jobs};
        slurm::for_each<part_record_t>(
            part_list, [&](const auto& it) { site.partitions.push_back({.name = it.name}); });
        const AccountsLock accounts{read_usage};
        tres_ids.reserve(g_tres_count);
        site.tres.assign(assoc_mgr_tres_name_array, assoc_mgr_tres_name_array + g_tres_count);
        for (Index at = 0; at < g_tres_count; ++at)
            tres_ids.push_back(assoc_mgr_tres_array[at]->id);
    }
    for (const PoolProblem& problem : put_pools_in_force(site))
        log_error(problem.message(site.tables));
    if (site.pools.empty()) return {};

    PoolsInForce result{.pools = std::move(site.pools)};
    auto by_partition = std::make_shared<PositionsByName>();
    for (Index at = default_pool + 1; at < result.pools.size(); ++at) {
        const UsagePool& pool = result.pools[at];
        const std::uint32_t id = tres_ids[pool.tres];
        result.carriers.tres.push_back({.id = id, .name = pool.name});
        for (const std::string& partition : pool.partitions) {
            if (!by_partition->emplace(partition, at).second) continue;
            result.carriers.members.push_back({.partition = partition, .tres = id});
        }
    }
    result.by_partition = std::move(by_partition);
    return result;
}

}  // namespace fairway::plugin
