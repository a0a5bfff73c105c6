// SPDX-License-Identifier: GPL-2.0-or-later
#include "sweep/setup.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "config/parameters.hpp"
#include "engine/policy.hpp"
#include "model/limit_kinds.hpp"
#include "simulator/scheduler_settings.hpp"

namespace fairway::sweep {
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

void name_ignored_keys(const std::vector<SiteLine>& lines, std::string_view handled,
                       std::vector<std::string>& ignored) {
    std::set<std::string> seen;
    for (const SiteLine& line : lines) {
        for (const Written& setting : line) {
            const std::string value = lower_case(setting.value);
            const std::string key = lower_case(setting.key);
            if (among(key, handled) ||
                (among(key, "oversubscribe shared") && value == "exclusive") ||
                simulator::is_switched_off(value) || among(value, "all unlimited infinite") ||
                !seen.insert(fmt::format("{}={}", key, value)).second) {
                continue;
            }
            ignored.push_back(fmt::format("{} ({} {})",
                                          simulator::named_setting(setting.key, setting.value),
                                          line.front().key, line.front().value));
        }
    }
}

void name_ignored_options(const SavedAccounts& accounts, std::vector<std::string>& ignored) {
    constexpr std::string_view ignored_flags =
        "enforceusagethreshold noreserve partitionmaxnodes partitionminnodes requiresreservation";
    for (const Qos& qos : accounts.snapshot.cluster.qos) {
        if (!qos.preempts.empty()) ignored.push_back("QOS " + qos.name + " Preempt");
        if (qos.usage_threshold) ignored.push_back("QOS " + qos.name + " UsageThreshold");
        for (const QosFlag& flag : qos_flags()) {
            if (!(qos.*flag.member) || !among(lower_case(flag.name), ignored_flags)) continue;
            ignored.push_back(fmt::format("QOS {} Flags={}", qos.name, flag.name));
        }
    }
    std::set<std::string> unknown;
    for (const Written& option : accounts.unknown_options) {
        unknown.insert("sacctmgr " + lower_case(option.key));
    }
    ignored.insert(ignored.end(), unknown.begin(), unknown.end());
}

/// Leaves in `site` the settings that have an effect, and names the policy.
void choose_policy(Snapshot& site, Setup& setup) {
    Settings& settings = site.cluster.settings;
    if (runs_basic(site)) {
        settings = {};
        setup.policy = "fifo";
        return;
    }
    setup.policy = settings.parameters.interleave ? "interleave" : settings.parameters.policy;
    const Weights configured = settings.weights;
    settings.weights = weights_in_force(configured, has_database(site));
    if (settings.weights.age != configured.age ||
        settings.weights.fair_share != configured.fair_share) {
        setup.notes.emplace_back(
            "Age and fair share have no weight without "
            "AccountingStorageType=accounting_storage/slurmdbd.");
    }
}

void note_surprises(const Snapshot& site, const Trace& trace, Setup& setup) {
    simulator::Scenario& scenario = setup.scenario;
    for (const std::string& problem :
         parse_parameters(site.setting("PriorityParameters"), policy_names()).problems) {
        setup.notes.push_back(problem + '.');
    }
    if (!site.cluster.limits.empty() && scenario.scheduler.enforcement == Enforcement::none) {
        setup.notes.emplace_back("Limits do not apply without AccountingStorageEnforce=limits.");
    }
    if (!site.whole_config) {
        setup.notes.emplace_back(
            "The slurm.conf is an extract, so the settings that it lacks were given defaults.");
    }
    if (!site.has_tables) {
        setup.notes.emplace_back("No fairway.conf is beside it, so the policy has its defaults.");
    }
    // Slurm's default is 1 MB a node, on which no recorded job would fit.
    const auto lacks_memory = [](const auto& node) { return node.size.memory_mb == 1; };
    if (scenario.scheduler.counts_memory && std::ranges::all_of(scenario.nodes, lacks_memory)) {
        scenario.scheduler.counts_memory = false;
        if (std::any_of(trace.resources.begin(), trace.resources.end(),
                        [](const Resources& each) { return each.memory_mb > 0; })) {
            setup.notes.emplace_back("No node has RealMemory, so memory keeps no job waiting.");
        }
    }
}

}  // namespace

Setup set_up(SlurmConf conf, const SavedAccounts& accounts, const Trace& trace) {
    Setup setup{.notes = trace.notes};
    Snapshot site = accounts.snapshot;
    if (!site.whole_tree) setup.notes.emplace_back("The snapshot shows part of the tree.");
    add_missing_lines(conf, trace, setup.notes);
    // A replay is how a site tries Fairway, so it need not have changed PriorityType yet.
    Snapshot settings = load_settings(conf, StandIn::present);
    setup.notes.insert(setup.notes.end(), settings.unseen.begin(), settings.unseen.end());
    if (const std::string& name = settings.cluster.name;
        !name.empty() && !site.cluster.name.empty() && name != site.cluster.name) {
        setup.notes.push_back(fmt::format("The accounts are of cluster {}, and ClusterName is {}.",
                                          site.cluster.name, name));
    }
    add_settings(site, std::move(settings));
    site.jobs.clear();

    simulator::ParsedScheduler scheduler = simulator::parse_scheduler(conf.settings);
    simulator::Scenario& scenario = setup.scenario;
    scenario = simulator::scenario_of(std::move(site), scheduler.settings);
    if (scenario.nodes.empty() || scenario.partitions.empty()) {
        throw InputError(conf.file, 0, "it has no partition, or no node that is up; add one");
    }
    setup.not_modelled = std::move(scheduler.not_modelled);
    name_ignored_keys(conf.nodes, handled_node_keys, setup.not_modelled);
    name_ignored_keys(conf.partitions, handled_partition_keys, setup.not_modelled);
    name_ignored_options(accounts, setup.not_modelled);
    choose_policy(scenario.site, setup);
    note_surprises(scenario.site, trace, setup);
    return setup;
}

}  // namespace fairway::sweep
