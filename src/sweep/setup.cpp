// SPDX-License-Identifier: GPL-2.0-or-later
#include "sweep/setup.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>
#include <utility>

#include "config/assignments.hpp"
#include "config/parameters.hpp"
#include "config/slurm_settings.hpp"
#include "config/slurm_values.hpp"
#include "engine/policy.hpp"
#include "engine/pools.hpp"
#include "formats/slurm_conf/written.hpp"
#include "model/limit_kinds.hpp"
#include "simulator/scheduler_settings.hpp"
#include "sources/files.hpp"
#include "sweep/left_out.hpp"
#include "sweep/vary/changes.hpp"

namespace fairway::sweep {
namespace {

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

/// Those that slurmdbd hands out are in no slurm.conf.
void take_licences_from_settings(Snapshot& site) {
    std::vector<Licence> all = parse_licences(site.setting("Licenses"));
    for (const Licence& licence : site.licences.value_or(std::vector<Licence>{})) {
        if (licence.name.find('@') != std::string::npos) all.push_back(licence);
    }
    site.licences = std::move(all);
}

/// Puts `site` under a slurm.conf.
simulator::ParsedScheduler use_config(SlurmConf conf, const Variant& variant, const Trace& trace,
                                      Snapshot& site, Setup& setup) {
    for (const Change& change : variant.changes) change_setting(change, conf);
    add_missing_lines(conf, trace, setup.notes);
    // A replay is how a site tries Fairway, so it need not have changed PriorityType yet.
    Snapshot settings = load_settings(conf, StandIn::present);
    if (const std::string& name = settings.cluster.name;
        !name.empty() && !site.cluster.name.empty() && name != site.cluster.name) {
        setup.notes.push_back(fmt::format("The accounts are of cluster {}, and ClusterName is {}.",
                                          site.cluster.name, name));
    }
    add_settings(site, std::move(settings));
    take_licences_from_settings(site);
    simulator::ParsedScheduler scheduler = simulator::parse_scheduler(conf.settings);
    name_unread_keys(conf, scheduler.not_modelled);
    return scheduler;
}

/// Leaves `site` under its own settings, but for those that are varied.
simulator::ParsedScheduler use_own_settings(const Variant& variant, Snapshot& site) {
    Cluster& cluster = site.cluster;
    SlurmConf conf;
    for (const Assignment& each : site.config) conf.settings.push_back({each.key, each.value, {}});
    for (const auto& [key, value] : written_settings(cluster))
        override_setting(conf, key, value, "");
    for (const Change& change : variant.changes) change_setting(change, conf);
    const auto varies = [&](std::string_view key) {
        return std::ranges::any_of(variant.changes,
                                   [&](const Change& one) { return one.key.text() == key; });
    };
    site.whole_config = site.whole_config && !site.config.empty();
    site.config.clear();
    for (const Written& each : conf.settings) site.config.push_back({each.key, each.value});

    for (const std::string_view name : list_entries(site.setting("AccountingStorageTRES"))) {
        find_or_add_tres(cluster.tres, name);
    }
    const ParsedSettings parsed = parse_settings(site.config, cluster.tres, policy_names());
    if (!parsed.errors.empty()) throw std::invalid_argument(parsed.errors.front().message);
    cluster.settings = parsed.settings;
    widen_tres_tables(site);
    site.has_tables = site.has_tables && (!varies("policy") || !cluster.tables.records.empty() ||
                                          cluster.settings.parameters.policy == default_policy);
    if (varies("PriorityType")) site.plugin = site.setting("PriorityType");
    if (varies("Licenses") || !site.licences) take_licences_from_settings(site);
    return {simulator::scheduler_of(site), simulator::settings_left_out(site)};
}

/// What the controller saved of its policy and its queue holds only under the same settings.
void follow_settings(const Snapshot& saved, Snapshot& site) {
    if (site.cluster.settings.parameters.policy != saved.cluster.settings.parameters.policy) {
        site.policy_state.clear();
    }
    // Only a controller's snapshot from an earlier release can lack them.
    site.has_preempt_modes = saved.has_preempt_modes || !saved.has_jobs;
    const auto is_within = [](const Snapshot& one) {
        return list_has(one.setting("PreemptMode"), "WITHIN");
    };
    if (is_within(saved)) site.queue_rules.preempt_within.clear();
    set_queue_rules(site, is_within(site));
}

/// A partition preempts only those with which it has a node in common.
void find_shared_nodes(Snapshot& site) {
    if (!site.nodes || site.queue_rules.preemption != Preemption::partition_tier) return;
    std::set<std::vector<Index>> groups;
    for (const Node& node : *site.nodes) groups.insert(node.partitions);
    std::vector<std::set<Index>> shared(site.cluster.partitions.size());
    for (const std::vector<Index>& group : groups) {
        for (const Index at : group) shared[at].insert(group.begin(), group.end());
    }
    site.queue_rules.shared_nodes.clear();
    for (Index at = 0; at < shared.size(); ++at) {
        shared[at].erase(at);
        site.queue_rules.shared_nodes.emplace_back(shared[at].begin(), shared[at].end());
    }
}

/// A node that was out of service in the snapshot stays so, unless the events tell when it was.
void set_node_states(const Inputs& inputs, Snapshot& site, std::vector<std::string>& notes) {
    const Snapshot& first = inputs.accounts.front().snapshot;
    const bool is_of_snapshot = inputs.configs.empty() || inputs.keeps_jobs;
    std::map<std::string_view, NodeState> saved;
    if (inputs.keeps_jobs && first.nodes) {
        for (const Node& node : *first.nodes) saved[node.name] = node.state;
    }
    std::set<std::string_view> told;
    for (const Outage& outage : inputs.calendar.outages) {
        const bool was_open =
            outage.start <= first.taken && (outage.end == no_time || outage.end > first.taken);
        if (was_open || !inputs.keeps_jobs) told.insert(outage.node);
    }
    const bool all_are_told = inputs.has_events && inputs.configs.empty() && !inputs.keeps_jobs;
    std::vector<std::string> out;
    if (!site.nodes) return;
    for (Node& node : *site.nodes) {
        const auto was = saved.find(node.name);
        if (node.state == NodeState::up && was != saved.end() && was->second != NodeState::future) {
            node.state = was->second;
        }
        if (node.state == NodeState::up || node.state == NodeState::future) continue;
        if (all_are_told || told.contains(node.name)) {
            node.state = NodeState::up;
            site.cluster.capacity.usable_cpus +=
                static_cast<std::uint32_t>(node.tres[tres_index::cpu]);
        } else if (is_of_snapshot) {
            out.push_back(node.name);
        }
    }
    if (!out.empty())
        notes.push_back("Nodes that are down or drained stay so: " + first_few(out) + '.');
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

/// A replay is how a site tries a pool, so it need not have the TRES yet.
void choose_pools(Snapshot& site, Setup& setup) {
    Cluster& cluster = site.cluster;
    for (const PoolProblem& problem : put_pools_in_force(cluster, PoolTres::optional))
        setup.notes.push_back(problem.message(cluster.tables) + '.');
    if (site.whole_tree && !cluster.tree.empty()) {
        for (const PoolProblem& problem : unmatched_pool_lines(cluster.pools, cluster.names))
            setup.notes.push_back(problem.message(cluster.tables) + '.');
    }
    const bool has_usage = !cluster.tree.empty() && cluster.tree[0].usage > 0;
    for (Index at = default_pool + 1; at < cluster.pools.size(); ++at) {
        const UsagePool& pool = cluster.pools[at];
        if (pool.tres == no_index) {
            setup.notes.push_back(
                fmt::format("On a real cluster, pool {} needs {} in AccountingStorageTRES.",
                            pool.name, pool_tres_name(pool.name)));
        }
        if (has_usage && !cluster.pool_usage.by_pool.contains(pool.name)) {
            setup.notes.push_back(fmt::format(
                "Pool {} starts empty, and the usage that was kept counts in the default pool.",
                pool.name));
        }
    }
    if (!cluster.settings.parameters.refund_states.empty())
        setup.not_modelled.emplace_back("PriorityParameters=refund");
}

void note_gaps(const Snapshot& saved, const Snapshot& site, bool has_config, Setup& setup) {
    const auto note = [&](bool applies, std::string_view sentence) {
        if (applies) setup.notes.emplace_back(sentence);
    };
    for (const std::string& sentence : site.unseen) note(sentence != stand_in_is_assumed, sentence);
    note(!saved.whole_tree && !saved.cluster.tree.empty(), "The snapshot shows part of the tree.");
    note(saved.has_jobs && !saved.has_all_limits,
         "The snapshot may lack some limits; take a new one, as an operator.");
    note(has_config && !site.whole_config,
         "The slurm.conf is an extract, so the settings that it lacks were given defaults.");
    note(!site.has_tables,
         has_config ? "No fairway.conf is beside it, so the policy has its defaults."
                    : "The snapshot has no fairway.conf, so the policy has its defaults.");
}

void note_surprises(const Variant& variant, const Trace& trace, Setup& setup) {
    simulator::Scenario& scenario = setup.scenario;
    const Snapshot& site = scenario.site;
    for (const std::string& problem :
         parse_parameters(site.setting("PriorityParameters"), policy_names()).problems) {
        setup.notes.push_back(problem + '.');
    }
    const auto has_limits = [](const Qos& qos) { return limits_anything(qos.limits); };
    if ((!site.cluster.limits.empty() || std::ranges::any_of(site.cluster.qos, has_limits)) &&
        scenario.scheduler.enforcement == Enforcement::none) {
        setup.notes.emplace_back("Limits do not apply without AccountingStorageEnforce=limits.");
    }
    const auto varies = [&](auto is_it) {
        return std::ranges::any_of(variant.changes, is_it, &Change::key);
    };
    if (site.queue_rules.preemption == Preemption::none &&
        varies([](const VariedKey& key) { return key.name.starts_with("Preempt"); })) {
        setup.notes.emplace_back("No job is preempted without both PreemptType and PreemptMode.");
    }
    if (site.cluster.settings.parameters.policy == default_policy && site.cluster.pools.empty() &&
        varies([](const VariedKey& key) { return key.scope == KeyScope::policy_file; })) {
        setup.notes.emplace_back("This policy reads no fairway.conf.");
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

Setup set_up(const Inputs& inputs, const Variant& variant) {
    const SavedAccounts& accounts = inputs.accounts[variant.accounts];
    const bool has_config = !inputs.configs.empty();
    Setup setup{.config = has_config ? inputs.configs[variant.config].file : accounts.file,
                .notes = inputs.trace.notes};
    Snapshot site = accounts.snapshot;
    simulator::ParsedScheduler scheduler;
    try {
        scheduler = has_config ? use_config(inputs.configs[variant.config], variant, inputs.trace,
                                            site, setup)
                               : use_own_settings(variant, site);
        follow_settings(accounts.snapshot, site);
        set_node_states(inputs, site, setup.notes);
        for (const Change& change : variant.changes) {
            change_resources(change, site);
            change_accounting(change, inputs.trace, site);
        }
    } catch (const std::invalid_argument& failure) {
        throw InputError(variant.changes.empty() ? setup.config : "--vary", 0, failure.what());
    }
    find_shared_nodes(site);
    const SiteCalendar& calendar = inputs.calendar;
    apply_calendar(calendar, site, setup.notes);
    setup.notes.insert(setup.notes.end(), calendar.notes.begin(), calendar.notes.end());
    note_gaps(accounts.snapshot, site, has_config, setup);

    std::vector<std::string>& left_out = setup.not_modelled = std::move(scheduler.not_modelled);
    name_ignored_rules(site, left_out);
    name_unknown_options(accounts.unknown_options, left_out);
    left_out.insert(left_out.end(), calendar.left_out.begin(), calendar.left_out.end());

    simulator::Scenario& scenario = setup.scenario;
    scenario = simulator::scenario_of(std::move(site), scheduler.settings);
    scenario.outages = calendar.outages;
    if (scenario.nodes.empty() || scenario.partitions.empty()) {
        throw InputError(setup.config, 0, "it has no partition, or no node that is up; add one");
    }
    choose_policy(scenario.site, setup);
    choose_pools(scenario.site, setup);
    note_surprises(variant, inputs.trace, setup);
    return setup;
}

}  // namespace fairway::sweep
