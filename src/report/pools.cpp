// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/pools.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "base/closest_name.hpp"
#include "base/text.hpp"
#include "base/wording.hpp"
#include "config/parameters.hpp"
#include "engine/policy.hpp"
#include "engine/pools.hpp"
#include "model/credentials.hpp"

namespace fairway {
namespace {

/// Why a pool that PriorityParameters has is not in force; empty if it has none such.
std::string why_pool_is_idle(const Snapshot& snapshot, const std::string& name) {
    const auto has_it = [&](const Parameters& parameters) {
        return std::ranges::count(parameters.pools, name, &PoolSetting::name) > 0;
    };
    if (has_it(snapshot.cluster.settings.parameters)) {
        Cluster site{.settings = snapshot.cluster.settings, .tres = snapshot.cluster.tres};
        for (const PoolProblem& problem : put_pools_in_force(site)) {
            if (problem.ignored_pool == name) return problem.text;
        }
    }
    const auto written = parse_parameters(snapshot.setting("PriorityParameters"), policy_names());
    if (has_it(written.parameters)) {
        return fmt::format(
            "pool {} is not in force, as slurmctld does not run Fairway; set "
            "PriorityType=priority/fairway and restart it",
            name);
    }
    for (const std::string& problem : written.problems) {
        if (lower_case(problem).find("'pool=" + name + ':') != std::string::npos) return problem;
    }
    return {};
}

}  // namespace

Index find_pool(const Snapshot& snapshot, std::string_view typed) {
    const std::vector<UsagePool>& pools = snapshot.cluster.pools;
    if (const Index pool = pool_named(pools, typed); pool != no_index) return pool;
    if (!snapshot.has_settings) {
        throw std::runtime_error(
            "the file does not say which pools there are; give the slurm.conf with --config");
    }
    const std::string name = lower_case(typed);
    if (name == default_pool_name) return no_index;
    if (const std::string cause = why_pool_is_idle(snapshot, name); !cause.empty())
        throw std::runtime_error(cause);
    std::vector<std::string> names;
    names.reserve(pools.size());
    for (const UsagePool& pool : pools) names.push_back(pool.name);
    const std::string hint = did_you_mean(typed, names);
    throw std::runtime_error(fmt::format("there is no pool {}{}", excerpt(typed),
                                         names.empty()
                                             ? "; PriorityParameters=pool=NAME:PARTITION makes one"
                                         : hint.empty() ? "; the pools are " + listed(names)
                                                        : hint));
}

std::vector<std::string> partitions_of_pool(const Cluster& cluster, Index pool) {
    if (pool != default_pool) return cluster.pools[pool].partitions;
    std::vector<std::string> names;
    for (const Partition& partition : cluster.partitions) {
        if (partition.pool == default_pool) names.push_back(partition.name);
    }
    return names;
}

std::string pool_title(const Cluster& cluster, Index pool) {
    std::string title =
        pool == default_pool ? "The default pool" : "Pool " + cluster.pools[pool].name;
    const std::vector<std::string> names = partitions_of_pool(cluster, pool);
    if (names.empty()) return title;
    return fmt::format("{} (partition{} {})", title, names.size() > 1 ? "s" : "", listed(names));
}

}  // namespace fairway
