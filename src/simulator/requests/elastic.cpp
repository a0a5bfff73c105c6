// SPDX-License-Identifier: GPL-2.0-or-later
#include "simulator/requests/elastic.hpp"

#include <algorithm>
#include <functional>
#include <utility>

namespace fairway::simulator {
namespace {

std::uint32_t as_count(std::uint64_t amount) {
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(amount, any_number));
}

/// What is left of `total` once `used` is gone.
std::uint64_t rest_of(std::uint64_t total, std::uint64_t used) {
    return total - std::min(total, used);
}

}  // namespace

Elastic::Elastic(const Scenario& scenario, const JobShape& shape, Index partition)
    : scenario_(&scenario),
      partition_(partition),
      demand_(demand_of(scenario.site, shape, partition)),
      totals_{demand_.min_nodes, demand_.min_nodes, demand_.max_nodes, demand_.cpus},
      whole_nodes_(std::exchange(demand_.whole_nodes, false) || scenario.scheduler.whole_nodes) {
    // A job that names no count of tasks has one on each node.
    if (shape.tasks == 0 && shape.cpus == std::uint64_t{shape.cpus_per_task} * demand_.min_nodes) {
        demand_.cpus_per_task = std::max(shape.cpus_per_task, 1U);
    }
    std::uint64_t gpus = 0;
    std::uint64_t gpus_each = 0;
    for (std::size_t at = 0; at < shape.gres.size(); ++at) {
        const GresRequest& asked = shape.gres[at];
        if (asked.name != "gpu") continue;
        gpus += demand_.gres[at].in_all;
        gpus_each += demand_.gres[at].on_each_node;
        if (asked.per == GresPer::task) gpus_per_task_ = as_count(asked.count);
        if (asked.per == GresPer::job) totals_.gpus = gpus;
    }
    least_gpus_ = as_count(gpus_each);
    least_cpus_ = as_count(std::max(demand_.cpus_per_node, gpus_each * demand_.cpus_per_gpu));
    totals_.cpus = std::max(totals_.cpus, gpus * demand_.cpus_per_gpu);
    if (shape.tasks_per_node > 0 && demand_.cpus_per_gpu == 0) {
        most_cpus_ = std::max(least_cpus_,
                              as_count(std::uint64_t{shape.tasks_per_node} * shape.cpus_per_task));
    }
    // With -N 2-4, Slurm gives a job as many as it can.
    if (shape.max_nodes > demand_.min_nodes &&
        !has_implied_max_nodes(shape, scenario.site.slurm_version)) {
        const std::uint32_t most =
            shape.tasks > 0 ? std::min(shape.max_nodes, shape.tasks) : shape.max_nodes;
        totals_.wanted_nodes = std::max(most, totals_.min_nodes);
        totals_.max_nodes = std::max(totals_.max_nodes, totals_.wanted_nodes);
    }
}

std::uint32_t Elastic::gpus_for(std::uint32_t cpus) const {
    const std::uint64_t tasks = cpus / demand_.cpus_per_task;
    return std::max(least_gpus_, as_count(tasks * gpus_per_task_));
}

Amount Elastic::given(Index node, std::uint32_t cpus, std::uint32_t gpus) const {
    const NodeAllocation allocation =
        allocation_on(demand_, scenario_->described(node), cpus, gpus);
    const bool counts_memory = demand_.counts_memory && scenario_->scheduler.counts_memory;
    return {as_count(allocation.cpus), gpus, counts_memory ? allocation.memory_mb : 0};
}

