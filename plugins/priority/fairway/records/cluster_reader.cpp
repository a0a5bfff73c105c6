// SPDX-License-Identifier: GPL-2.0-or-later
#include "records/cluster_reader.hpp"

#include <algorithm>

#include "config/parameters.hpp"
#include "engine/policy.hpp"
#include "ledger/runs.hpp"
#include "log.hpp"
#include "records/job_walk.hpp"
#include "rules/capacity.hpp"
#include "rules/in_force.hpp"
#include "slurm/compat/nodes.hpp"
#include "slurm/compat/record_size.hpp"
#include "slurm/compat/settings.hpp"

namespace fairway::plugin {
namespace {

void copy_nodes(Capacity& capacity) {
    const node_record_t* node = nullptr;
    for (int at = 0; (node = next_node(&at)) != nullptr; ++at) {
        slurm::check_size("node", node);
        slurm::check_size("node configuration", node->config_ptr);
        add_node(capacity, slurm::node_state(node->node_state), node->cpus_efctv,
                 node->config_ptr->real_memory, node->config_ptr->tmp_disk);
    }
    // Job sizes are measured against slurmctld's own counts, as under stock.
    capacity.nodes = slurm::node_count();
    capacity.cpus = cluster_cpus;
}

Partition partition_from(const part_record_t& record, const ClusterCopy& copy) {
    Partition partition{.name = record.name,
                        .job_factor = record.priority_job_factor,
                        .tier = record.priority_tier,
                        .max_time = std::chrono::minutes{record.max_time},
                        .up = (record.state_up & PARTITION_SCHED) != 0,
                        .is_default = (record.flags & PART_FLAG_DEFAULT) != 0};
    partition.pool = pool_of_partition(copy.cluster.pools, partition.name);
    if (record.qos_ptr != nullptr) partition.qos = copy.qos.find(record.qos_ptr->id);
    if (record.default_time != NO_VAL)
        partition.default_time = std::chrono::minutes{record.default_time};
    const std::size_t count = copy.cluster.tres.size();
    if (record.tres_cnt != nullptr) partition.tres.assign(record.tres_cnt, record.tres_cnt + count);
    if (record.billing_weights != nullptr) {
        partition.billing_weights.assign(record.billing_weights, record.billing_weights + count);
    }
    return partition;
}

}  // namespace

Settings read_settings() {
    Settings settings = slurm::priority_settings(slurm_conf);
    const auto parsed = parse_parameters(
        slurm_conf.priority_params != nullptr ? slurm_conf.priority_params : "", policy_names());
    settings.parameters = parsed.parameters;
    for (const std::string& problem : parsed.problems) log_error(problem);

    const int count = slurmctld_tres_cnt;
    const slurm::Owned<double> tres{
        slurm_get_tres_weight_array(slurm_conf.priority_weight_tres, count, /*fail=*/false)};
    if (tres) {
        settings.weights.tres.assign(tres.get(), tres.get() + count);
    } else if (slurm_conf.priority_weight_tres != nullptr && count > 0) {
        log_error(
            "ignoring PriorityWeightTRES: it names a TRES that is not in "
            "AccountingStorageTRES, or has a bad number");
    }

    const Weights configured = settings.weights;
    settings.weights = weights_in_force(configured, slurm_with_slurmdbd());
    if (settings.weights.age != configured.age) {
        log_error("ignoring PriorityWeightAge, which needs slurmdbd");
    }
    if (settings.weights.fair_share != configured.fair_share) {
        log_error("ignoring PriorityWeightFairshare, which needs slurmdbd");
    }
    return settings;
}

void complete_copy(ClusterCopy& copy) {
    Cluster& cluster = copy.cluster;
    const ControllerLock nodes{read_nodes};
    copy_nodes(cluster.capacity);
    const AccountsLock accounts{read_usage};
    cluster.tres.assign(assoc_mgr_tres_name_array, assoc_mgr_tres_name_array + slurm::tres_count());
    slurm::for_each<slurmdb_qos_rec_t>(assoc_mgr_qos_list, [&](const auto& qos) {
        copy.qos.set(qos.id, static_cast<Index>(cluster.qos.size()));
        copy.qos_ratings.push_back(rating_of(qos));
        cluster.qos.push_back({.name = qos.name,
                               .priority = qos.priority,
                               .usage_factor = qos.usage_factor >= 0 ? qos.usage_factor : 1});
    });
    slurm::for_each<part_record_t>(part_list, [&](const auto& partition) {
        copy.partitions.emplace(partition.name, static_cast<Index>(cluster.partitions.size()));
        copy.partition_ratings.push_back(rating_of(partition));
        cluster.partitions.push_back(partition_from(partition, copy));
    });
}

Queue copy_queue(const PriorityBasis& basis) {
    // Filling the memory first keeps its page faults out of the lock.
    const auto expected = static_cast<std::size_t>(list_count(job_list));
    Queue queue{std::vector<Job>(expected), std::vector<std::uint32_t>(expected)};
    queue.jobs.clear();
    queue.priorities.clear();
    const std::size_t width = basis.settings.weights.tres.size();
    queue.tres.reserve(expected * width);

    const auto is_queued = [](const job_record_t& job) {
        const bool pending = IS_JOB_PENDING((&job)) && !IS_JOB_REVOKED((&job));
        return (pending || is_running(job)) && job.details != nullptr;
    };
    const auto add = [&](const Job& job, std::uint32_t priority) {
        queue.jobs.push_back(job);
        queue.priorities.push_back(priority);
        for (std::size_t at = 0; at < width; ++at) {
            queue.tres.push_back(at < job.tres.size() ? job.tres[at] : 0);
        }
    };
    std::vector<Index> pools;
    const auto add_in_other_pools = [&](JobReader& reader, const job_record_t& record) {
        pools.assign(1, reader.context().pool);
        slurm::for_each<part_record_t>(record.part_ptr_list, [&](const auto& partition) {
            reader.move_to(partition);
            if (std::ranges::count(pools, reader.context().pool) > 0) return;
            pools.push_back(reader.context().pool);
            add(reader.job(), record.priority);
        });
    };
    const auto copy = [&](JobSlice slice) {
        const AccountsLock accounts{read_accounts};
        JobReader reader{basis, basis.ranked_at};
        for (job_record_t* const record : slice) {
            if (!is_queued(*record)) continue;
            reader.read(*record);
            add(reader.job(), record->priority);
            if (basis.pools != nullptr && !is_running(*record)) add_in_other_pools(reader, *record);
        }
    };
    walk_jobs(read_queue, prefetch_queued_record, is_queued, prefetch_queued_parts(basis), copy);
    for (std::size_t at = 0; at < queue.jobs.size(); ++at) {
        queue.jobs[at].tres = std::span{queue.tres}.subspan(at * width, width);
    }
    return queue;
}

}  // namespace fairway::plugin
