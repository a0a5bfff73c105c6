// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/cluster.hpp"
#include "model/job.hpp"
#include "model/standing.hpp"

namespace fairway {

/// The priority of an association, partition or QOS.
struct Rating {
    std::uint32_t raw = 0;
    /// Over the highest of its kind: 0 to 1.
    double normalised = 0;
};

/// What a job's association, partition, QOS and cluster contribute to its factors. The plugin
/// reads it from Slurm's live records, so that an edit counts at once.
struct JobContext {
    /// The association's fair-share factor in `pool`, from real usage: 0 to 1.
    double fair_share = 0;
    Rating association;
    Rating partition;
    Rating qos;
    Seconds partition_max_time = unlimited_time;
    std::span<const std::uint64_t> partition_tres;
    std::uint32_t cluster_nodes = 0;
    std::uint32_t cluster_cpus = 0;
    /// The partition's.
    Index pool = default_pool;
};

/// Makes contexts from plain data. The arguments must outlive it and the contexts.
class JobContexts {
public:
    /// `pools` is indexed like the cluster's. Unless it is empty, it takes the place of
    /// `standings`.
    JobContexts(const Cluster& cluster, const Standings& standings,
                std::span<const RatedPool> pools = {});

    [[nodiscard]] JobContext operator()(const Job& job) const;

private:
    const Cluster* cluster_;
    const Standings* standings_;
    std::span<const RatedPool> pools_;
    std::uint32_t top_association_ = 0;
    std::uint32_t top_partition_ = 0;
    std::uint32_t top_qos_ = 0;
};

}  // namespace fairway
