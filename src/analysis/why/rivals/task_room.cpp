// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/why/rivals/task_room.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "analysis/why/obstacles/given_tres.hpp"
#include "rules/job_limits.hpp"
#include "rules/nodes/fitter.hpp"
#include "rules/time_limit.hpp"

namespace fairway::why {
namespace {

/// One resource of a node, of which each task takes the same amount.
struct NodeResource {
    /// `no_index` if Slurm does not track it, so that a job does not show how much it holds.
    Index tres = no_index;
    double needed = 0;
    double total = 0;
    double free = 0;
};

std::vector<NodeResource> resources_for(const Cluster& cluster, const Demand& demand,
                                        const Node& node) {
    const auto on_one_node = [&](std::uint64_t all, std::uint64_t least) {
        return std::max((all + demand.min_nodes - 1) / std::max(demand.min_nodes, 1U), least);
    };
    std::vector<NodeResource> resources;
    const auto add = [&](Index tres, std::uint64_t needed, std::uint64_t total,
                         std::uint64_t used) {
        if (needed == 0) return;
        resources.push_back({tres, static_cast<double>(needed), static_cast<double>(total),
                             static_cast<double>(total - std::min(total, used))});
    };
    std::uint64_t gpus = 0;
    for (const GresDemand& wanted : demand.gres) {
        Gres sum;
        for (const Gres& gres : node.gres) {
            if (gres.name != wanted.name || (!wanted.type.empty() && gres.type != wanted.type))
                continue;
            sum.count += gres.count;
            sum.allocated += gres.allocated;
        }
        const auto tracked = std::ranges::find(cluster.tres, "gres/" + wanted.name);
        const std::uint64_t needed = on_one_node(wanted.in_all, wanted.on_each_node);
        add(tracked == cluster.tres.end() ? no_index
                                          : static_cast<Index>(tracked - cluster.tres.begin()),
            needed, sum.count, sum.allocated);
        if (wanted.name == "gpu") gpus += needed;
    }
    const NodeAllocation given = allocation_on(
        demand, node,
        on_one_node(demand.cpus, std::max(demand.cpus_per_node, demand.cpus_per_gpu * gpus)), gpus);
    add(tres_index::cpu, given.cpus,
        std::min<std::uint64_t>(amount_in(node.tres, tres_index::cpu), demand.max_cpus_per_node),
        amount_in(node.allocated, tres_index::cpu));
    if (demand.counts_memory)
        add(tres_index::memory, given.memory_mb, memory_for_jobs(node),
            amount_in(node.allocated, tres_index::memory));
    return resources;
}

/// Adds a moment for each task that the node holds. A job's share of it is taken to be an even one.
void add_room(std::vector<NodeResource> resources, std::vector<const JobRecord*> jobs,
              const JobRecord& task, Time now, std::uint32_t wanted, std::vector<Time>& moments) {
    const std::size_t others = moments.size();
    const auto note_room = [&](Time moment) {
        double tasks = wanted;
        for (const NodeResource& each : resources)
            tasks = std::min(tasks, std::floor(each.free / each.needed));
        moments.resize(std::max(moments.size(), others + static_cast<std::size_t>(tasks)), moment);
    };
    note_room(now);
    std::ranges::sort(jobs, {}, [&](const JobRecord* job) { return latest_end(*job, now); });
    for (std::size_t at = 0; at < jobs.size() && latest_end(*jobs[at], now) != Time::max(); ++at) {
        const JobRecord& job = *jobs[at];
        for (NodeResource& each : resources) {
            const double held = job.array_id == task.array_id
                                    ? each.needed
                                    : static_cast<double>(amount_in(job.tres, each.tres)) /
                                          std::max(job.job.nodes, 1U);
            each.free = at + 1 == jobs.size() ? each.total : std::min(each.free + held, each.total);
        }
        note_room(latest_end(job, now));
    }
}

}  // namespace

Time latest_end(const JobRecord& job, Time now) {
    const Seconds limit = bounded_or(job.job.time_limit, Seconds{0});
    if (limit == Seconds{0}) return Time::max();
    return std::max(job.end != no_time ? job.end : job.job.start + limit, now);
}

std::optional<std::vector<Time>> room_on_nodes(const Inquiry& inquiry, const QueueEntry& entry,
                                               std::uint32_t wanted) {
    const Fit& fit = inquiry.finder.fit(*entry.job, *entry.placement);
    if (fit.verdict != FitVerdict::fits || fit.demand.shares_cpus || !inquiry.snapshot.whole_queue)
        return std::nullopt;
    const NodeTable& nodes = inquiry.finder.fitter().nodes();
    std::vector<Time> moments;
    for (const NodeRun& run : one_by_one(fit.open)) {
        const auto jobs = nodes.jobs_on(run.first);
        add_room(resources_for(inquiry.cluster, fit.demand, nodes[run.first]),
                 {jobs.begin(), jobs.end()}, *entry.job, inquiry.snapshot.taken, wanted, moments);
    }
    std::ranges::sort(moments);
    // A task on several nodes has room when the last of them has.
    std::vector<Time> for_tasks;
    const std::size_t width = std::max(fit.demand.min_nodes, 1U);
    for (std::size_t at = width; at <= moments.size(); at += width)
        for_tasks.push_back(moments[at - 1]);
    if (for_tasks.empty()) return std::nullopt;
    return for_tasks;
}

std::optional<std::uint32_t> tasks_allowed(const Inquiry& inquiry, const QueueEntry& entry,
                                           const JobArray& array) {
    double most = array.throttle > 0 ? array.throttle : HUGE_VAL;
    if (enforcement_in_force(inquiry.snapshot) != Enforcement::none) {
        const JobRecord& job = *entry.job;
        const ObstacleFinder& finder = inquiry.finder;
        const std::vector<std::uint64_t> tres =
            given_tres(inquiry.cluster, finder.fitter(), job, *entry.placement,
                       finder.fit(job, *entry.placement), Estimate::least);
        const JobLimits limits = limits_of(inquiry.cluster, job.view(*entry.placement));
        for (const Bound& bound : limits.at(LimitStage::running)) {
            // Tasks that share a node count once against a limit on nodes.
            const bool paces =
                bound.kind->measure == LimitMeasure::running_jobs ||
                (bound.kind->measure == LimitMeasure::tres && bound.tres != tres_index::node);
            if (!paces || bound.overridden || bound.kind->scope == LimitScope::job ||
                amount_of(bound, tres) == 0)
                continue;
            most = std::min(most, std::floor(bound.limit / amount_of(bound, tres)));
        }
    }
    if (!(most < no_index)) return std::nullopt;
    return static_cast<std::uint32_t>(most);
}

}  // namespace fairway::why
