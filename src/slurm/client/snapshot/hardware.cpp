// SPDX-License-Identifier: GPL-2.0-or-later
#include <algorithm>
#include <cerrno>

#include "slurm/client/connection.hpp"
#include "slurm/client/snapshot/parts.hpp"
#include "slurm/compat/slurm.hpp"

namespace fairway::client {
namespace {

/// `node_inx` holds the first and last position of each range in rising order, and then -1.
bool have_a_node_in_common(const std::int32_t* left, const std::int32_t* right) {
    while (left != nullptr && right != nullptr && left[0] >= 0 && right[0] >= 0) {
        if (left[1] < right[0]) {
            left += 2;
        } else if (right[1] < left[0]) {
            right += 2;
        } else {
            return true;
        }
    }
    return false;
}

Partition as_partition(const partition_info_t& info, const Cluster& cluster, const NameIndex& qos) {
    return {.name = std::string{text_of(info.name)},
            .job_factor = info.priority_job_factor,
            .tier = info.priority_tier,
            .qos = qos(text_of(info.qos_char)),
            .default_time = from_minutes(info.default_time),
            .max_time = from_minutes(info.max_time),
            .up = (info.state_up & PARTITION_SCHED) != 0,
            .is_default = (info.flags & PART_FLAG_DEFAULT) != 0,
            .tres = tres_counts(text_of(info.tres_fmt_str), cluster.tres)};
}

}  // namespace

void read_nodes(Snapshot& snapshot) {
    node_info_msg_t* info = nullptr;
    if (slurm_load_node(0, &info, SHOW_ALL | SHOW_FUTURE | SHOW_LOCAL) != SLURM_SUCCESS) {
        if (errno != ESLURM_ACCESS_DENIED) throw_controller_error("the nodes");
        snapshot.unseen.emplace_back(
            "PrivateData hides the nodes, so the cluster's size is taken from its largest "
            "partition, if that can be seen.");
        return;
    }
    const auto reply = owned(info, slurm_free_node_info_msg);
    Capacity& capacity = snapshot.cluster.capacity;
    for (const node_info_t& node : std::span{info->node_array, info->record_count}) {
        if (text_of(node.name).empty()) continue;
        ++capacity.nodes;
        capacity.cpus += node.cpus;
        capacity.memory_mb += node.real_memory;
        capacity.disk_mb += node.tmp_disk;
        const std::uint32_t base = node.node_state & NODE_STATE_BASE;
        if (base != NODE_STATE_DOWN && base != NODE_STATE_FUTURE &&
            (node.node_state & NODE_STATE_DRAIN) == 0) {
            capacity.usable_cpus += node.cpus;
        }
    }
}

void read_partitions(LiveReading& reading) {
    Snapshot& snapshot = reading.snapshot;
    partition_info_msg_t* info = nullptr;
    if (slurm_load_partitions(0, &info, SHOW_ALL | SHOW_LOCAL) != SLURM_SUCCESS) {
        if (errno != ESLURM_ACCESS_DENIED) throw_controller_error("the partitions");
        snapshot.unseen.emplace_back(
            "PrivateData hides the partitions, so their PriorityTier and billing weights are left "
            "out, and the order across partitions may differ.");
        return;
    }
    const auto reply = owned(info, slurm_free_partition_info_msg);
    Cluster& cluster = snapshot.cluster;
    const NameIndex qos{cluster.qos};
    const bool nodes_seen = cluster.capacity.nodes > 0;
    const std::span<const partition_info_t> all{info->partition_array, info->record_count};
    for (const partition_info_t& partition : all) {
        cluster.partitions.push_back(as_partition(partition, cluster, qos));
        reading.billing_weights.emplace_back(text_of(partition.billing_weights_str));
        std::vector<Index>& shared = snapshot.queue_rules.shared_nodes.emplace_back();
        for (Index other = 0; other < all.size(); ++other) {
            if (&all[other] != &partition &&
                have_a_node_in_common(partition.node_inx, all[other].node_inx)) {
                shared.push_back(other);
            }
        }
        if (nodes_seen) continue;
        Capacity& capacity = cluster.capacity;
        capacity.nodes = std::max(capacity.nodes, partition.total_nodes);
        capacity.usable_cpus = capacity.cpus = std::max(capacity.cpus, partition.total_cpus);
    }
}

}  // namespace fairway::client
