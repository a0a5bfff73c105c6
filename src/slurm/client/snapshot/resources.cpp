// SPDX-License-Identifier: GPL-2.0-or-later
#include <algorithm>
#include <cerrno>
#include <optional>
#include <span>
#include <utility>

#include "slurm/client/connection.hpp"
#include "slurm/client/snapshot/parts.hpp"
#include "slurm/compat/list.hpp"
#include "slurm/compat/nodes.hpp"

namespace fairway::client {
namespace {

void copy_node_details(const node_info_t& info, const Cluster& cluster, LiveNode& live) {
    const auto has = [&](auto flag) { return (info.node_state & flag) != 0; };
    Node& node = live.node;
    node.reason = text_of(info.reason);
    // A node that was just resumed has the flag, and no boot time, yet takes jobs at once. So
    // does one that is being powered up.
    node.responding = !has(NODE_STATE_NO_RESPOND) || has(NODE_STATE_POWERING_UP) ||
                      (info.boot_time == 0 && info.slurmd_start_time != 0);
    node.powered_down = has(NODE_STATE_POWERED_DOWN);
    node.reserved = has(NODE_STATE_RES);
    node.in_maintenance = has(NODE_STATE_MAINT);
    node.weight = info.weight;
    node.activity = has(NODE_STATE_REBOOT_ISSUED)   ? NodeActivity::rebooting
                    : has(NODE_STATE_POWERING_DOWN) ? NodeActivity::powering_down
                    : has(NODE_STATE_COMPLETING)    ? NodeActivity::completing
                                                    : NodeActivity::none;
    node.sockets = info.sockets;
    node.cores_per_socket = info.cores;
    node.threads_per_core = info.threads;
    node.system_memory_mb = info.mem_spec_limit;
    if (info.owner != NO_VAL) node.owner = info.owner;
    node.tres = tres_counts(text_of(info.tres_fmt_str), cluster.tres);
    if (const std::string held = slurm::allocated_tres(info); !held.empty()) {
        node.allocated = tres_counts(held, cluster.tres);
    }
    node.features = names_in(text_of(info.features));
    live.gres = text_of(info.gres);
    live.gres_used = text_of(info.gres_used);
}

PartitionRules rules_of(const partition_info_t& info) {
    const auto has = [&](auto flag) { return (info.flags & flag) != 0; };
    const auto limit = [](std::uint32_t count) {
        return count < NO_VAL ? std::optional{count} : std::nullopt;
    };
    const auto memory = [](std::uint64_t stored) {
        return stored != 0 ? std::optional{memory_request(stored)} : std::nullopt;
    };
    PartitionRules rules{.accepts_jobs = (info.state_up & PARTITION_SUBMIT) != 0,
                         .root_only = has(PART_FLAG_ROOT_ONLY),
                         .requires_reservation = has(PART_FLAG_REQ_RESV),
                         .allow_accounts = allowed_names(text_of(info.allow_accounts)),
                         .deny_accounts = names_in(text_of(info.deny_accounts)),
                         .allow_qos = allowed_names(text_of(info.allow_qos)),
                         .deny_qos = names_in(text_of(info.deny_qos)),
                         .allow_groups = allowed_names(text_of(info.allow_groups)),
                         .min_nodes = info.min_nodes,
                         .max_nodes = limit(info.max_nodes),
                         .max_cpus_per_node = limit(info.max_cpus_per_node),
                         .default_memory = memory(info.def_mem_per_cpu),
                         .max_memory = memory(info.max_mem_per_cpu),
                         .select_parameters = slurm::select_parameters(info.cr_type),
                         .jobs_per_cpu = std::max(1U, info.max_share & ~unsigned{SHARED_FORCE}),
                         .forces_sharing = (info.max_share & SHARED_FORCE) != 0,
                         .exclusive_user = has(PART_FLAG_EXCLUSIVE_USER)};
    if (info.over_time_limit != NO_VAL16) {
        rules.over_time_limit = info.over_time_limit == INFINITE16
                                    ? unlimited_time
                                    : from_minutes(info.over_time_limit);
    }
    slurm::for_each<job_defaults_t>(info.job_defaults_list, [&](const job_defaults_t& entry) {
        if (entry.type == JOB_DEF_MEM_PER_GPU) rules.default_mb_per_gpu = entry.value;
        if (entry.type == JOB_DEF_CPU_PER_GPU) {
            rules.default_cpus_per_gpu = static_cast<std::uint32_t>(entry.value);
        }
    });
    return rules;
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
            .tres = tres_counts(text_of(info.tres_fmt_str), cluster.tres),
            .exclusive = (info.max_share & ~SHARED_FORCE) == 0,
            .preempts_by_priority = slurm::has_priority_preemption(info.preempt_mode),
            .rules = rules_of(info),
            .preempt_mode = slurm::preempt_mode(info.preempt_mode),
            .grace_time = Seconds{info.grace_time}};
}

/// `node_inx` holds the first and last position of each range, and then -1.
std::vector<NodeRange> node_ranges(const std::int32_t* bounds) {
    std::vector<NodeRange> ranges;
    for (; bounds != nullptr && bounds[0] >= 0; bounds += 2) {
        ranges.push_back({static_cast<Index>(bounds[0]), static_cast<Index>(bounds[1])});
    }
    return ranges;
}

std::map<std::string, std::uint32_t> reserved_cores(const reserve_info_t& info) {
    std::map<std::string, std::uint32_t> cores;
    for (const resv_core_spec_t& node : std::span{info.core_spec, info.core_spec_cnt}) {
        cores[std::string{text_of(node.node_name)}] += count_in_ranges(text_of(node.core_id));
    }
    return cores;
}

Reservation as_reservation(const reserve_info_t& info, const Cluster& cluster,
                           const NameIndex& partitions) {
    const auto has = [&](std::uint64_t flag) { return (info.flags & flag) != 0; };
    return {.name = std::string{text_of(info.name)},
            .start = from_epoch(info.start_time),
            .end = from_epoch(info.end_time),
            .repeats = has(RESERVE_FLAG_HOURLY)    ? Recurrence::hourly
                       : has(RESERVE_FLAG_DAILY)   ? Recurrence::daily
                       : has(RESERVE_FLAG_WEEKDAY) ? Recurrence::weekday
                       : has(RESERVE_FLAG_WEEKEND) ? Recurrence::weekend
                       : has(RESERVE_FLAG_WEEKLY)  ? Recurrence::weekly
                                                   : Recurrence::none,
            .nodes = std::string{text_of(info.node_list)},
            .whole_nodes = info.core_spec_cnt == 0,
            .tres = tres_counts(text_of(info.tres_str), cluster.tres),
            .licences = std::string{text_of(info.licenses)},
            .partition = partitions(text_of(info.partition)),
            .users = names_in(text_of(info.users)),
            .accounts = names_in(text_of(info.accounts)),
            .groups = names_in(text_of(info.groups)),
            .maintenance = has(RESERVE_FLAG_MAINT),
            .flexible = has(RESERVE_FLAG_FLEX),
            .magnetic = has(RESERVE_FLAG_MAGNETIC),
            .any_nodes = has(RESERVE_FLAG_ANY_NODES),
            .floating = has(RESERVE_FLAG_TIME_FLOAT),
            .overlaps = has(RESERVE_FLAG_OVERLAP),
            .cores = reserved_cores(info)};
}

}  // namespace