Candidate Elastic::offer(Index node, const Amount& room) const {
    Candidate result{node, scenario_->nodes[node].weight, 0};
    const auto fits = [&](std::uint32_t cpus) {
        return room.holds(given(node, cpus, gpus_for(cpus)));
    };
    if (!fits(least_cpus_)) return result;
    const std::uint32_t step = demand_.cpus_per_task;
    std::uint32_t tasks = least_cpus_ / step;
    std::uint32_t most = std::min(room.cpus, most_cpus_) / step;
    if (most > tasks && fits(most * step)) tasks = most;
    while (tasks < most) {
        const std::uint32_t middle = (tasks + most + 1) / 2;
        if (fits(middle * step)) {
            tasks = middle;
        } else {
            most = middle - 1;
        }
    }
    result.free_cpus = std::max(tasks * step, least_cpus_);
    result.free_gpus = gpus_for(result.free_cpus);
    while (result.free_gpus < totals_.gpus &&
           room.holds(given(node, result.free_cpus, result.free_gpus + 1)) &&
           std::uint64_t{result.free_gpus + 1} * demand_.cpus_per_gpu <= result.free_cpus) {
        ++result.free_gpus;
    }
    return result;
}

void Elastic::spread(std::span<const Candidate> chosen, std::vector<Share>& shares) const {
    std::uint64_t cpus_left = totals_.cpus;
    std::uint64_t gpus_left = totals_.gpus;
    std::uint64_t later = chosen.size();
    for (const Candidate& each : chosen) {
        --later;
        const std::uint32_t cpus = std::clamp(as_count(rest_of(cpus_left, later * least_cpus_)),
                                              least_cpus_, each.free_cpus);
        const std::uint32_t gpus = std::clamp(as_count(rest_of(gpus_left, later * least_gpus_)),
                                              gpus_for(cpus), each.free_gpus);
        cpus_left = rest_of(cpus_left, cpus);
        gpus_left = rest_of(gpus_left, gpus);
        shares.push_back({each.node, given(each.node, cpus, gpus)});
    }
}

std::uint32_t Elastic::fewest_nodes(const NodeFilter& filter) const {
    std::vector<std::pair<Candidate, std::uint32_t>> offers;
    std::uint64_t able = 0;
    for (const NodeFilter::Kind& kind : filter.kinds) {
        const Candidate most = offer(kind.node, scenario_->nodes[kind.node].size);
        if (most.free_cpus == 0) continue;
        offers.emplace_back(most, kind.count);
        able += kind.count;
    }
    const auto nodes_for = [&](std::uint64_t total, std::uint32_t Candidate::*amount) {
        std::ranges::sort(offers, std::greater{},
                          [&](const auto& each) { return each.first.*amount; });
        std::uint64_t nodes = 0;
        for (const auto& [most, count] : offers) {
            const std::uint64_t each = most.*amount;
            if (each == 0) break;
            const auto taken = std::min<std::uint64_t>(count, (total + each - 1) / each);
            nodes += taken;
            total = rest_of(total, taken * each);
        }
        return total == 0 ? nodes : able + 1;
    };
    const std::uint64_t nodes = std::max<std::uint64_t>(
        {totals_.min_nodes, filter.required.size(), nodes_for(totals_.cpus, &Candidate::free_cpus),
         nodes_for(totals_.gpus, &Candidate::free_gpus)});
    return nodes <= std::min<std::uint64_t>(able, totals_.max_nodes) ? as_count(nodes) : 0;
}

Shape Elastic::shape_on(const NodeFilter& filter) const {
    Shape shape{.partition = partition_,
                .nodes = fewest_nodes(filter),
                .whole_nodes = whole_nodes_,
                .filter = &filter,
                .cpus_per_task = demand_.cpus_per_task,
                .most_cpus = most_cpus_};
    const std::uint64_t nodes = shape.nodes;
    bool is_rigid = totals_.wanted_nodes <= nodes && totals_.cpus <= nodes * least_cpus_ &&
                    totals_.gpus <= nodes * least_gpus_;
    bool is_first = true;
    for (const NodeFilter::Kind& kind : filter.kinds) {
        const Amount least = given(kind.node, least_cpus_, gpus_for(least_cpus_));
        if (std::exchange(is_first, false)) shape.each = least;
        is_rigid = is_rigid && least == shape.each;
        shape.each.cpus = std::min(shape.each.cpus, least.cpus);
        shape.each.memory_mb = std::min(shape.each.memory_mb, least.memory_mb);
    }
    if (!is_rigid) shape.elastic = this;
    return shape;
}

}  // namespace fairway::simulator
