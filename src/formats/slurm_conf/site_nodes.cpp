// SPDX-License-Identifier: GPL-2.0-or-later
#include <algorithm>
#include <unordered_set>

#include "base/text.hpp"
#include "config/assignments.hpp"
#include "config/slurm_values.hpp"
#include "formats/slurm_conf/site_lines.hpp"
#include "model/resources/hostlist.hpp"

namespace fairway {
namespace {

constexpr std::uint64_t largest_node_count = 0xffff;
constexpr std::uint64_t largest_node_amount = std::uint64_t{1} << 44;

std::uint64_t node_cpus(SiteLines& lines) {
    const auto count = [&](const std::string& key, std::uint64_t otherwise) {
        return std::max<std::uint64_t>(lines.number(key, otherwise, largest_node_count), 1);
    };
    const std::uint64_t boards = count("boards", 1);
    const std::uint64_t sockets = lines.find("socketsperboard") != nullptr
                                      ? boards * count("socketsperboard", 1)
                                      : count("sockets", boards);
    const std::uint64_t threads = sockets * count("corespersocket", 1) * count("threadspercore", 1);
    return count("cpus", count("procs", std::min(threads, largest_node_count)));
}

/// One entry of Gres=, which is NAME[:TYPE][:no_consume][:COUNT].
void add_node_gres(std::string_view entry, std::vector<std::string>& names, NodeKind& kind) {
    auto fields = split(entry.substr(0, entry.find('(')), ':');
    std::uint64_t count = 1;
    const std::string_view last = fields.back();
    const auto digits = std::min(last.find_first_not_of("0123456789"), last.size());
    // A type may begin with digits too, as 2080ti and 1g.5gb do.
    if (fields.size() > 1 && digits > 0 && digits + 1 >= last.size()) {
        count = std::min(slurm_amount(last, SizeUnit::one), largest_node_amount);
        fields.pop_back();
    }
    if (fields.size() > 1 && equal_ignoring_case(fields.back(), "no_consume")) return;

    const std::string name = "gres/" + lower_case(fields.front());
    const auto add = [&](Index position) {
        kind.tres.resize(names.size());
        kind.tres[position] += count;
    };
    add(find_or_add_tres(names, name));
    if (fields.size() < 2) return;
    const std::string typed = name + ':' + lower_case(fields[1]);
    if (std::find(names.begin(), names.end(), typed) != names.end()) {
        add(find_or_add_tres(names, typed));
    }
}

NodeKind node_kind(SiteLines& lines, std::vector<std::string>& tres) {
    NodeKind kind;
    kind.tres.resize(tres_index::billing + 1);
    kind.tres[tres_index::cpu] = node_cpus(lines);
    kind.tres[tres_index::memory] = lines.number("realmemory", 1, largest_node_amount);
    kind.tres[tres_index::node] = 1;
    lines.read("gres", [&](std::string_view list) {
        for (const std::string_view entry : list_entries(list)) add_node_gres(entry, tres, kind);
    });
    for (const char* const key : {"feature", "features"}) {
        lines.read(key, [&](std::string_view list) {
            for (const std::string_view name : list_entries(list)) kind.features.emplace_back(name);
        });
    }
    return kind;
}

void add_to_capacity(const ConfiguredNode& node, const NodeKind& kind, std::uint64_t disk_mb,
                     Capacity& capacity) {
    const std::uint64_t cpus = kind.tres[tres_index::cpu];
    if (capacity.cpus + cpus > std::numeric_limits<std::uint32_t>::max()) {
        throw std::invalid_argument("the cluster has more CPUs than Slurm can count");
    }
    ++capacity.nodes;
    capacity.cpus += static_cast<std::uint32_t>(cpus);
    capacity.usable_cpus += node.usable ? static_cast<std::uint32_t>(cpus) : 0;
    capacity.memory_mb += kind.tres[tres_index::memory];
    capacity.disk_mb += disk_mb;
}

}  // namespace

void read_nodes(const SlurmConf& conf, Site& site) {
    SiteLines lines{site.errors};
    std::unordered_set<std::string> seen;
    for (const SiteLine& line : conf.nodes) {
        if (!lines.enter(line)) continue;
        std::string state;
        lines.read("state", [&](std::string_view text) { state = lower_case(text); });
        if (state == "future") continue;
        const bool usable =
            state != "down" && !state.starts_with("drain") && !state.starts_with("fail");
        const auto kind = static_cast<Index>(site.node_kinds.size());
        site.node_kinds.push_back(node_kind(lines, site.cluster.tres));
        const std::uint64_t disk_mb = lines.number("tmpdisk", 0, 0xffffffff);

        const std::size_t earlier_errors = site.errors.size();
        lines.read("nodename", [&](std::string_view list) {
            for (std::string& name : expand_hostlist(list, most_nodes - site.nodes.size())) {
                if (!seen.insert(name).second) {
                    throw std::invalid_argument(excerpt(name) + " is defined twice; remove one");
                }
                site.nodes.push_back({std::move(name), kind, usable});
                add_to_capacity(site.nodes.back(), site.node_kinds.back(), disk_mb,
                                site.cluster.capacity);
            }
        });
        // A refused list has cost its whole expansion, which must not be repeated without end.
        if (site.errors.size() > earlier_errors) return;
    }
}

}  // namespace fairway
