// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/why/obstacles/given_tres.hpp"

#include <algorithm>
#include <optional>
#include <string_view>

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

/// A job that gets whole nodes is given all their GRES, asked for or not.
void add_gres_of_nodes(const Cluster& cluster, const NodeFitter& fitter, const Fit& fit,
                       Estimate estimate, std::vector<std::uint64_t>& tres) {
    for (std::size_t at = 0; at < tres.size(); ++at) {
        if (!cluster.tres[at].starts_with("gres/")) continue;
        const auto held = [&](const NodeRun& run) {
            return amount_in(fitter.nodes()[run.first].tres, static_cast<Index>(at));
        };
        const auto [least, most] = std::ranges::minmax(fit.candidates, {}, held);
        const std::uint64_t each = held(estimate == Estimate::least ? least : most);
        tres[at] = std::max(tres[at], each * fit.demand.min_nodes);
    }
}

/// The controller goes on reporting a job's old GRES after its nodes or tasks were cut.
void cut_to_shape(const Cluster& cluster, const JobShape& shape, const Demand& demand,
                  std::vector<std::uint64_t>& tres) {
    const auto has_no_total = [&](const GresRequest& gres) {
        return gres.per == GresPer::socket || (gres.per == GresPer::task && shape.tasks == 0);
    };
    if (demand.gres.empty() || std::ranges::any_of(shape.gres, has_no_total)) return;
    for (std::size_t at = 0; at < tres.size(); ++at) {
        if (tres[at] == 0 || !cluster.tres[at].starts_with("gres/")) continue;
        const std::string_view name = std::string_view{cluster.tres[at]}.substr(5);
        std::uint64_t count = 0;
        for (const GresDemand& gres : demand.gres) {
            if (name == gres.name || name == gres.name + ':' + gres.type) count += gres.in_all;
        }
        if (count > 0) tres[at] = std::min(tres[at], count);
    }
}

}  // namespace

std::vector<std::uint64_t> given_tres(const Cluster& cluster, const NodeFitter& fitter,
                                      const JobRecord& job, const Placement& placement,
                                      const Fit& fit, Estimate estimate) {
    std::vector<std::uint64_t> tres = job.tres;
    tres.resize(cluster.tres.size());
    // One that is not yet submitted has no id, and its TRES are already what it would be given.
    if (job.shape && job.job.id != 0) cut_to_shape(cluster, *job.shape, fit.demand, tres);
    if (const auto each = job.shape ? allocation_in(fitter, fit, estimate) : std::nullopt) {
        const Demand& demand = fit.demand;
        std::uint64_t& cpus = tres[tres_index::cpu];
        cpus = std::max(cpus, each->cpus * demand.min_nodes);
        if (demand.whole_nodes) add_gres_of_nodes(cluster, fitter, fit, estimate, tres);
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
