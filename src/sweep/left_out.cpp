// SPDX-License-Identifier: GPL-2.0-or-later
#include "sweep/left_out.hpp"

#include <fmt/format.h>

#include <set>

#include "base/text.hpp"
#include "formats/slurm_conf/written.hpp"
#include "model/limit_kinds.hpp"
#include "simulator/scheduler_settings.hpp"

namespace fairway::sweep {
namespace {

using simulator::among;

/// The keys that the model holds, or that cannot change a schedule.
constexpr std::string_view read_node_keys =
    "nodename nodeaddr nodehostname bcastaddr port cpus procs boards sockets socketsperboard "
    "corespersocket threadspercore realmemory gres state reason weight feature features tmpdisk "
    "memspeclimit";
constexpr std::string_view read_partition_keys =
    "partitionname nodes default defaulttime maxtime priority priorityjobfactor prioritytier qos "
    "state tresbillingweights hidden preemptmode gracetime oversubscribe shared allowaccounts "
    "allowgroups allowqos denyaccounts denyqos defcpupergpu defmem* maxmem* exclusiveuser "
    "maxcpuspernode maxnodes minnodes reqresv rootonly selecttypeparameters";

/// Each value of a key is named once, with the first line that has it.
void name_other_keys(const std::vector<SiteLine>& lines, std::string_view known,
                     std::vector<std::string>& left_out) {
    std::set<std::string> seen;
    for (const SiteLine& line : lines) {
        for (const Written& setting : line) {
            const std::string value = lower_case(setting.value);
            const std::string key = lower_case(setting.key);
            if (among(key, known) || simulator::is_switched_off(value) ||
                among(value, "all unlimited infinite") ||
                !seen.insert(fmt::format("{}={}", key, value)).second) {
                continue;
            }
            left_out.push_back(fmt::format("{} ({} {})",
                                           simulator::named_setting(setting.key, setting.value),
                                           line.front().key, line.front().value));
        }
    }
}

}  // namespace

void name_unread_keys(const SlurmConf& conf, std::vector<std::string>& left_out) {
    name_other_keys(conf.nodes, read_node_keys, left_out);
    name_other_keys(conf.partitions, read_partition_keys, left_out);
}

void name_ignored_rules(const Snapshot& site, std::vector<std::string>& left_out) {
    std::vector<SiteLine> lines;
    for (const Partition& partition : site.cluster.partitions) {
        if (!partition.rules) continue;
        SiteLine& line = lines.emplace_back(SiteLine{{"PartitionName", partition.name, {}}});
        for (const auto& [key, value] : written_rules(*partition.rules))
            line.push_back({key, value, {}});
    }
    name_other_keys(lines,
                    "partitionname allowaccounts allowqos denyaccounts denyqos maxnodes minnodes",
                    left_out);

    constexpr std::string_view ignored_flags = "enforceusagethreshold requiresreservation";
    for (const Qos& qos : site.cluster.qos) {
        if (qos.usage_threshold) left_out.push_back("QOS " + qos.name + " UsageThreshold");
        for (const QosFlag& flag : qos_flags()) {
            if (!(qos.*flag.member) || !among(lower_case(flag.name), ignored_flags)) continue;
            left_out.push_back(fmt::format("QOS {} Flags={}", qos.name, flag.name));
        }
    }
}

void name_unknown_options(const std::vector<Written>& options, std::vector<std::string>& left_out) {
    std::set<std::string> unknown;
    for (const Written& option : options) unknown.insert("sacctmgr " + lower_case(option.key));
    left_out.insert(left_out.end(), unknown.begin(), unknown.end());
}

}  // namespace fairway::sweep
