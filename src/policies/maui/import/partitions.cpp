// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "config/assignments.hpp"
#include "policies/maui/import/steps.hpp"

namespace fairway::maui {
namespace {

/// Plain names between commas. Maui also takes patterns, which Slurm would read as ranges.
bool is_host_list(std::string_view list) {
    const std::vector<std::string_view> names = split(list, ',');
    return std::ranges::all_of(names, is_slurm_name);
}

class PartitionWriter {
public:
    explicit PartitionWriter(MauiSite& site) : site_(site) {
        for (const Section& job_class : site.sections(Kind::job_class)) {
            class_qos_.insert(job_class.allowed.names.begin(), job_class.allowed.names.end());
        }
        const auto open_up = [this](const Section& section) {
            for (const std::string& name : section.allowed.names) class_qos_.erase(name);
        };
        open_up(site.system);
        class_qos_.erase("DEFAULT");
        if (const Section* const all = site.find(Kind::job_class, "DEFAULT")) open_up(*all);
        for (const Kind kind : {Kind::user, Kind::group, Kind::account}) {
            for (const Section& section : site.sections(kind)) open_up(section);
        }
    }

    void run() {
        std::vector<ConfLine>& lines = site_.slurm;
        // Slurm applies this line to all after it, those that the administrator adds included.
        record_ = {{"PartitionName", "DEFAULT"}};
        put_sharing(site_.parameter("NODEACCESSPOLICY"));
        if (const Section* const all = site_.find(Kind::job_class, "DEFAULT")) put_attributes(*all);
        if (record_.size() > 1) lines.push_back({record_, "For every class after this line."});
        const bool has_hosts = find_assignment(record_, "Nodes") != nullptr;
        std::string comment =
            "Give one Default=YES, and add Torque's other queues. Keep PriorityTier equal.";
        for (const Section& job_class : site_.sections(Kind::job_class)) {
            if (job_class.is_default()) continue;
            record_ = {{"PartitionName", job_class.name}};
            if (!has_hosts) record_.push_back({"Nodes", "ALL"});
            put_attributes(job_class);
            put_qos(job_class);
            lines.push_back({record_, std::exchange(comment, "")});
        }
        warn_of_shared_nodes();
    }

private:
    void put(const Item& item, const std::string& key, const std::string& value) {
        std::erase_if(record_, [&key](const Assignment& earlier) { return earlier.key == key; });
        record_.push_back({key, value});
        site_.settle(item.id, Fate::mapped, key + '=' + value);
    }

    void put_sharing(const Item* item) {
        if (item == nullptr) return;
        if (item->value == "SHARED") put(*item, "OverSubscribe", "NO");
        if (item->value == "SINGLEJOB") put(*item, "OverSubscribe", "EXCLUSIVE");
        if (item->value == "SINGLEUSER") put(*item, "ExclusiveUser", "YES");
    }

    void put_attributes(const Section& job_class) {
        const Items& items = job_class.items;
        if (const Item* const hosts = find_item(items, "HOSTLIST")) {
            if (is_host_list(hosts->value)) {
                put(*hosts, "Nodes", hosts->value);
            } else {
                site_.settle(
                    hosts->id, Fate::not_mappable,
                    "it is not a list of plain names; write the partition's Nodes= yourself");
            }
        }
        put_sharing(find_item(items, "NODEACCESSPOLICY"));
        for (const auto& [name, key] :
             {std::pair{"MAX.WCLIMIT", "MaxTime"}, {"DEFAULT.WCLIMIT", "DefaultTime"}}) {
            const Item* const item = find_item(items, name);
            const auto span = site_.time(item);
            if (!span || *span == Seconds{0}) continue;
            put(*item, key, *span == longest_time ? "UNLIMITED" : slurm_time(*span));
        }
        for (const auto& [name, key] :
             {std::pair{"MAXNODEPERJOB", "MaxNodes"}, {"MAXPROCPERNODE", "MaxCPUsPerNode"}}) {
            const Item* const item = find_item(items, name);
            const auto count = site_.integer(item);
            if (!count || count->value <= 0 || count->value > 1'000'000'000) continue;
            put(*item, key, std::to_string(count->value));
        }
    }

    void put_qos(const Section& job_class) {
        const std::string own = partition_qos(site_, job_class);
        if (!own.empty()) record_.push_back({"QOS", own});
        std::set<std::string> denied = class_qos_;
        for (const std::string& name : job_class.allowed.names) denied.erase(name);
        if (denied.empty()) return;
        record_.push_back({"DenyQos", fmt::format("{}", fmt::join(denied, ","))});
    }

    void warn_of_shared_nodes() {
        const auto& classes = site_.sections(Kind::job_class);
        const auto has_hosts = [this](const Section& one) {
            return class_item(site_, one, "HOSTLIST") != nullptr;
        };
        const auto confined = std::ranges::find_if(classes, has_hosts);
        if (confined == classes.end()) return;
        for (const Section& open : classes) {
            if (open.is_default() || has_hosts(open)) continue;
            site_.warn("class-takes-all-nodes", open.id,
                       fmt::format("Class {} has no HOSTLIST, so backfill can start its jobs on "
                                   "the nodes of {}, where they stay unless they are preempted. "
                                   "That looks like a higher priority. Give it nodes of its own.",
                                   open.name, confined->name));
        }
    }

    MauiSite& site_;
    /// The QOS that only some classes allow.
    std::set<std::string> class_qos_;
    Record record_;
};

}  // namespace

void write_partitions(MauiSite& site) {
    PartitionWriter{site}.run();
}

}  // namespace fairway::maui
