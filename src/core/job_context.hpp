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
    /// The association's fair-share factor, from real usage: 0 to 1.
    double fair_share = 0;
    Rating association;
    Rating partition;
    Rating qos;
    Seconds partition_max_time = unlimited_time;
    std::span<const std::uint64_t> partition_tres;
    std::uint32_t cluster_nodes = 0;
    std::uint32_t cluster_cpus = 0;
};

/// Makes contexts from plain data. Both arguments must outlive it and the contexts.
class JobContexts {
public:
    JobContexts(const Cluster& cluster, const Standings& standings);

    [[nodiscard]] JobContext operator()(const Job& job) const;

private:
    const Cluster* cluster_;
    const Standings* standings_;
    std::uint32_t top_association_ = 0;
    std::uint32_t top_partition_ = 0;
    std::uint32_t top_qos_ = 0;
};

}  // namespace fairway
