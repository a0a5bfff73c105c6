// SPDX-License-Identifier: GPL-2.0-or-later
#include <algorithm>
#include <limits>
#include <unordered_set>
#include <utility>

#include "base/text.hpp"
#include "config/assignments.hpp"
#include "config/slurm_values.hpp"
#include "formats/slurm_conf/site_lines.hpp"
#include "model/resources/hostlist.hpp"

namespace fairway {
namespace {

constexpr std::uint64_t largest_node_count = 0xffff;
constexpr std::uint64_t largest_node_amount = std::uint64_t{1} << 44;

void read_processors(SiteLines& lines, Node& node) {
    const auto count = [&](const std::string& key, std::uint64_t otherwise) {
        return std::max<std::uint64_t>(lines.number(key, otherwise, largest_node_count), 1);
    };
    const std::uint64_t boards = count("boards", 1);
    const std::uint64_t sockets = lines.find("socketsperboard") != nullptr
                                      ? boards * count("socketsperboard", 1)
                                      : count("sockets", boards);
    const std::uint64_t cores = count("corespersocket", 1);
    const std::uint64_t threads = count("threadspercore", 1);
    const std::uint64_t cpus =
        count("cpus", count("procs", std::min(sockets * cores * threads, largest_node_count)));
    node.tres[tres_index::cpu] = cpus;
    node.cores_per_socket = static_cast<std::uint32_t>(cores);
    node.threads_per_core = static_cast<std::uint32_t>(threads);
    // Without a count of sockets, Slurm takes as many as the CPUs need.
    const bool has_sockets =
        lines.find("sockets") != nullptr || lines.find("socketsperboard") != nullptr;
    node.sockets = static_cast<std::uint32_t>(
        has_sockets ? sockets : std::max(cpus / (cores * threads), boards));
}

void add_gres(GresEntry entry, std::vector<std::string>& tres, Node& node) {
    const Gres& gres = node.gres.emplace_back(std::move(entry.gres));
    if (!entry.consumable) return;
    const auto add = [&](Index position) {
        node.tres.resize(tres.size());
        node.tres[position] += std::min(gres.count, largest_node_amount);
    };
    add(find_or_add_tres(tres, "gres/" + gres.name));
    const std::string typed = "gres/" + gres.name + ':' + gres.type;
    if (std::find(tres.begin(), tres.end(), typed) != tres.end())
        add(find_or_add_tres(tres, typed));
}

NodeState configured_state(const std::string& word) {
    if (word == "future") return NodeState::future;
    if (word == "down") return NodeState::down;
    if (word.starts_with("fail")) return NodeState::failing;
    return word.starts_with("drain") ? NodeState::drained : NodeState::up;
}

/// The memory that each copy of `node` takes for its lists and its reason.
std::size_t text_size(const Node& node) {
    std::size_t size = node.reason.size();
    for (const std::string& feature : node.features) size += sizeof(std::string) + feature.size();
    for (const Gres& gres : node.gres) size += sizeof(Gres) + gres.name.size() + gres.type.size();
    return size;
}

}  // namespace

Node node_of_line(SiteLines& lines, std::vector<std::string>& tres) {
    using Text = std::string_view;
    Node node;
    node.tres.resize(tres_index::billing + 1);
    read_processors(lines, node);
    node.tres[tres_index::memory] = lines.number("realmemory", 1, largest_node_amount);
    node.tres[tres_index::node] = 1;
    node.system_memory_mb = lines.number("memspeclimit", 0, largest_node_amount);
    node.disk_mb = lines.number("tmpdisk", 0, 0xffffffff);
    node.weight = static_cast<std::uint32_t>(lines.number("weight", 1, 0xffffffff));
    lines.read("state", [&](Text text) { node.state = configured_state(lower_case(text)); });
    lines.read("reason", [&](Text text) { node.reason = text; });
    lines.read("gres", [&](Text list) {
        for (GresEntry& entry : parse_gres(list)) add_gres(std::move(entry), tres, node);
    });
    for (const char* const key : {"feature", "features"}) {
        lines.read(key, [&](Text list) {
            for (const Text name : list_entries(list)) node.features.emplace_back(name);
        });
    }
    return node;
}

void read_nodes(const SlurmConf& conf, Site& site) {
    SiteLines lines{site.errors};
    std::unordered_set<std::string> seen;
    std::uint64_t cpus = 0;
    std::uint64_t text = 0;
    for (const SiteLine& line : conf.nodes) {
        if (!lines.enter(line)) continue;
        const Node model = node_of_line(lines, site.cluster.tres);
        const std::size_t earlier_errors = site.errors.size();
        lines.read("nodename", [&](std::string_view list) {
            std::vector<std::string> names = expand_hostlist(list, most_nodes - site.nodes.size());
            cpus += names.size() * model.tres[tres_index::cpu];
            text += names.size() * text_size(model);
            if (cpus > std::numeric_limits<std::uint32_t>::max()) {
                throw std::invalid_argument("the cluster has more CPUs than Slurm can count");
            }
            if (text > node_text_limit) {
                throw std::invalid_argument(
                    "the nodes' features, GRES and reasons pass the limit of 256 MiB in all; "
                    "shorten them");
            }
            for (std::string& name : names) {
                if (!seen.insert(name).second) {
                    throw std::invalid_argument(excerpt(name) + " is defined twice; remove one");
                }
                site.nodes.emplace_back(model).name = std::move(name);
            }
        });
        // A refused list has cost its whole expansion, which must not be repeated without end.
        if (site.errors.size() > earlier_errors) return;
    }
}

}  // namespace fairway
