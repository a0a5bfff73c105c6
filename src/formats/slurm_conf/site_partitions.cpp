// SPDX-License-Identifier: GPL-2.0-or-later
#include <algorithm>
#include <iterator>
#include <limits>
#include <numeric>
#include <optional>
#include <unordered_map>

#include "base/text.hpp"
#include "config/assignments.hpp"
#include "config/slurm_values.hpp"
#include "formats/slurm_conf/site_lines.hpp"
#include "model/resources/hostlist.hpp"

namespace fairway {
namespace {

/// Turns the lists of `Nodes=` into positions, within `most_node_mentions`.
class NodeFinder {
public:
    explicit NodeFinder(const Site& site) : site_(&site) {
        for (Index at = 0; at < site.nodes.size(); ++at) positions_[site.nodes[at].name] = at;
    }

    /// It skips names that no NodeName line has: they may be dynamic, or in another file.
    std::vector<Index> listed(std::string_view list) {
        if (equal_ignoring_case(list, "ALL")) return all();
        std::vector<Index> nodes;
        // A list that is refused may have been expanded up to the limit first.
        spend(most_nodes);
        const std::vector<std::string> names = expand_hostlist(list, most_nodes);
        budget_ += most_nodes - names.size();
        for (const std::string& name : names) {
            if (const auto set = sets_.find(name); set != sets_.end()) {
                spend(set->second.size());
                nodes.insert(nodes.end(), set->second.begin(), set->second.end());
            } else if (const auto node = positions_.find(name); node != positions_.end()) {
                nodes.push_back(node->second);
            }
        }
        std::sort(nodes.begin(), nodes.end());
        nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
        return nodes;
    }

    void add_set(const std::string& name, SiteLines& lines) {
        std::vector<Index> nodes;
        lines.read("nodes", [&](std::string_view list) { nodes = listed(list); });
        lines.read("feature", [&](std::string_view feature) {
            for (const Index node : all()) {
                const auto& features = site_->nodes[node].features;
                if (std::find(features.begin(), features.end(), feature) == features.end())
                    continue;
                nodes.push_back(node);
            }
        });
        sets_[name] = std::move(nodes);
    }

private:
    std::vector<Index> all() {
        spend(site_->nodes.size());
        std::vector<Index> nodes(site_->nodes.size());
        std::iota(nodes.begin(), nodes.end(), 0);
        return nodes;
    }

    void spend(std::size_t mentions) {
        if (mentions > budget_) {
            throw std::invalid_argument("partitions and node sets list more than " +
                                        std::to_string(most_node_mentions) + " nodes in all");
        }
        budget_ -= mentions;
    }

