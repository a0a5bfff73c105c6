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

/// The QOS that only some classes allow.
std::set<std::string> class_only_qos(const MauiSite& site) {
    std::set<std::string> names;
    for (const Section& job_class : site.sections[Kind::job_class]) {
        names.insert(job_class.allowed.names.begin(), job_class.allowed.names.end());
    }
    const auto open_up = [&](const Section& section) {
        for (const std::string& name : section.allowed.names) names.erase(name);
    };
    open_up(site.system);
    names.erase("DEFAULT");
    if (const Section* const all = site.find(Kind::job_class, "DEFAULT")) open_up(*all);
    for (const Kind kind : {Kind::user, Kind::group, Kind::account}) {
        for (const Section& section : site.sections[kind]) open_up(section);
    }
    return names;
}

/// It replaces what `line` had for `key`.
void set_key(MauiSite& site, Record& line, const Item& item, const std::string& key,
             std::string value) {
    std::erase_if(line, [&key](const Assignment& earlier) { return earlier.key == key; });
    site.put(item.id, line, key, std::move(value));
}

void put_sharing(MauiSite& site, Record& line, const Item* item) {
    if (item == nullptr) return;
    if (item->value == "SHARED") set_key(site, line, *item, "OverSubscribe", "NO");
    if (item->value == "SINGLEJOB") set_key(site, line, *item, "OverSubscribe", "EXCLUSIVE");
    if (item->value == "SINGLEUSER") set_key(site, line, *item, "ExclusiveUser", "YES");
}

void put_attributes(MauiSite& site, Record& line, const Section& job_class) {
    const Items& items = job_class.items;
    if (const Item* const hosts = find_item(items, "HOSTLIST")) {
        // Maui also takes patterns, which Slurm would read as ranges.
        if (std::ranges::all_of(split(hosts->value, ','), is_slurm_name)) {
            set_key(site, line, *hosts, "Nodes", hosts->value);
        } else {
            site.settle(hosts->id, Fate::not_mappable,
                        "it is not a list of plain names; write the partition's Nodes= yourself");
        }
    }
    put_sharing(site, line, find_item(items, "NODEACCESSPOLICY"));
    for (const auto& [name, key] :
         {std::pair{"MAX.WCLIMIT", "MaxTime"}, {"DEFAULT.WCLIMIT", "DefaultTime"}}) {
        const Item* const item = find_item(items, name);
        const auto span = site.time(item);
        if (!span || *span == Seconds{0}) continue;
        set_key(site, line, *item, key, *span == longest_time ? "UNLIMITED" : slurm_time(*span));
    }
    for (const auto& [name, key] :
         {std::pair{"MAXNODEPERJOB", "MaxNodes"}, {"MAXPROCPERNODE", "MaxCPUsPerNode"}}) {
        const Item* const item = find_item(items, name);
        const auto count = site.integer(item);
        if (!count || count->value <= 0 || count->value > 1'000'000'000) continue;
        set_key(site, line, *item, key, std::to_string(count->value));
    }
}

void warn_of_shared_nodes(MauiSite& site) {
    const auto& classes = site.sections[Kind::job_class];
    const auto has_hosts = [&](const Section& one) {
        return class_item(site, one, "HOSTLIST") != nullptr;
    };
    const auto confined = std::ranges::find_if(classes, has_hosts);
    if (confined == classes.end()) return;
    for (const Section& open : classes) {
        if (open.is_default() || has_hosts(open)) continue;
        site.warn("class-takes-all-nodes", open.id,
                  fmt::format("Class {} has no HOSTLIST, so backfill can start its jobs on "
                              "the nodes of {}, where they stay unless they are preempted. "
                              "That looks like a higher priority. Give it nodes of its own.",
                              open.name, confined->name));
    }
}

}  // namespace

void write_partitions(MauiSite& site) {
    // Slurm applies this line to all after it, those that the administrator adds included.
    Record defaults{{"PartitionName", "DEFAULT"}};
    put_sharing(site, defaults, site.parameter("NODEACCESSPOLICY"));
    if (const Section* const all = site.find(Kind::job_class, "DEFAULT"))
        put_attributes(site, defaults, *all);
    if (defaults.size() > 1) site.slurm.push_back({defaults, "For every class after this line."});
    const std::set<std::string> restricted = class_only_qos(site);
    std::string comment =
        "Give one Default=YES, and add Torque's other queues. Keep PriorityTier equal.";
    for (const Section& job_class : site.sections[Kind::job_class]) {
        if (job_class.is_default()) continue;
        Record line{{"PartitionName", job_class.name}};
        if (find_assignment(defaults, "Nodes") == nullptr) line.push_back({"Nodes", "ALL"});
        put_attributes(site, line, job_class);
        const std::string own = partition_qos(site, job_class);
        if (!own.empty()) line.push_back({"QOS", own});
        std::set<std::string> denied = restricted;
        for (const std::string& name : job_class.allowed.names) denied.erase(name);
        if (!denied.empty()) line.push_back({"DenyQos", fmt::to_string(fmt::join(denied, ","))});
        site.slurm.push_back({line, std::exchange(comment, "")});
    }
    warn_of_shared_nodes(site);
}

}  // namespace fairway::maui
