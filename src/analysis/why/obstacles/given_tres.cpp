// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/why/obstacles/given_tres.hpp"

#include <algorithm>
#include <optional>

#include "core/billing.hpp"

namespace fairway::why {
namespace {

/// On one of the nodes that could take the job; empty if there is none.
std::optional<NodeAllocation> allocation_in(const NodeFitter& fitter, const Fit& fit,
                                            Estimate estimate) {
    const auto pick = [&](std::uint64_t a, std::uint64_t b) {
        return estimate == Estimate::least ? std::min(a, b) : std::max(a, b);
    };
    const Demand& demand = fit.demand;
    std::optional<NodeAllocation> result;
    for (const NodeRun& run : fit.candidates) {
        const NodeAllocation here =
            allocation_on(demand, fitter.nodes()[run.first],
                          std::max(demand.cpus_per_node, demand.min_nodes > 1 ? 0 : demand.cpus));
        result = result ? NodeAllocation{pick(result->cpus, here.cpus),
                                         pick(result->memory_mb, here.memory_mb)}
                        : here;
    }
    return result;
}

}  // namespace

std::vector<std::uint64_t> given_tres(const Cluster& cluster, const NodeFitter& fitter,
                                      const JobRecord& job, const Placement& placement,
                                      const Fit& fit, Estimate estimate) {
    std::vector<std::uint64_t> tres = job.tres;
    tres.resize(cluster.tres.size());
    if (const auto each = job.shape ? allocation_in(fitter, fit, estimate) : std::nullopt) {
        const Demand& demand = fit.demand;
        std::uint64_t& cpus = tres[tres_index::cpu];
        cpus = std::max(cpus, each->cpus * demand.min_nodes);
        // The reported memory is the default of one partition, and is stale after an update.
        if (demand.memory.per == MemoryPer::cpu) {
            tres[tres_index::memory] = demand.memory.mb * cpus;
        } else if (demand.memory.per == MemoryPer::node &&
                   (demand.memory.mb > 0 || demand.counts_memory)) {
            tres[tres_index::memory] = each->memory_mb * demand.min_nodes;
        }
    }
    // The reported billing is for one partition too, which may be one that the job has left.
    const bool knows_weights =
        placement.partition != no_index && cluster.partitions[placement.partition].rules;
    if ((job.shape && knows_weights) || tres != job.tres ||
        placement.partition != job.job.partition || job.placements.size() > 1) {
        tres[tres_index::billing] = static_cast<std::uint64_t>(
            std::clamp(billing_rate(cluster, placement.partition, tres), 0.0, 0x1p63));
    }
    return tres;
}

}  // namespace fairway::why
