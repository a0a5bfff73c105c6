// SPDX-License-Identifier: GPL-2.0-or-later
#include <algorithm>
#include <stdexcept>

#include "base/duration.hpp"
#include "config/slurm_values.hpp"
#include "formats/reservations.hpp"
#include "formats/slurm_conf/site.hpp"
#include "model/resources/hostlist.hpp"
#include "sources/commands/parts.hpp"

namespace fairway::commands {
namespace {

using namespace command_output;

/// A node's Comment and Extra are free text, and scontrol does not mark where they end. sinfo does,
/// so those that run over several lines can be taken out.
std::string without_remarks(std::string_view nodes, const std::string& cluster) {
    std::string text{nodes};
    const auto has = [&](std::string_view key) { return text.find(key) != std::string::npos; };
    if (!has("\n   Comment=") && !has("\n   Extra=")) return text;
    const Call sinfo{
        cluster, "sinfo", {"--all", "--noheader", "--Format=Comment:0<mark>,Extra:0<mark>"}};
    std::vector<std::string_view> remarks;
    sinfo.read([&](std::string_view listing) {
        for (SeparatedRows rows{listing, sinfo.mark(), 2}; rows.next();) {
            for (const std::string_view cell : rows.cells()) {
                if (cell.find('\n') != std::string_view::npos) remarks.push_back(cell);
            }
        }
    });
    // One may be the start of another.
    std::ranges::sort(remarks, std::greater{}, &std::string_view::size);
    for (const std::string_view remark : remarks) {
        for (const std::string key : {"\n   Comment=", "\n   Extra="}) {
            const std::string whole = key + std::string{remark};
            for (std::size_t at = 0; (at = text.find(whole, at)) != std::string::npos;) {
                text.erase(at, whole.size());
            }
        }
    }
    return text;
}

/// Its first line ends with "[who@when]", and scontrol indents the others.
std::string reason_in(std::string_view record, std::string_view mark) {
    constexpr std::string_view key = "\n   Reason=";
    constexpr std::string_view indent = "          ";
    const std::size_t start = record.find(key);
    if (start == std::string_view::npos) return "";
    const std::vector<std::string_view> lines = split(record.substr(start + key.size()), '\n');
    const std::size_t time = lines[0].find(mark);
    std::string reason{
        lines[0].substr(0, time == std::string_view::npos ? time : lines[0].rfind(" [", time))};
    for (std::size_t at = 1; at < lines.size() && lines[at].starts_with(indent); ++at) {
        reason.append("\n").append(lines[at].substr(indent.size()));
    }
    return reason;
}

void set_node_state(const Fields& fields, Node& node) {
    const std::vector<std::string_view> words = words_of(fields["State"], "+*");
    const auto has = [&](std::string_view word) { return std::ranges::count(words, word) > 0; };
    node.state = has("FUTURE")  ? NodeState::future
                 : has("DOWN")  ? NodeState::down
                 : has("FAIL")  ? NodeState::failing
                 : has("DRAIN") ? NodeState::drained
                                : NodeState::up;
    // A node that was just resumed has the flag, and no boot time, yet takes jobs at once. So
    // does one that is being powered up.
    node.responding =
        !has("NOT_RESPONDING") || has("POWERING_UP") ||
        (time_in(fields["BootTime"]) == no_time && time_in(fields["SlurmdStartTime"]) != no_time);
    node.powered_down = has("POWERED_DOWN");
    node.reserved = has("RESERVED");
    node.in_maintenance = has("MAINTENANCE");
    node.activity = has("REBOOT_ISSUED")   ? NodeActivity::rebooting
                    : has("POWERING_DOWN") ? NodeActivity::powering_down
                    : has("COMPLETING")    ? NodeActivity::completing
                                           : NodeActivity::none;
}

LiveNode node_of(const Fields& fields, const std::vector<std::string>& tres) {
    Node node{.name = std::string{fields["NodeName"]},
              .weight = fields.number("Weight"),
              .disk_mb = fields.number("TmpDisk"),
              .tres = tres_counts(fields["CfgTRES"], tres),
              .features = names_in(fields["AvailableFeatures"]),
              .sockets = fields.number("Sockets"),
              .cores_per_socket = fields.number("CoresPerSocket"),
              .threads_per_core = fields.number("ThreadsPerCore"),
              .owner = parse_number<std::uint32_t>(Bracketed{fields["Owner"]}.bracketed)};
    set_node_state(fields, node);
    node.tres[tres_index::cpu] = fields.number("CPUEfctv");
    node.tres[tres_index::memory] = fields.number<std::uint64_t>("RealMemory");
    node.tres[tres_index::node] = 1;
    if (!fields["AllocTRES"].empty()) node.allocated = tres_counts(fields["AllocTRES"], tres);
    if (fields.find("MemSpecLimit")) {
        node.system_memory_mb = fields.number<std::uint64_t>("MemSpecLimit");
    }
    return {std::move(node), std::string{fields["Gres"]},
            std::string{fields.find("GresUsed").value_or("")}};
}

std::vector<LiveNode> nodes_in(std::string_view text, std::string_view mark,
                               const std::vector<std::string>& tres) {
    std::vector<LiveNode> nodes;
    for (const std::string_view record : records_of(text, "NodeName=")) {
        // What follows this line is of no use, or free text.
        const std::size_t end = record.find('\n', record.find(" AllocTRES="));
        nodes.push_back(node_of(Fields{record.substr(0, end)}, tres));
        nodes.back().node.reason = reason_in(record, mark);
    }
    if (nodes.empty() && !text.starts_with("No nodes")) throw Unreadable("it has no node");
    return nodes;
}

/// DefMemPerCPU or DefMemPerNode for "Def"; unset for UNLIMITED.
std::optional<MemoryRequest> memory_setting(const Fields& fields, const std::string& kind) {
    const auto for_cpu = fields.find(kind + "MemPerCPU");
    const auto mb = parse_number<std::uint64_t>(for_cpu ? *for_cpu : fields[kind + "MemPerNode"]);
    if (!mb) return std::nullopt;
    return MemoryRequest{*mb, for_cpu ? MemoryPer::cpu : MemoryPer::node};
}

PartitionRules rules_of(const Fields& fields) {
    const auto text = [&](std::string_view key) { return fields.find(key).value_or(""); };
    const std::string_view sharing = fields["OverSubscribe"];
    const std::string_view selection = fields["SelectTypeParameters"];
    PartitionRules rules{
        .accepts_jobs = list_has("UP,DOWN", fields["State"]),
        .root_only = fields["RootOnly"] == "YES",
        .requires_reservation = fields["ReqResv"] == "YES",
        .allow_accounts = allowed_names(text("AllowAccounts")),
        .deny_accounts = names_in(text("DenyAccounts")),
        .allow_qos = allowed_names(text("AllowQos")),
        .deny_qos = names_in(text("DenyQos")),
        .allow_groups = allowed_names(fields["AllowGroups"]),
        .min_nodes = fields.number("MinNodes"),
        .max_nodes = parse_number<std::uint32_t>(fields["MaxNodes"]),
        .max_cpus_per_node = parse_number<std::uint32_t>(fields["MaxCPUsPerNode"]),
        .default_memory = memory_setting(fields, "Def"),
        .max_memory = memory_setting(fields, "Max"),
        .select_parameters =
            std::string{selection.starts_with("CR_") ? selection.substr(0, selection.find(','))
                                                     : ""},
        .jobs_per_cpu =
            parse_number<std::uint32_t>(sharing.substr(sharing.find(':') + 1)).value_or(1),
        .forces_sharing = sharing.starts_with("FORCE"),
        .exclusive_user = text("ExclusiveUser") == "YES" || text("Exclusive") == "USER",
        .over_time_limit = parse_slurm_time(text("OverTimeLimit"))};
    for (const std::string_view entry : words_of(fields["JobDefaults"], ",")) {
        const auto number = parse_number<std::uint32_t>(entry.substr(entry.find('=') + 1));
        if (entry.starts_with("DefMemPerGPU=")) rules.default_mb_per_gpu = number.value_or(0);
        if (entry.starts_with("DefCpuPerGPU=")) rules.default_cpus_per_gpu = number.value_or(0);
    }
    return rules;
}

Partition partition_of(const Fields& fields, const Snapshot& snapshot, const NameIndex& qos) {
    const std::string_view preemption = fields["PreemptMode"];
    return {
        .name = std::string{fields["PartitionName"]},
        .job_factor = fields.number("PriorityJobFactor"),
        .tier = fields.number("PriorityTier"),
        .qos = qos(fields["QoS"]),
        .default_time = parse_slurm_time(fields["DefaultTime"]).value_or(Seconds{0}),
        .max_time = parse_slurm_time(fields["MaxTime"]).value_or(unlimited_time),
        .up = list_has("UP,DRAIN", fields["State"]),
        .is_default = fields["Default"] == "YES",
        .tres = tres_counts(fields["TRES"], snapshot.cluster.tres),
        .exclusive = fields["OverSubscribe"] == "EXCLUSIVE" || fields.find("Exclusive") == "NODE",
        // A partition with no mode of its own shows the cluster's.
        .preempts_by_priority =
            list_has(preemption, "PRIORITY") && preemption != snapshot.setting("PreemptMode"),
        .rules = rules_of(fields),
        .preempt_mode = preempt_mode_of(preemption).value_or(PreemptMode::off),
        .grace_time = Seconds{fields.number("GraceTime")}};
}

/// Numbers the nodes of partitions. One that scontrol did not show gets the next number.
class NodeNumbers {
public:
    explicit NodeNumbers(const std::optional<std::vector<LiveNode>>& nodes) {
        if (!nodes) return;
        for (const LiveNode& live : *nodes) numbers_.try_emplace(live.node.name, count());
    }