    const Site* site_;
    std::unordered_map<std::string_view, Index> positions_;
    std::unordered_map<std::string, std::vector<Index>> sets_;
    std::size_t budget_ = most_node_mentions + most_nodes;
};

/// `kind` is "def" or "max". A value for each node wins over one for each CPU, and 0 is none.
std::optional<MemoryRequest> memory_setting(SiteLines& lines, const std::string& kind) {
    const bool per_node = lines.find(kind + "mempernode") != nullptr;
    constexpr std::uint64_t unlimited = std::numeric_limits<std::int64_t>::max();
    const std::uint64_t mb =
        lines.number(kind + (per_node ? "mempernode" : "mempercpu"), 0, unlimited);
    if (mb == 0 || mb == unlimited) return std::nullopt;
    return MemoryRequest{mb, per_node ? MemoryPer::node : MemoryPer::cpu};
}

PartitionRules rules_of_line(SiteLines& lines) {
    using Text = std::string_view;
    constexpr std::uint32_t unlimited = 0xffffffff;
    const auto count = [&](const std::string& key, std::uint32_t otherwise) {
        return static_cast<std::uint32_t>(lines.number(key, otherwise, unlimited));
    };
    const auto limit = [&](const std::string& key) {
        const std::uint32_t most = count(key, unlimited);
        return most < unlimited ? std::optional{most} : std::nullopt;
    };
    const auto names = [&](const std::string& key) {
        std::vector<std::string> all;
        lines.read(key, [&](Text list) {
            if (key.starts_with("allow") && equal_ignoring_case(list, "ALL")) return;
            for (const Text name : list_entries(list)) {
                all.push_back(key == "allowgroups" ? std::string{name} : lower_case(name));
            }
        });
        return all;
    };
    PartitionRules rules{.allow_accounts = names("allowaccounts"),
                         .deny_accounts = names("denyaccounts"),
                         .allow_qos = names("allowqos"),
                         .deny_qos = names("denyqos"),
                         .allow_groups = names("allowgroups"),
                         .min_nodes = count("minnodes", 0),
                         .max_nodes = limit("maxnodes"),
                         .max_cpus_per_node = limit("maxcpuspernode"),
                         .default_memory = memory_setting(lines, "def"),
                         .max_memory = memory_setting(lines, "max"),
                         .default_cpus_per_gpu = count("defcpupergpu", 0),
                         .default_mb_per_gpu = count("defmempergpu", 0)};
    lines.read("state", [&](Text text) { rules.accepts_jobs = list_has("up,down", text); });
    lines.read("rootonly", [&](Text text) { rules.root_only = slurm_boolean(text); });
    lines.read("reqresv", [&](Text text) { rules.requires_reservation = slurm_boolean(text); });
    lines.read("exclusiveuser", [&](Text text) { rules.exclusive_user = slurm_boolean(text); });
    lines.read("selecttypeparameters", [&](Text text) { rules.select_parameters = text; });
    for (const char* const key : {"shared", "oversubscribe"}) {
        lines.read(key, [&](Text text) {
            const auto fields = split(text, ':');
            rules.forces_sharing = equal_ignoring_case(fields.front(), "FORCE");
            rules.jobs_per_cpu =
                list_has("yes,force", fields.front())
                    ? std::max(parse_number<std::uint32_t>(fields.back()).value_or(4), 1U)
                    : 1;
        });
    }
    return rules;
}

void add_partition(Partition partition, const std::vector<Index>& nodes, Site& site) {
    std::vector<Partition>& partitions = site.cluster.partitions;
    std::vector<std::uint64_t>& sum = partition.tres;
    sum.resize(site.cluster.tres.size());
    for (const Index at : nodes) {
        Node& node = site.nodes[at];
        node.partitions.push_back(static_cast<Index>(partitions.size()));
        std::transform(node.tres.begin(), node.tres.end(), sum.begin(), sum.begin(), std::plus{});
    }
    if (partition.is_default) {
        for (Partition& earlier : partitions) earlier.is_default = false;
    }
    partitions.push_back(std::move(partition));
}

std::vector<Written> settings_of_partition(const SiteLine& line, const SiteLines& lines) {
    std::vector<Written> settings;
    for (const char* const key : {"priority", "priorityjobfactor", "prioritytier", "maxtime",
                                  "preemptmode", "tresbillingweights"}) {
        if (const Written* const setting = lines.inherited(key)) settings.push_back(*setting);
    }
    std::copy_if(line.begin(), line.end(), std::back_inserter(settings),
                 [](const Written& own) { return !equal_ignoring_case(own.key, "Nodes"); });
    return settings;
}

}  // namespace

Partition partition_of_line(const std::string& name, SiteLines& lines, Cluster& cluster) {
    const auto priority = [&](const std::string& key, std::uint32_t otherwise) {
        return static_cast<std::uint32_t>(lines.number(key, otherwise, 0xffff));
    };
    Partition partition{.name = name,
                        .job_factor = priority("priorityjobfactor", 1),
                        .tier = priority("prioritytier", 1)};
    // The old key sets both, and wins even from a DEFAULT line.
    if (lines.find("priority") != nullptr) {
        partition.job_factor = partition.tier = priority("priority", 1);
    }
    using Text = std::string_view;
    lines.read("maxtime", [&](Text text) { partition.max_time = slurm_minutes(text); });
    lines.read("defaulttime", [&](Text text) {
        if (!equal_ignoring_case(text, "NONE")) partition.default_time = slurm_minutes(text);
    });
    lines.read("default", [&](Text text) { partition.is_default = slurm_boolean(text); });
    // A draining partition takes no new job, but starts those that it has.
    lines.read("state", [&](Text text) { partition.up = list_has("up,drain", text); });
    for (const char* const key : {"shared", "oversubscribe"}) {
        lines.read(key, [&](Text text) { partition.exclusive = list_has(text, "exclusive"); });
    }
    lines.read("preemptmode", [&](Text text) {
        partition.preempts_by_priority = list_has(text, "priority");
        partition.preempt_mode = preempt_mode_of(text);
    });
    partition.grace_time = Seconds{lines.number("gracetime", 0, 0xffffffff)};
    lines.read("qos", [&](Text text) { partition.qos = find_or_add_qos(cluster.qos, text); });
    lines.read("tresbillingweights", [&](Text text) {
        partition.billing_weights = parse_tres_weights(text, cluster.tres);
    });
    partition.rules = rules_of_line(lines);
    return partition;
}

void read_partitions(const SlurmConf& conf, Site& site) {
    NodeFinder finder{site};
    SiteLines sets{site.errors};
    for (const SiteLine& line : conf.node_sets) {
        if (sets.enter(line)) finder.add_set(line.front().value, sets);
    }
    SiteLines lines{site.errors};
    for (const SiteLine& line : conf.partitions) {
        if (!lines.enter(line)) continue;
        const auto& [key, name, origin] = line.front();
        if (site.cluster.partitions.size() == most_partitions) {
            site.errors.emplace_back(
                origin.file, origin.line,
                "more than " + std::to_string(most_partitions) + " partitions");
            return;
        }
        if (!site.origins.partitions.emplace(name, settings_of_partition(line, lines)).second) {
            site.errors.emplace_back(origin.file, origin.line,
                                     key + ": " + excerpt(name) + " is defined twice; remove one");
            continue;
        }
        std::vector<Index> nodes;
        lines.read("nodes", [&](std::string_view list) { nodes = finder.listed(list); });
        add_partition(partition_of_line(name, lines, site.cluster), nodes, site);
    }
}

}  // namespace fairway
