// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "engine/dry_run/index_map.hpp"
#include "engine/policy.hpp"
#include "model/cluster.hpp"
#include "priorities/rated_associations.hpp"

namespace fairway::plugin {

struct NameHash : std::hash<std::string_view> {
    using is_transparent = void;
};
using PositionsByName = std::unordered_map<std::string, Index, NameHash, std::equal_to<>>;

/// A copy of the cluster, and where Slurm's records are in it.
struct ClusterCopy {
    Cluster cluster;
    /// By Slurm's id.
    dry_run::IndexMap qos{0};
    PositionsByName partitions;
    /// Indexed like the cluster's. They are Slurm's own, which keeps the highest priority that it
    /// has ever seen.
    std::vector<Rating> qos_ratings;
    std::vector<Rating> partition_ratings;

    /// `no_index` for one that is not in the copy.
    [[nodiscard]] Index partition_at(std::string_view name) const {
        const auto found = partitions.find(name);
        return found == partitions.end() ? no_index : found->second;
    }
};

/// What the last cycle left for slurmctld's threads to score jobs with. It never changes.
struct PriorityBasis {
    Settings settings;
    Traits traits;
    Time ranked_at = no_time;
    std::shared_ptr<const RatedAssociations> associations = std::make_shared<RatedAssociations>();
    /// The pool of each partition that is not in the default pool; null without pools.
    std::shared_ptr<const PositionsByName> pools;
    /// Only for a policy that reads the queue.
    std::shared_ptr<const ClusterCopy> copy;
    std::shared_ptr<const Ranking> ranking;
};

}  // namespace fairway::plugin