    std::vector<NodeRange> ranges_of(std::string_view hostlist) {
        std::vector<Index> members;
        try {
            for (const std::string& name : expand_hostlist(hostlist, most_nodes)) {
                members.push_back(numbers_.try_emplace(name, count()).first->second);
            }
        } catch (const std::invalid_argument& flaw) {
            throw Unreadable(flaw.what());
        }
        std::ranges::sort(members);
        std::vector<NodeRange> ranges;
        for (const Index member : members) {
            if (ranges.empty() || member > ranges.back().last + 1) ranges.push_back({member});
            ranges.back().last = member;
        }
        return ranges;
    }

    [[nodiscard]] Index count() const { return static_cast<Index>(numbers_.size()); }

private:
    std::unordered_map<std::string, Index> numbers_;
};

void add_partitions(std::string_view text, LiveReading& reading) {
    Cluster& cluster = reading.snapshot.cluster;
    const NameIndex qos{cluster.qos};
    NodeNumbers numbers{reading.nodes};
    std::vector<LivePartition>& partitions = reading.partitions.emplace();
    for (const std::string_view record : records_of(text, "PartitionName=")) {
        const Fields fields{record};
        cluster.partitions.push_back(partition_of(fields, reading.snapshot, qos));
        partitions.push_back({std::string{fields.find("TRESBillingWeights").value_or("")},
                              numbers.ranges_of(fields["Nodes"]), fields.number("TotalNodes"),
                              fields.number("TotalCPUs")});
    }
    if (partitions.empty() && !text.starts_with("No partitions")) {
        throw Unreadable("it has no partition");
    }
    if (reading.nodes) reading.nodes->resize(numbers.count());
}

Reservation reservation_of(const Fields& fields, const Cluster& cluster) {
    Reservation reservation = reservation_in(fields);
    reservation.start = time_in(fields["StartTime"]);
    reservation.end = time_in(fields["EndTime"]);
    reservation.tres = tres_counts(fields["TRES"], cluster.tres);
    reservation.partition = NameIndex{cluster.partitions}(fields["PartitionName"]);
    return reservation;
}

void add_reservations(std::string_view text, std::string_view mark, Snapshot& snapshot) {
    std::vector<Reservation>& reservations = snapshot.reservations.emplace();
    for (const std::string_view record : records_of(text, "ReservationName=")) {
        // Text in a comment lacks the mark.
        if (record.find(mark) == std::string_view::npos) continue;
        const Fields fields{record.substr(0, record.find("\n   MaxStartDelay="))};
        reservations.push_back(reservation_of(fields, snapshot.cluster));
    }
    if (reservations.empty() && !text.starts_with("No reservations")) {
        throw Unreadable("it has no reservation");
    }
}

void add_licences(std::string_view text, Snapshot& snapshot) {
    std::vector<Licence>& licences = snapshot.licences.emplace();
    for (const std::string_view record : records_of(text, "LicenseName=")) {
        const Fields fields{record};
        licences.push_back({std::string{fields["LicenseName"]},
                            static_cast<std::uint32_t>(fields.number<std::int64_t>("Total")),
                            fields.number("Used"), fields.number("Reserved")});
    }
    if (licences.empty() && !text.starts_with("No licenses")) throw Unreadable("it has no licence");
}

/// `--details` has the controller write out each node's GRES in use, which is slow.
std::vector<std::string> node_options(Wanted wanted) {
    std::vector<std::string> options{"--all", "--future", "--local"};
    if (wanted.resources) options.emplace_back("--details");
    return options;
}

}  // namespace

ResourceCalls::ResourceCalls(const std::string& cluster, Wanted wanted)
    : cluster_(cluster),
      nodes_(cluster, "scontrol show node", node_options(wanted)),
      partitions_(cluster, "scontrol show partition", {"--all", "--local"}) {
    if (!wanted.resources) return;
    reservations_ = Call{cluster, "scontrol show reservation", {}};
    licences_ = Call{cluster, "scontrol show licenses", {}};
}

void ResourceCalls::read(LiveReading& reading) const {
    Snapshot& snapshot = reading.snapshot;
    nodes_.read_unless_refused(
        [&](std::string_view text) {
            reading.nodes =
                nodes_in(without_remarks(text, cluster_), nodes_.mark(), snapshot.cluster.tres);
        },
        snapshot.unseen);
    partitions_.read_unless_refused([&](std::string_view text) { add_partitions(text, reading); },
                                    snapshot.unseen);
    if (!reservations_ || !licences_) return;
    reservations_->read(
        [&](std::string_view text) { add_reservations(text, reservations_->mark(), snapshot); });
    licences_->read([&](std::string_view text) { add_licences(text, snapshot); });
}

}  // namespace fairway::commands
