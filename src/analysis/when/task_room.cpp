// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/when/task_room.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/why/obstacles/given_tres.hpp"
#include "rules/job_limits.hpp"
#include "rules/nodes/fitter.hpp"

namespace fairway::when {
namespace {

std::uint64_t tasks_on_idle_node(const Demand& demand, const Node& node) {
    const auto on_one_node = [&](std::uint64_t all, std::uint64_t least) {
        return std::max((all + demand.min_nodes - 1) / std::max(demand.min_nodes, 1U), least);
    };
    std::uint64_t tasks = any_number;
    const auto share = [&](std::uint64_t total, std::uint64_t needed) {
        if (needed > 0) tasks = std::min(tasks, total / needed);
    };
    std::uint64_t gpus = 0;
    for (const GresDemand& wanted : demand.gres) {
        std::uint64_t total = 0;
        for (const Gres& gres : node.gres) {
            if (gres.name == wanted.name && (wanted.type.empty() || gres.type == wanted.type))
                total += gres.count;
        }
        const std::uint64_t needed = on_one_node(wanted.in_all, wanted.on_each_node);
        share(total, needed);
        if (wanted.name == "gpu") gpus += needed;
    }
    const NodeAllocation given = allocation_on(
        demand, node,
        on_one_node(demand.cpus, std::max(demand.cpus_per_node, demand.cpus_per_gpu * gpus)), gpus);
    share(std::min<std::uint64_t>(amount_in(node.tres, tres_index::cpu), demand.max_cpus_per_node),
          given.cpus);
    if (demand.counts_memory) share(memory_for_jobs(node), given.memory_mb);
    return tasks;
}

/// 0 if that cannot be told.
std::uint64_t tasks_on_idle_nodes(const NodeTable& nodes, const Fit& fit) {
    if (fit.verdict != FitVerdict::fits || fit.demand.shares_cpus) return 0;
    std::uint64_t parts = 0;
    for (const NodeRun& run : one_by_one(fit.open))
        parts += tasks_on_idle_node(fit.demand, nodes[run.first]);
    return parts / std::max(fit.demand.min_nodes, 1U);
}

}  // namespace

const JobArray* array_of(const why::Inquiry& inquiry, const JobRecord& job) {
    return job.array_id != 0 ? inquiry.finder.related().array(job.array_id) : nullptr;
}

std::uint32_t tasks_before(const JobRecord& job, std::uint32_t task) {
    std::uint64_t count = 0;
    for (const TaskRange& range : task_ranges(job)) {
        if (range.first < task)
            count += (std::min(range.last, task - 1) - range.first) / range.step + 1;
    }
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(count, task_count(job)));
}

std::uint32_t tasks_before(const JobArray& array, std::uint32_t task) {
    std::uint64_t count = 0;
    for (const JobRecord* record : array.pending) {
        if (record->hold == Hold::none) count += tasks_before(*record, task);
    }
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(count, task));
}

bool is_listed(const JobRecord& job, std::uint32_t task) {
    if (!is_cut_short(job)) return true;
    const std::vector<TaskRange> ranges = task_ranges(job);
    return !ranges.empty() && task <= ranges.back().last;
}

std::optional<std::uint32_t> tasks_allowed(const why::Inquiry& inquiry, const JobRecord& job,
                                           const Placement& placement) {
    const JobArray* const array = array_of(inquiry, job);
    const std::uint32_t throttle = array != nullptr ? array->throttle : job.array_throttle;
    double most = throttle > 0 ? throttle : HUGE_VAL;
    if (enforcement_in_force(inquiry.snapshot) != Enforcement::none) {
        const why::ObstacleFinder& finder = inquiry.finder;
        const std::vector<std::uint64_t> tres =
            why::given_tres(inquiry.cluster, finder.fitter(), job, placement,
                            finder.fit(job, placement), why::Estimate::least);
        const JobLimits limits = limits_of(inquiry.cluster, job.view(placement));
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

std::optional<std::uint32_t> tasks_at_once(const why::Inquiry& inquiry, const JobRecord& job,
                                           const Placement& placement) {
    const std::optional<std::uint32_t> allowed = tasks_allowed(inquiry, job, placement);
    const JobArray* const array = array_of(inquiry, job);
    std::uint64_t room = 0;
    if (!inquiry.snapshot.nodes) {
        room = array != nullptr ? array->running.size() : 0;
    } else if (job.placements.size() == 1) {
        room = tasks_on_idle_nodes(inquiry.finder.fitter().nodes(),
                                   inquiry.finder.fit(job, placement));
    }
    if (room == 0) return allowed;
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(room, allowed.value_or(any_number)));
}

}  // namespace fairway::when
