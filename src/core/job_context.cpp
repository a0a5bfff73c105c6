// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/job_context.hpp"

#include <algorithm>

#include "core/levels.hpp"

namespace fairway {

JobContexts::JobContexts(const Cluster& cluster, const Standings& standings,
                         std::span<const RatedPool> pools)
    : cluster_(&cluster), standings_(&standings), pools_(pools) {
    for (const auto& row : cluster.tree)
        top_association_ = std::max(top_association_, row.priority);
    for (const auto& row : cluster.partitions) {
        top_partition_ = std::max(top_partition_, row.job_factor);
    }
    for (const auto& row : cluster.qos) top_qos_ = std::max(top_qos_, row.priority);
}

JobContext JobContexts::operator()(const Job& job) const {
    const auto rate = [](std::uint32_t raw, std::uint32_t top) {
        return Rating{raw, fraction(raw, top)};
    };
    JobContext context{.cluster_nodes = cluster_->capacity.nodes,
                       .cluster_cpus = cluster_->capacity.cpus};
    const Standings* standings = standings_;
    if (!pools_.empty()) {
        context.pool = cluster_->pool_of(job.partition);
        standings = &pools_[context.pool].standings;
    }
    if (job.association != no_index) {
        context.fair_share = standings->rows[job.association].job_factor;
        context.association = rate(cluster_->tree[job.association].priority, top_association_);
    }
    if (job.partition != no_index) {
        const Partition& partition = cluster_->partitions[job.partition];
        context.partition = rate(partition.job_factor, top_partition_);
        context.partition_max_time = partition.max_time;
        context.partition_tres = partition.tres;
    }
    if (job.qos != no_index) context.qos = rate(cluster_->qos[job.qos].priority, top_qos_);
    return context;
}

}  // namespace fairway