void read_nodes(bool in_detail, LiveReading& reading) {
    // SHOW_DETAIL has the controller write out each node's GRES in use, which is slow.
    const auto shown = static_cast<std::uint16_t>(SHOW_ALL | SHOW_FUTURE | SHOW_LOCAL |
                                                  (in_detail ? SHOW_DETAIL : 0));
    node_info_msg_t* info = nullptr;
    if (slurm_load_node(0, &info, shown) != SLURM_SUCCESS) {
        if (errno != ESLURM_ACCESS_DENIED) throw_controller_error("the nodes");
        return;
    }
    const auto reply = owned(info, slurm_free_node_info_msg);
    const Cluster& cluster = reading.snapshot.cluster;
    std::vector<LiveNode>& nodes = reading.nodes.emplace(info->record_count);
    for (std::size_t at = 0; at < nodes.size(); ++at) {
        const node_info_t& record = info->node_array[at];
        if (text_of(record.name).empty()) continue;
        if (in_detail) copy_node_details(record, cluster, nodes[at]);
        Node& node = nodes[at].node;
        node.name = record.name;
        node.state = slurm::node_state(record.node_state);
        node.disk_mb = record.tmp_disk;
        node.tres.resize(cluster.tres.size());
        node.tres[tres_index::cpu] = record.cpus_efctv;
        node.tres[tres_index::memory] = record.real_memory;
        node.tres[tres_index::node] = 1;
    }
}

void read_partitions(LiveReading& reading) {
    partition_info_msg_t* info = nullptr;
    if (slurm_load_partitions(0, &info, SHOW_ALL | SHOW_LOCAL) != SLURM_SUCCESS) {
        if (errno != ESLURM_ACCESS_DENIED) throw_controller_error("the partitions");
        return;
    }
    const auto reply = owned(info, slurm_free_partition_info_msg);
    Cluster& cluster = reading.snapshot.cluster;
    const NameIndex qos{cluster.qos};
    std::vector<LivePartition>& partitions = reading.partitions.emplace();
    for (const partition_info_t& record : std::span{info->partition_array, info->record_count}) {
        cluster.partitions.push_back(as_partition(record, cluster, qos));
        partitions.push_back({std::string{text_of(record.billing_weights_str)},
                              node_ranges(record.node_inx), record.total_nodes, record.total_cpus});
    }
}

void read_reservations(Snapshot& snapshot) {
    reserve_info_msg_t* info = nullptr;
    if (slurm_load_reservations(0, &info) != SLURM_SUCCESS) {
        throw_controller_error("the reservations");
    }
    const auto reply = owned(info, slurm_free_reservation_info_msg);
    const NameIndex partitions{snapshot.cluster.partitions};
    std::vector<Reservation>& reservations = snapshot.reservations.emplace();
    for (const reserve_info_t& record : std::span{info->reservation_array, info->record_count}) {
        reservations.push_back(as_reservation(record, snapshot.cluster, partitions));
    }
}

void read_licences(Snapshot& snapshot) {
    license_info_msg_t* info = nullptr;
    if (slurm_load_licenses(0, &info, SHOW_ALL) != SLURM_SUCCESS) {
        throw_controller_error("the licences");
    }
    const auto reply = owned(info, slurm_free_license_info_msg);
    std::vector<Licence>& licences = snapshot.licences.emplace();
    for (const slurm_license_info_t& record : std::span{info->lic_array, info->num_lic}) {
        licences.push_back(
            {std::string{text_of(record.name)}, record.total, record.in_use, record.reserved});
    }
}

}  // namespace fairway::client
