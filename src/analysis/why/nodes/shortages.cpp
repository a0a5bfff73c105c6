// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <numeric>
#include <utility>

#include "analysis/why/nodes/parts.hpp"
#include "base/wording.hpp"
#include "rules/job_names.hpp"

namespace fairway::why::nodes {
namespace {

/// "4", or "4,000 MB".
std::string figure(const Shortage& shortage, std::uint64_t amount) {
    const bool is_size = shortage.what == Scarce::memory || shortage.what == Scarce::disk;
    return grouped(static_cast<double>(amount)) + (is_size ? " MB" : "");
}

/// "4 CPUs", or "4,000 MB of memory".
std::string need_in_words(const Shortage& shortage) {
    const auto count = static_cast<double>(shortage.needed);
    switch (shortage.what) {
        case Scarce::memory: return figure(shortage, shortage.needed) + " of memory";
        case Scarce::disk: return figure(shortage, shortage.needed) + " of temporary disk";
        case Scarce::threads: return counted(count, "thread") + " a core";
        case Scarce::cpus: return counted(count, "CPU");
        case Scarce::gres:
            if (shortage.gres == "gpu") return counted(count, "GPU");
            return fmt::format("{} of gres/{}", grouped(count), shortage.gres);
        default: return counted(count, "node");
    }
}

std::string resource_name(const Shortage& shortage) {
    switch (shortage.what) {
        case Scarce::cpus:
        case Scarce::idle_node: return "cpu";
        case Scarce::memory: return "mem";
        case Scarce::disk: return "tmp";
        case Scarce::threads: return "threads";
        case Scarce::gres: return "gres/" + shortage.gres;
        default: return "node";
    }
}

/// "on one node", "on each of 3 nodes", "on node c1" or "on at most 2 nodes"; with a space before.
std::string where_needed(const Attempt& attempt, const Shortage& shortage) {
    const Demand& demand = attempt.fit.demand;
    if (shortage.required) return " on node " + attempt.node(shortage.node).name;
    if (shortage.node != no_index) {
        if (demand.min_nodes > 1) return fmt::format(" on each of {} nodes", demand.min_nodes);
        return demand.max_nodes == 1 ? " on one node" : " on each node";
    }
    if (shortage.what == Scarce::nodes || demand.max_nodes >= shortage.fitting) return "";
    return " on at most " + counted(demand.max_nodes, "node");
}

Obstacle with_figures(const Attempt& attempt, ObstacleKind kind, const Shortage& shortage) {
    Obstacle obstacle{.kind = kind, .resource = resource_name(shortage)};
    obstacle.figures = {{"needed", shortage.needed},
                        {"available", shortage.available},
                        {"short", shortage.needed - shortage.available}};
    if (shortage.node != no_index) obstacle.nodes = {attempt.node(shortage.node).name};
    if (!attempt.job.required_nodes.empty()) {
        obstacle.changes.push_back({.drop_required_nodes = true});
    }
    const Demand& demand = attempt.fit.demand;
    if (shortage.fitting > 0 && shortage.fitting < demand.min_nodes) {
        obstacle.changes.push_back({.nodes = shortage.fitting});
    }
    if (shortage.available == 0) return obstacle;
    const bool on_each = shortage.node != no_index;
    if (shortage.what == Scarce::cpus && (!on_each || demand.max_nodes == demand.min_nodes)) {
        const std::uint64_t cpus = shortage.available * (on_each ? demand.min_nodes : 1);
        obstacle.changes.push_back({.cpus = static_cast<std::uint32_t>(cpus)});
    }
    if (shortage.what == Scarce::memory && on_each &&
        (demand.memory.per == MemoryPer::node || demand.max_nodes == 1)) {
        obstacle.changes.push_back({.memory_per_node_mb = shortage.available});
    }
    if (shortage.what == Scarce::gres)
        obstacle.changes.push_back({.gres_count = shortage.available});
    if (shortage.what == Scarce::nodes) {
        obstacle.changes.push_back({.nodes = static_cast<std::uint32_t>(shortage.available)});
    }
    return obstacle;
}

/// The nodes that a verdict was reached on.
std::string scope_of(const Attempt& attempt) {
    std::string partition = fmt::format(
        "partition {}", partition_name(attempt.snapshot.cluster, attempt.placement.partition));
    switch (attempt.fit.verdict) {
        case FitVerdict::too_many_excluded:
            if (attempt.job.excluded_nodes.empty()) {
                return fmt::format("the part of {} in its --nodelist", partition);
            }
            return fmt::format("{} without the excluded {}", partition, attempt.job.excluded_nodes);
        case FitVerdict::features_too_rare:
            return fmt::format("the part of {} with the features {}", partition,
                               attempt.job.features);
        case FitVerdict::reservation_too_small:
            return fmt::format("the part of {} in its reservation {}", partition,
                               attempt.fit.reservation->name);
        default: return partition;
    }
}

std::string too_small_in_words(const Attempt& attempt, const Shortage& shortage) {
    const std::string scope = scope_of(attempt);
    if (attempt.fit.verdict == FitVerdict::features_too_rare && shortage.what == Scarce::nodes &&
        shortage.available == 0) {
        const std::string needs = "it needs the features " + attempt.job.features;
        if (shortage.required)
            return fmt::format("{}, which node {} lacks", needs, attempt.node(shortage.node).name);
        return fmt::format("{}, which no node that it may use in partition {} has", needs,
                           partition_name(attempt.snapshot.cluster, attempt.placement.partition));
    }
    const std::string has = figure(shortage, shortage.available);
    if (shortage.required && shortage.what == Scarce::nodes) {
        return fmt::format("it needs node {}, and {} does not have that node",
                           attempt.node(shortage.node).name, scope);
    }
    if (shortage.what == Scarce::nodes && shortage.available == 0) {
        return fmt::format("{} has no nodes", scope);
    }
    const std::string needs =
        "it needs " + need_in_words(shortage) + where_needed(attempt, shortage);
    if (shortage.required) return fmt::format("{}, which can give it {}", needs, has);
    if (shortage.node == no_index) {
        return fmt::format("{}, and {} {} {}", needs, scope,
                           shortage.what == Scarce::nodes ? "has" : "can give it", has);
    }
    if (shortage.fitting > 0) {
        return fmt::format("{}, and {} has only {} like that", needs, scope,
                           counted(shortage.fitting, "node"));
    }
    if (shortage.available == 0) return fmt::format("{}, and {} has none", needs, scope);
    return fmt::format("{}, and the most that {} can give it is {}, on {}", needs, scope, has,
                       attempt.node(shortage.node).name);
}

/// "c1, the only node that fits it," or "c1, which comes closest,", and how many have room.
std::string closest_in_words(const Attempt& attempt, const Shortage& shortage) {
    const std::string& name = attempt.node(shortage.node).name;
    if (size_of(attempt.fit.candidates) == 1) return name + ", the only node that fits it,";
    if (shortage.fitting == 0) return name + ", which comes closest,";
    return fmt::format("there is room on only {}; {}, which comes next,", shortage.fitting, name);
}

/// For a node whose jobs leave no room for this one, whatever is free.
std::string taken_in_words(const Attempt& attempt, const Shortage& shortage) {
    const std::string& name = attempt.node(shortage.node).name;
    const Demand& demand = attempt.fit.demand;
    const std::string nodes = shortage.required       ? "node " + name
                              : demand.min_nodes > 1  ? counted(demand.min_nodes, "node")
                              : demand.max_nodes == 1 ? "a node"
                                                      : "nodes";
    const std::string subject = shortage.required ? name : closest_in_words(attempt, shortage);
    if (shortage.what == Scarce::idle_node) {
        return fmt::format("it needs {} to itself, and {} has {} of its {} free: {} short", nodes,
                           subject, shortage.available,
                           counted(static_cast<double>(shortage.needed), "CPU"),
                           shortage.needed - shortage.available);
    }
    return fmt::format(
        "it needs {}, and {} {}", nodes, subject,
        shortage.what == Scarce::clean_node ? "is still cleaning up after a job"
        : shortage.what == Scarce::unmixed_node
            ? "has jobs of a partition whose OverSubscribe differs, which it cannot join"
        : demand.same_user ? "has another user's jobs, with which it does not share"
                           : "is kept for one other user's jobs");
}

std::string busy_in_words(const Attempt& attempt, const Shortage& shortage) {
    if (shortage.what >= Scarce::idle_node) return taken_in_words(attempt, shortage);
    const std::string needs =
        "it needs " + need_in_words(shortage) + where_needed(attempt, shortage);
    const std::string has = figure(shortage, shortage.available);
    const std::string gap = figure(shortage, shortage.needed - shortage.available) + " short";
    if (shortage.required) return fmt::format("{}, which has {} free: {}", needs, has, gap);
    if (shortage.node == no_index) {
        return fmt::format("{}, and the nodes that fit it have {} free for it: {}", needs, has,
                           gap);
    }
    return fmt::format("{}, and {} has {} free: {}", needs, closest_in_words(attempt, shortage),
                       has, gap);
}

/// The required nodes of `pool`, and its first `count` others.
NodePool first_nodes(const NodePool& pool, std::uint32_t count) {
    NodePool first;
    for (NodeRun run : pool) {
        if (!run.required) {
            run.count = std::min(run.count, count);
            count -= run.count;
        }
        if (run.count > 0) first.push_back(run);
    }
    return first;
}

/// Enough nodes to hold the job once they are empty, with the one that the shortage is about.
NodePool nodes_to_clear(const Attempt& attempt, const NodePool& pool, const Shortage& shortage) {
    const Demand& demand = attempt.fit.demand;
    NodePool closest = shortage.node != no_index ? NodePool{{shortage.node, 1}} : NodePool{};
    if (!closest.empty() && demand.max_nodes == 1) return closest;
    std::uint32_t enough = size_of(pool);
    for (std::uint32_t fewest = 0; fewest < enough;) {
        const std::uint32_t middle = std::midpoint(fewest, enough);
        if (shortage_in(attempt.fitter.nodes(), first_nodes(pool, middle), demand)) {
            fewest = middle + 1;
        } else {
            enough = middle;
        }
    }
    NodePool nodes = one_by_one(first_nodes(pool, enough));
    if (!closest.empty() && !overlap(nodes, closest)) nodes.push_back(closest.front());
    return nodes;
}

/// Whether a running job has any of what is short, as far as its TRES show.
bool holds_some(const Cluster& cluster, const JobRecord& job, const Shortage& shortage) {
    if (shortage.what != Scarce::gres) return !job.suspended || shortage.what != Scarce::cpus;
    const std::string name = "gres/" + shortage.gres.substr(0, shortage.gres.find(':'));
    const auto tres = std::ranges::find(cluster.tres, name);
    return tres == cluster.tres.end() ||
           amount_in(job.tres, static_cast<Index>(tres - cluster.tres.begin())) > 0;
}

void note_preemptable(const Attempt& attempt, Obstacle& obstacle) {
    const Snapshot& snapshot = attempt.snapshot;
    std::vector<std::string> labels;
    Time from = no_time;
    const bool by_qos = snapshot.queue_rules.preemption == Preemption::qos;
    const auto victims =
        attempt.victims.find(by_qos ? attempt.placement.qos : attempt.placement.partition);
    if (victims == attempt.victims.end()) return;
    for (const JobRecord* holder : obstacle.jobs) {
        const Index kind = by_qos ? holder->job.qos : holder->job.partition;
        if (holder->preemptable == no_time || !std::ranges::binary_search(victims->second, kind))
            continue;
        labels.push_back(job_label(*holder));
        from = std::max(from, holder->preemptable);
    }
    if (labels.empty()) return;
    obstacle.details.push_back(fmt::format(
        "It may preempt {}{}.", named("job", std::move(labels)),
        from > snapshot.taken ? ", once PreemptExemptTime ends " + moment(from, snapshot.taken)
                              : ""));
}

}  // namespace

Obstacle too_small(const Attempt& attempt) {
    const Fit& fit = attempt.fit;
    Obstacle obstacle = with_figures(attempt, ObstacleKind::no_node_fits, *fit.shortage);
    obstacle.text = too_small_in_words(attempt, *fit.shortage);
    obstacle.never = fit.never;
    if (fit.demand.min_nodes == any_number) {
        obstacle.details.emplace_back(
            "Slurm recorded that number of nodes by mistake. Submit the job again, to partitions "
            "that admit it.");
    }
    if (fit.verdict == FitVerdict::features_too_rare) obstacle.resource = "features";
    if (fit.shortage->what == Scarce::cpus && fit.shortage->available > 0 &&
        fit.shortage->available % std::max(fit.demand.max_cpus_per_node, 1U) == 0) {
        obstacle.details.push_back(
            fmt::format("The partition has MaxCPUsPerNode={}.", fit.demand.max_cpus_per_node));
    }
    return obstacle;
}

Obstacle busy_nodes(const Attempt& attempt, const NodePool& pool, const Shortage& shortage) {
    Obstacle obstacle = with_figures(attempt, ObstacleKind::resources, shortage);
    obstacle.text = busy_in_words(attempt, shortage);
    if (attempt.fit.reservation != nullptr) {
        obstacle.reservation = attempt.fit.reservation->name;
        obstacle.text = fmt::format("in reservation {} {}", obstacle.reservation, obstacle.text);
        obstacle.changes.push_back({.drop_reservation = true});
    }
    obstacle.nodes.clear();
    std::vector<const JobRecord*> holders;
    const NodePool to_clear = nodes_to_clear(attempt, pool, shortage);
    for (const NodeRun& run : to_clear) {
        const auto jobs = attempt.fitter.nodes().jobs_on(run.first);
        if (jobs.empty() && attempt.node(run.first).allocated.empty() &&
            run.first != shortage.node) {
            continue;
        }
        obstacle.nodes.push_back(attempt.node(run.first).name);
        std::ranges::copy_if(jobs, std::back_inserter(holders), [&](const JobRecord* job) {
            return holds_some(attempt.snapshot.cluster, *job, shortage);
        });
    }
    name_holders(attempt.snapshot, std::move(holders), obstacle);
    if (!shortage.required && size_of(pool) > size_of(to_clear)) {
        obstacle.details.emplace_back("Other nodes that fit it may come free sooner.");
    }
    const Demand& demand = attempt.fit.demand;
    if (shortage.what == Scarce::memory && demand.memory.mb == 0) {
        obstacle.details.emplace_back(
            "It needs all of a node's memory, as a job does with --mem=0, or with no --mem where "
            "there is no default.");
    }
    if (shortage.what == Scarce::cpus && demand.max_cpus_per_node != any_number) {
        obstacle.details.push_back(fmt::format(
            "The partition's jobs together get at most {} of a node's CPUs (MaxCPUsPerNode).",
            demand.max_cpus_per_node));
    }
    note_preemptable(attempt, obstacle);
    return obstacle;
}

}  // namespace fairway::why::nodes
