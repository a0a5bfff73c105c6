// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/simulate/setup.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "config/assignments.hpp"
#include "config/parameters.hpp"
#include "engine/policy.hpp"
#include "formats/account_dump/account_dump.hpp"
#include "formats/slurm_conf/site.hpp"
#include "formats/slurm_conf/site_lines.hpp"
#include "simulator/scheduler_settings.hpp"

namespace fairway::cli::simulate {
namespace {

using simulator::among;

/// The keys that a replay obeys, or that cannot change a schedule.
constexpr std::string_view handled_node_keys =
    "nodename nodeaddr nodehostname bcastaddr port cpus procs boards sockets socketsperboard "
    "corespersocket threadspercore realmemory gres state reason weight feature features tmpdisk";
constexpr std::string_view handled_partition_keys =
    "partitionname nodes default defaulttime maxtime priority priorityjobfactor prioritytier qos "
    "state tresbillingweights hidden";

void add_missing_lines(SlurmConf& conf, const Trace& trace, std::vector<std::string>& notes) {
    const Origin origin{conf.file};
    if (conf.nodes.empty()) {
        if (trace.machine_nodes == 0) {
            throw InputError(conf.file, 0, "it has no NodeName line; give a whole slurm.conf");
        }
        const std::uint32_t nodes = std::min(trace.machine_nodes, trace.machine_cpus);
        const std::uint32_t cpus = (trace.machine_cpus - 1) / nodes + 1;
        conf.nodes.push_back({{"NodeName", fmt::format("node[1-{}]", nodes), origin},
                              {"CPUs", std::to_string(cpus), origin}});
        notes.push_back(fmt::format(
            "No nodes are configured, so they are the trace's: {} with CPUs={}.", nodes, cpus));
    }
    if (conf.partitions.empty()) {
        conf.partitions.push_back({{"PartitionName", "all", origin}, {"Nodes", "ALL", origin}});
    }
}

bool is_exclusive(const Written* setting) {
    return setting != nullptr && among(lower_case(setting->key), "oversubscribe shared") &&
           equal_ignoring_case(setting->value, "exclusive");
}

void name_ignored_keys(const std::vector<SiteLine>& lines, std::string_view handled,
                       std::vector<std::string>& ignored) {
    std::set<std::string> seen;
    for (const SiteLine& line : lines) {
        for (const Written& setting : line) {
            const std::string value = lower_case(setting.value);
            if (among(lower_case(setting.key), handled) || is_exclusive(&setting) ||
                simulator::is_switched_off(value) || among(value, "all unlimited infinite") ||
                !seen.insert(lower_case(setting.key) + '=' + value).second) {
                continue;
            }
            ignored.push_back(fmt::format("{} ({} {})",
                                          simulator::named_setting(setting.key, setting.value),
                                          line.front().key, line.front().value));
        }
    }
}

/// Indexed like `Site::node_kinds`.
std::vector<simulator::Node> kinds_of_node(const SlurmConf& conf, const Site& site) {
    const auto& names = site.cluster.tres;
    const auto gpu =
        static_cast<std::size_t>(std::find(names.begin(), names.end(), "gres/gpu") - names.begin());
    std::vector<simulator::Node> kinds;
    std::vector<InputError> errors;
    SiteLines lines{errors};
    for (const SiteLine& line : conf.nodes) {
        if (!lines.enter(line)) continue;
        const Written* const state = lines.find("state");
        if (state != nullptr && equal_ignoring_case(state->value, "future")) continue;
        const auto& tres = site.node_kinds[kinds.size()].tres;
        const std::uint64_t gpus = gpu < tres.size() ? tres[gpu] : 0;
        kinds.push_back({{static_cast<std::uint32_t>(tres[tres_index::cpu]),
                          static_cast<std::uint32_t>(std::min<std::uint64_t>(gpus, 0xffffffff)),
                          tres[tres_index::memory]},
                         static_cast<std::uint32_t>(lines.number("weight", 1, 0xffffffff))});
    }
    if (!errors.empty()) throw InputError{errors.front()};
    return kinds;
}

/// Nodes that are down or drained are left out.
void add_nodes_and_partitions(const SlurmConf& conf, const Site& site,
                              simulator::Scenario& scenario) {
    const std::vector<simulator::Node> kinds = kinds_of_node(conf, site);
    std::vector<Index> positions;
    for (const ConfiguredNode& node : site.nodes) {
        positions.push_back(node.usable ? static_cast<Index>(scenario.nodes.size()) : no_index);
        if (node.usable) scenario.nodes.push_back(kinds[node.kind]);
    }
    std::vector<InputError> unused;
    SiteLines lines{unused};
    for (const SiteLine& line : conf.partitions) {
        if (!lines.enter(line)) continue;
        simulator::PartitionNodes partition{.exclusive =
                                                is_exclusive(lines.find("oversubscribe")) ||
                                                is_exclusive(lines.find("shared"))};
        for (const Index node : site.partition_nodes[scenario.partitions.size()]) {
            if (positions[node] != no_index) partition.nodes.push_back(positions[node]);
        }
        scenario.partitions.push_back(std::move(partition));
    }
    if (scenario.nodes.empty() || scenario.partitions.empty()) {
        throw InputError(conf.file, 0, "it has no partition, or no node that is up; add one");
    }
}

/// Returns the policy's name.
std::string choose_policy(const std::vector<Assignment>& config, Settings& settings) {
    const Assignment* const type = find_assignment(config, "PriorityType");
    if (type != nullptr && equal_ignoring_case(type->value, "priority/basic")) {
        settings = {};
        return "fifo";
    }
    const Parameters& parameters = settings.parameters;
    return parameters.interleave ? "interleave" : parameters.policy;
}

void note_surprises(const std::vector<Assignment>& config, const Trace& trace, Setup& setup) {
    simulator::Scenario& scenario = setup.scenario;
    if (const Assignment* const parameters = find_assignment(config, "PriorityParameters")) {
        for (const std::string& problem :
             parse_parameters(parameters->value, policy_names()).problems) {
            setup.notes.push_back(problem + '.');
        }
    }
    const Cluster& cluster = scenario.cluster;
    if (!cluster.limits.empty() && !scenario.scheduler.enforces_limits) {
        setup.notes.emplace_back("Limits do not apply without AccountingStorageEnforce=limits.");
    }
    if (cluster.settings.parameters.policy != default_policy && cluster.tables.records.empty()) {
        setup.notes.emplace_back("No fairway.conf is beside it, so the policy has its defaults.");
    }
    // Slurm's default is 1 MB a node, on which no recorded job would fit.
    if (scenario.scheduler.counts_memory && cluster.capacity.memory_mb == cluster.capacity.nodes) {
        scenario.scheduler.counts_memory = false;
        if (std::any_of(trace.resources.begin(), trace.resources.end(),
                        [](const Resources& each) { return each.memory_mb > 0; })) {
            setup.notes.emplace_back("No node has RealMemory, so memory keeps no job waiting.");
        }
    }
}

}  // namespace

Setup set_up(SlurmConf conf, const Accounts& accounts, const Trace& trace) {
    Setup setup{.notes = accounts.notes};
    add_missing_lines(conf, trace, setup.notes);
    Site site = load_site(conf, policy_names());
    simulator::Scenario& scenario = setup.scenario;
    add_nodes_and_partitions(conf, site, scenario);
    scenario.cluster = std::move(site.cluster);
    if (!accounts.cluster.tree.empty()) adopt_accounts(scenario.cluster, accounts.cluster);
    scenario.default_qos = accounts.default_qos;

    simulator::ParsedScheduler scheduler = simulator::parse_scheduler(conf.settings);
    scenario.scheduler = scheduler.settings;
    setup.not_modelled = std::move(scheduler.not_modelled);
    name_ignored_keys(conf.nodes, handled_node_keys, setup.not_modelled);
    name_ignored_keys(conf.partitions, handled_partition_keys, setup.not_modelled);
    setup.not_modelled.insert(setup.not_modelled.end(), accounts.not_modelled.begin(),
                              accounts.not_modelled.end());
    setup.policy = choose_policy(site.config, scenario.cluster.settings);
    note_surprises(site.config, trace, setup);
    return setup;
}

}  // namespace fairway::cli::simulate
