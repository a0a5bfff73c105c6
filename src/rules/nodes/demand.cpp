// SPDX-License-Identifier: GPL-2.0-or-later
#include "rules/nodes/demand.hpp"

#include <algorithm>
#include <optional>

#include "base/text.hpp"

namespace fairway {
namespace {

constexpr std::uint64_t divided_up(std::uint64_t number, std::uint64_t divisor) {
    return (number + divisor - 1) / divisor;
}

const PartitionRules& rules_in(const Partition& partition) {
    static const PartitionRules none;
    return partition.rules ? *partition.rules : none;
}

/// DefCpuPerGPU or DefMemPerGPU for the whole cluster; 0 if there is none.
template <typename Number>
Number job_default(const Snapshot& snapshot, std::string_view key) {
    for (const std::string_view entry : split(snapshot.setting("JobDefaults"), ',')) {
        const std::size_t equals = entry.find('=');
        if (equal_ignoring_case(entry.substr(0, equals), key)) {
            return parse_number<Number>(entry.substr(equals + 1)).value_or(0);
        }
    }
    return parse_number<Number>(snapshot.setting(key)).value_or(0);
}

void set_counts(const Snapshot& snapshot, const JobShape& shape, const PartitionRules& rules,
                Demand& demand) {
    demand.min_nodes = std::max(shape.min_nodes, 1U);
    if (shape.tasks_per_node > 0) {
        const auto nodes =
            static_cast<std::uint32_t>(divided_up(shape.tasks, shape.tasks_per_node));
        demand.min_nodes = std::max(demand.min_nodes, nodes);
    }
    const std::uint32_t most =
        shape.max_nodes > 0 ? shape.max_nodes : rules.max_nodes.value_or(any_number);
    demand.max_nodes = std::max(demand.min_nodes, most);
    demand.cpus = shape.cpus;
    demand.cpus_per_node = std::max(shape.cpus_per_node, 1U);
    // Otherwise its CPUs are not those of its tasks, as under --overcommit or --mincpus.
    const std::uint32_t each = std::max(shape.cpus_per_task, 1U);
    if (shape.cpus == std::uint64_t{shape.tasks} * each && shape.tasks >= demand.min_nodes) {
        demand.cpus_per_task = each;
        // Later releases add nodes for --gpus even where that makes more nodes than tasks.
        if (snapshot.slurm_version < "23" ||
            std::ranges::count(shape.gres, GresPer::job, &GresRequest::per) == 0) {
            demand.max_nodes = std::min(demand.max_nodes, shape.tasks);
        }
    }
    // Slurm adds nodes only for CPUs or GRES that the fewest nodes cannot give.
    const bool has_totals = std::ranges::any_of(shape.gres, [](const GresRequest& gres) {
        return gres.per == GresPer::job || gres.per == GresPer::task;
    });
    if (!has_totals && demand.cpus <= demand.cpus_per_node * demand.min_nodes) {
        demand.max_nodes = demand.min_nodes;
    }
    demand.cpus_per_node = std::max<std::uint64_t>(
        {demand.cpus_per_node, demand.cpus_per_task, demand.max_nodes == 1 ? demand.cpus : 0});
    demand.max_cpus_per_node = rules.max_cpus_per_node.value_or(any_number);
    demand.threads_needed = shape.threads_per_core;
    if (shape.threads_per_core > 0) demand.threads_used = shape.threads_per_core;
    if (shape.tasks_per_core > 0) {
        demand.threads_used = std::clamp(shape.tasks_per_core * each, 1U, demand.threads_used);
    }
}

void set_gres(const JobShape& shape, Demand& demand) {
    for (const GresRequest& asked : shape.gres) {
        // A job gets at least one on each of its nodes.
        GresDemand gres{asked.name, asked.type, asked.per == GresPer::job ? 1 : asked.count};
        gres.in_all = asked.per == GresPer::job    ? asked.count
                      : asked.per == GresPer::task ? asked.count * std::max(shape.tasks, 1U)
                                                   : asked.count * demand.min_nodes;
        if (demand.max_nodes == 1) gres.on_each_node = gres.in_all;
        demand.gres.push_back(std::move(gres));
    }
}

void set_sharing(const Snapshot& snapshot, const JobShape& shape, const Partition& partition,
                 Demand& demand) {
    const PartitionRules& rules = rules_in(partition);
    const std::string_view plugin = snapshot.setting("SelectType");
    const std::string parameters =
        lower_case(rules.select_parameters.empty() ? snapshot.setting("SelectTypeParameters")
                                                   : std::string_view{rules.select_parameters});
    const auto has = [&](std::string_view word) {
        return parameters.find(word) < parameters.size();
    };
    demand.counts_memory = has("memory") || (plugin.empty() && parameters.empty());
    demand.whole_cores = has("cr_core") || has("cr_socket");
    const bool linear = plugin.ends_with("linear");
    const bool exclusive = partition.exclusive || (shape.sharing == Sharing::exclusive);
    demand.whole_nodes = exclusive || linear;
    // Under CR_Memory alone, no job has CPUs to itself.
    demand.shares_cpus = (rules.jobs_per_cpu > 1 &&
                          (rules.forces_sharing || shape.sharing == Sharing::oversubscribe)) ||
                         (!exclusive && !linear && has("cr_memory"));
    if (linear) demand.max_cpus_per_node = any_number;
    const bool oversubscribes =
        rules.forces_sharing || (rules.jobs_per_cpu > 1 && shape.sharing == Sharing::oversubscribe);
    const std::vector<Partition>& all = snapshot.cluster.partitions;
    for (Index at = 0; at < all.size() && partition.rules && !linear; ++at) {
        if (&all[at] == &partition || !all[at].rules) continue;
        const bool shares = all[at].rules->jobs_per_cpu > 1;
        if (oversubscribes ? !shares && !all[at].rules->forces_sharing : shares)
            demand.apart_from.push_back(at);
    }
    demand.same_user = rules.exclusive_user || shape.sharing == Sharing::same_user;
    const std::string labels = lower_case(snapshot.setting("MCSParameters"));
    if (std::ranges::count(words_of(labels, ",:"), "select") > 0) demand.unmodelled = "MCS labels";
    if (shape.sharing == Sharing::same_class) demand.unmodelled = "its kind of --exclusive";
    if (shape.has_other_options) demand.unmodelled = "its options on sockets, cores or topology";
}

}  // namespace

std::optional<MemoryRequest> default_memory(const Snapshot& snapshot, const Partition& partition,
                                            bool has_gpus) {
    if (!partition.rules) return std::nullopt;
    const PartitionRules& rules = *partition.rules;
    if (has_gpus) {
        const auto mb = rules.default_mb_per_gpu > 0
                            ? rules.default_mb_per_gpu
                            : job_default<std::uint64_t>(snapshot, "DefMemPerGPU");
        if (mb > 0) return MemoryRequest{mb, MemoryPer::gpu};
    }
    if (rules.default_memory) return rules.default_memory;
    const auto number = [&](std::string_view key) {
        return parse_number<std::uint64_t>(snapshot.setting(key)).value_or(0);
    };
    if (const auto mb = number("DefMemPerCPU")) return MemoryRequest{mb, MemoryPer::cpu};
    if (!snapshot.knows("DefMemPerNode") || snapshot.config.empty()) return std::nullopt;
    return MemoryRequest{number("DefMemPerNode")};
}

Demand demand_of(const Snapshot& snapshot, const JobShape& shape, Index partition) {
    const Partition& where = snapshot.cluster.partitions[partition];
    Demand demand{.disk_mb = shape.disk_mb};
    set_counts(snapshot, shape, rules_in(where), demand);
    set_gres(shape, demand);
    set_sharing(snapshot, shape, where, demand);

    const bool has_gpus = std::ranges::count(demand.gres, "gpu", &GresDemand::name) > 0;
    const auto memory = shape.memory ? shape.memory : default_memory(snapshot, where, has_gpus);
    demand.memory = memory.value_or(MemoryRequest{});
    if (!memory) demand.counts_memory = false;
    demand.cpus_per_gpu = shape.cpus_per_gpu;
    if (has_gpus && shape.cpus_per_gpu == 0 && shape.cpus_per_task == 1) {
        const std::uint32_t own = rules_in(where).default_cpus_per_gpu;
        demand.cpus_per_gpu = own > 0 ? own : job_default<std::uint32_t>(snapshot, "DefCpuPerGPU");
    }
    return demand;
}

Demand least_demand_of(const Snapshot& snapshot, const JobShape& shape, Index partition) {
    JobShape least = shape;
    if (shape.max_nodes_may_be_estimate) least.max_nodes = 0;
    Demand demand = demand_of(snapshot, least, partition);
    demand.threads_used = any_number;
    demand.cpus_per_gpu = shape.cpus_per_gpu;
    demand.whole_cores = demand.whole_nodes = false;
    if (snapshot.setting("SelectTypeParameters").empty()) demand.counts_memory = false;
    return demand;
}

JobShape shape_from_totals(const Cluster& cluster, const JobRecord& job) {
    const std::uint32_t nodes = std::max(job.job.nodes, 1U);
    const auto counted = static_cast<std::uint32_t>(amount_in(job.tres, tres_index::cpu));
    JobShape shape{.min_nodes = nodes,
                   .cpus = std::max(counted > 0 ? counted : job.job.cpus, 1U),
                   .disk_mb = static_cast<std::uint32_t>(job.job.disk_mb / nodes)};
    const std::uint64_t mb = std::max(job.job.memory_mb, amount_in(job.tres, tres_index::memory));
    if (mb >= shape.cpus) shape.memory = MemoryRequest{mb / shape.cpus, MemoryPer::cpu};
    for (Index at = 0; at < job.tres.size(); ++at) {
        if (job.tres[at] == 0 || !cluster.tres[at].starts_with("gres/")) continue;
        for (GresRequest& gres : parse_gres_requests(cluster.tres[at] + ":1", GresPer::job)) {
            gres.count = job.tres[at];
            shape.gres.push_back(std::move(gres));
        }
    }
    return shape;
}

std::uint32_t cpus_per_core(const Node& node) {
    const std::uint64_t cores = std::uint64_t{node.sockets} * node.cores_per_socket;
    return amount_in(node.tres, tres_index::cpu) > cores ? std::max(node.threads_per_core, 1U) : 1;
}

std::uint64_t memory_for_jobs(const Node& node) {
    const std::uint64_t all = amount_in(node.tres, tres_index::memory);
    return all - std::min(all, node.system_memory_mb);
}

NodeAllocation allocation_on(const Demand& demand, const Node& node, std::uint64_t cpus,
                             std::uint64_t gpus) {
    if (demand.whole_nodes) {
        cpus = amount_in(node.tres, tres_index::cpu);
    } else if (demand.whole_cores) {
        const std::uint32_t threads = cpus_per_core(node);
        cpus = divided_up(cpus, std::min(threads, demand.threads_used)) * threads;
    }
    const std::uint64_t mb = demand.memory.mb;
    switch (demand.memory.per) {
        case MemoryPer::gpu: return {cpus, mb * gpus};
        case MemoryPer::node: return {cpus, mb > 0 ? mb : memory_for_jobs(node)};
        case MemoryPer::cpu: break;
    }
    // Threads that it was told to leave idle get no memory.
    const std::uint32_t threads = cpus_per_core(node);
    const bool leaves_some = demand.threads_needed > 0 && demand.threads_needed < threads;
    return {cpus, mb * (leaves_some ? divided_up(cpus, threads) * demand.threads_needed : cpus)};
}

}  // namespace fairway
