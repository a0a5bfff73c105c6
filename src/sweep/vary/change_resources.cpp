// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <set>
#include <utility>

#include "base/closest_name.hpp"
#include "base/text.hpp"
#include "base/usage_error.hpp"
#include "config/assignments.hpp"
#include "config/slurm_values.hpp"
#include "formats/slurm_conf/site_lines.hpp"
#include "formats/slurm_conf/written.hpp"
#include "model/resources/hostlist.hpp"
#include "rules/capacity.hpp"
#include "sources/files.hpp"
#include "sweep/vary/changes.hpp"

namespace fairway::sweep {
namespace {

void replace_entry(SlurmConf& conf, std::string_view list, std::string_view key,
                   std::string_view entry) {
    const Written* const setting = last_written(conf.settings, list);
    std::vector<std::string_view> entries;
    if (setting != nullptr) entries = list_entries(setting->value);
    std::erase_if(entries, [&](std::string_view old) { return list_has(old, key); });
    if (!entry.empty()) entries.push_back(entry);
    override_setting(conf, list, fmt::format("{}", fmt::join(entries, ",")), "--vary");
}

/// What `read` makes of a line of slurm.conf with these settings, and the change among them.
template <typename Read>
auto read_changed(WrittenSettings settings, const Change& change, Read read) {
    settings[change.key.name] = change.value;
    SiteLine line{{"Name", "changed", {}}};
    for (const auto& [key, value] : settings) line.push_back({key, value, {"--vary"}});
    std::vector<InputError> errors;
    SiteLines lines{errors};
    static_cast<void>(lines.enter(line));
    auto result = read(lines);
    if (!errors.empty()) throw InputError{errors.front()};
    return result;
}

/// By position in the site's nodes, whether a host list or "ALL" has it.
std::vector<bool> nodes_listed(const std::string& list, const std::vector<Node>& nodes) {
    std::vector<bool> listed(nodes.size(), equal_ignoring_case(list, "ALL"));
    if (equal_ignoring_case(list, "ALL")) return listed;
    const std::vector<std::string> names = expand_hostlist(list, most_nodes);
    std::set<std::string> missing{names.begin(), names.end()};
    for (std::size_t at = 0; at < nodes.size(); ++at)
        listed[at] = missing.erase(nodes[at].name) > 0;
    if (!missing.empty()) throw UsageError("--vary: there is no node " + first_few(missing));
    return listed;
}

void count_nodes_again(Snapshot& site, const std::vector<Node>& nodes) {
    Cluster& cluster = site.cluster;
    cluster.capacity = {};
    site.queue_rules.shared_nodes.clear();
    for (Partition& partition : cluster.partitions) partition.tres.assign(cluster.tres.size(), 0);
    for (const Node& node : nodes) {
        add_node(cluster.capacity, node);
        for (const Index at : node.partitions) {
            std::vector<std::uint64_t>& sum = cluster.partitions[at].tres;
            std::ranges::transform(node.tres, sum, sum.begin(), std::plus{});
        }
    }
}

void change_node(const Change& change, Node& node, std::vector<std::string>& tres) {
    Node read = read_changed(written_node(node), change,
                             [&](SiteLines& lines) { return node_of_line(lines, tres); });
    read.name = std::move(node.name);
    read.partitions = std::move(node.partitions);
    if (change.key.name != "CPUs") {
        read.sockets = node.sockets;
        read.cores_per_socket = node.cores_per_socket;
        read.threads_per_core = node.threads_per_core;
    }
    node = std::move(read);
}

void change_members(const std::string& list, Index partition, std::vector<Node>& nodes) {
    const std::vector<bool> listed = nodes_listed(list, nodes);
    for (std::size_t at = 0; at < nodes.size(); ++at) {
        std::vector<Index>& partitions = nodes[at].partitions;
        std::erase(partitions, partition);
        if (listed[at])
            partitions.insert(std::ranges::lower_bound(partitions, partition), partition);
    }
}

void change_partition(const Change& change, Partition& partition, Cluster& cluster) {
    const std::size_t known_qos = cluster.qos.size();
    Partition read = read_changed(
        written_partition(partition, cluster), change,
        [&](SiteLines& lines) { return partition_of_line(partition.name, lines, cluster); });
    if (read.qos == known_qos) cluster.qos.back().defined = false;
    read.tres = std::move(partition.tres);
    PartitionRules rules = partition.rules.value_or(PartitionRules{});
    rules.accepts_jobs = !read.rules || read.rules->accepts_jobs;
    if (change.key.name == "OverSubscribe") rules.jobs_per_cpu = 1;
    read.rules = std::move(rules);
    for (Partition& other : cluster.partitions) other.is_default &= !read.is_default;
    partition = std::move(read);
}

void change_policy_file(const Change& change, Snapshot& site) {
    const VariedKey& key = change.key;
    const std::string& value = change.value;
    std::vector<Record>& records = site.cluster.tables.records;
    // A subject is one key and its value, or for a pool several.
    const std::vector<std::string_view> words = split(key.subject, ':');
    const bool is_pool = equal_ignoring_case(words.front(), "Pool");
    Record subject;
    for (std::size_t at = 0; is_pool && at + 1 < words.size(); at += 2)
        subject.push_back({std::string{words[at]}, std::string{words[at + 1]}});
    if (!is_pool && !key.subject.empty())
        subject.push_back(
            {std::string{words.front()}, key.subject.substr(words.front().size() + 1)});
    const std::string wanted = is_pool ? subject_of(subject) : key.subject;
    const auto is_meant = [&](const Record& record) {
        return equal_ignoring_case(subject_of(record), wanted);
    };
    if (is_pool) std::erase_if(records, is_meant);
    Record* meant = nullptr;
    for (Record& record : records) {
        if (!is_meant(record)) continue;
        meant = &record;
        std::erase_if(
            record, [&](const Assignment& one) { return equal_ignoring_case(one.key, key.name); });
    }
    if (!value.empty()) {
        if (meant == nullptr) meant = &records.emplace_back(subject);
        meant->push_back({key.name, value});
    }
    std::erase_if(records, [](const Record& record) { return record.empty(); });
    if (site.cluster.tables.file.empty()) site.cluster.tables.file = "fairway.conf";
    if (!site.cluster.tables.file.ends_with("--vary")) site.cluster.tables.file += " with --vary";
    site.has_tables = true;
}

}  // namespace

void refuse_subject(const VariedKey& key, const std::vector<std::string>& names) {
    const std::string hint = did_you_mean(key.subject, names);
    const char* const cure =
        key.scope == KeyScope::partition ? "" : "; give --from a file that has it";
    throw UsageError(fmt::format("--vary {}: there is no '{}'{}", key.text(), key.subject,
                                 hint.empty() ? cure : hint));
}

void change_setting(const Change& change, SlurmConf& conf) {
    const VariedKey& key = change.key;
    if (key.scope == KeyScope::cluster) {
        override_setting(conf, key.name, change.value, "--vary");
        if (change.value.empty()) conf.settings.pop_back();
    }
    if (key.scope != KeyScope::entry) return;
    replace_entry(conf, key.subject, key.name, entry_of(change));
    // Slurm 23.02 gave these a list of their own, under shorter names.
    constexpr std::string_view prefix = "preempt_";
    if (key.name.starts_with(prefix)) {
        replace_entry(conf, "PreemptParameters", key.name.substr(prefix.size()), "");
    }
}

void change_resources(const Change& change, Snapshot& site) {
    const VariedKey& key = change.key;
    if (key.scope == KeyScope::policy_file) return change_policy_file(change, site);
    if (!site.nodes || (key.scope != KeyScope::node && key.scope != KeyScope::partition)) return;
    std::vector<Node>& nodes = *site.nodes;
    Cluster& cluster = site.cluster;
    if (key.scope == KeyScope::node) {
        const std::vector<bool> listed = nodes_listed(key.subject, nodes);
        for (std::size_t at = 0; at < nodes.size(); ++at) {
            if (listed[at]) change_node(change, nodes[at], cluster.tres);
        }
    } else {
        std::vector<std::string> names;
        names.reserve(cluster.partitions.size());
        for (const Partition& partition : cluster.partitions) names.push_back(partition.name);
        const auto at = static_cast<Index>(std::ranges::find(names, key.subject) - names.begin());
        if (at == names.size()) refuse_subject(key, names);
        key.name == "Nodes" ? change_members(change.value, at, nodes)
                            : change_partition(change, cluster.partitions[at], cluster);
    }
    widen_tres_tables(site);
    if (key.scope == KeyScope::node || key.name == "Nodes") count_nodes_again(site, nodes);
}

}  // namespace fairway::sweep
