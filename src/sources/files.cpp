// SPDX-License-Identifier: GPL-2.0-or-later
#include "sources/files.hpp"

#include <algorithm>
#include <iterator>
#include <unordered_map>
#include <utility>

#include "base/text.hpp"
#include "config/policy_file.hpp"
#include "config/slurm_values.hpp"
#include "engine/policy.hpp"
#include "engine/pools.hpp"
#include "formats/snapshot/json.hpp"
#include "formats/sshare/output.hpp"
#include "model/credentials.hpp"
#include "rules/capacity.hpp"
#include "sources/saved_output.hpp"

namespace fairway {
namespace {

std::vector<Assignment> last_of_each(std::vector<Assignment> config) {
    std::unordered_map<std::string, std::size_t> positions;
    std::vector<Assignment> kept;
    for (Assignment& setting : config) {
        const auto [found, is_new] = positions.emplace(lower_case(setting.key), kept.size());
        (is_new ? kept.emplace_back() : kept[found->second]) = std::move(setting);
    }
    return kept;
}

/// Puts what counts against limits into the order of `tres`, which gains the names that it lacks.
void reorder_use(Snapshot& snapshot, std::vector<std::string>& tres) {
    std::vector<Index> positions;
    positions.reserve(snapshot.cluster.tres.size());
    for (const std::string& name : snapshot.cluster.tres) {
        positions.push_back(find_or_add_tres(tres, name));
    }
    const auto reorder = [&](std::vector<std::uint64_t>& counts) {
        std::vector<std::uint64_t> reordered(counts.empty() ? 0 : tres.size());
        for (std::size_t at = 0; at < counts.size(); ++at) reordered[positions[at]] = counts[at];
        counts = std::move(reordered);
    };
    for (auto* const table : {&snapshot.association_use, &snapshot.qos_use}) {
        for (auto& [owner, use] : *table) {
            for (auto* const each : {&use.tres, &use.tres_mins, &use.tres_run_mins}) reorder(*each);
        }
    }
}

}  // namespace

void widen_tres_tables(Snapshot& snapshot) {
    Cluster& cluster = snapshot.cluster;
    const auto widen = [&](auto& by_tres) {
        if (!by_tres.empty()) by_tres.resize(cluster.tres.size());
    };
    widen(cluster.settings.weights.tres);
    for (Partition& partition : cluster.partitions) {
        widen(partition.tres);
        widen(partition.billing_weights);
    }
    if (!snapshot.nodes) return;
    for (Node& node : *snapshot.nodes) widen(node.tres);
}

Snapshot snapshot_of_site(Site site, StandIn stand_in) {
    Snapshot snapshot;
    snapshot.cluster = std::move(site.cluster);
    snapshot.config = last_of_each(std::move(site.config));
    snapshot.whole_config = site.is_whole;
    snapshot.unseen = std::move(site.moved);
    snapshot.plugin = snapshot.setting("PriorityType");
    snapshot.slurm_version = snapshot.setting("SLURM_VERSION");
    snapshot.whole_tree = false;
    for (Qos& qos : snapshot.cluster.qos) qos.defined = false;
    for (const Node& node : site.nodes) add_node(snapshot.cluster.capacity, node);
    if (!site.nodes.empty()) snapshot.nodes = std::move(site.nodes);
    widen_tres_tables(snapshot);

    Parameters& parameters = snapshot.cluster.settings.parameters;
    if (!runs_fairway(snapshot, stand_in)) parameters = {};
    snapshot.has_tables = parameters.policy == default_policy;
    if (stand_in == StandIn::unknown && has_room_for_stand_in(snapshot) &&
        (parameters.interleave || parameters.policy != default_policy ||
         !parameters.pools.empty())) {
        snapshot.unseen.emplace_back(stand_in_is_assumed);
    }
    return snapshot;
}

Snapshot load_settings(const SlurmConf& conf, StandIn stand_in) {
    Site site = describe_site(conf, policy_names());
    if (!site.errors.empty()) throw InputError{site.errors.front()};
    Snapshot snapshot = snapshot_of_site(std::move(site), stand_in);
    if (!snapshot.has_tables) {
        snapshot.cluster.tables = read_policy_file(policy_file_beside(conf.file));
        snapshot.has_tables = !snapshot.cluster.tables.records.empty();
    } else if (!snapshot.cluster.settings.parameters.pools.empty()) {
        // Only beside a slurm.conf does its absence mean that there is none.
        const bool is_pasted = conf.is_report || conf.file == input_name("-");
        snapshot.cluster.tables = read_policy_file(policy_file_beside(conf.file));
        snapshot.has_pool_shares = !is_pasted || !snapshot.cluster.tables.records.empty();
        if (!snapshot.has_pool_shares) {
            snapshot.unseen.emplace_back(
                "The shares in pools are not known without fairway.conf; give --config a "
                "slurm.conf "
                "that has it in its folder.");
        }
        put_pools_in_force(snapshot.cluster);
    }
    return snapshot;
}

Snapshot snapshot_of_dump(AccountDump& dump) {
    Snapshot snapshot;
    snapshot.cluster = std::move(dump.cluster);
    snapshot.queue_rules.preempt_within = std::move(dump.preempt_within);
    snapshot.has_usage = snapshot.has_settings = false;
    return snapshot;
}

Snapshot snapshot_of_json(std::string_view text, const std::string& file) {
    Snapshot snapshot = parse_snapshot(text, file);
    const std::string& policy = snapshot.cluster.settings.parameters.policy;
    if (std::ranges::count(policy_names(), policy) > 0) {
        put_pools_in_force(snapshot.cluster);
        return snapshot;
    }
    throw InputError(file, 0,
                     "its policy is " + excerpt(policy) +
                         ", which this release does not have; read it with the Fairway that "
                         "wrote it, or a newer one");
}

Snapshot snapshot_of_shares(std::string_view text, const std::string& file) {
    Snapshot snapshot = read_sshare_output(text, file);
    infer_from_figures(snapshot);
    return snapshot;
}

void add_settings(Snapshot& snapshot, Snapshot site) {
    Cluster& accounts = snapshot.cluster;
    Cluster& cluster = site.cluster;
    // Where an extract is silent, what sshare's figures showed still holds.
    if (snapshot.reported && !site.knows("PriorityFlags")) {
        cluster.settings.flags.algorithm = accounts.settings.flags.algorithm;
    }
    if (snapshot.reported && !site.knows("FairShareDampeningFactor")) {
        cluster.settings.dampening = accounts.settings.dampening;
    }
    if (site.knows("PriorityFlags") && site.knows("FairShareDampeningFactor")) {
        std::erase_if(snapshot.unseen, [](const std::string& sentence) {
            return sentence.starts_with(settings_are_assumed);
        });
    }
    reorder_use(snapshot, cluster.tres);
    widen_tres_tables(site);
    for (Partition& partition : cluster.partitions) {
        if (partition.qos == no_index) continue;
        const std::size_t known = accounts.qos.size();
        partition.qos = find_or_add_qos(accounts.qos, cluster.qos[partition.qos].name);
        if (partition.qos == known) accounts.qos.back().defined = false;
    }
    cluster.qos = std::move(accounts.qos);
    cluster.tree = std::move(accounts.tree);
    cluster.names = std::move(accounts.names);
    cluster.limits = std::move(accounts.limits);
    cluster.access = std::move(accounts.access);
    cluster.pool_usage = std::move(accounts.pool_usage);
    if (cluster.name.empty()) cluster.name = accounts.name;
    snapshot.cluster = std::move(cluster);

    // What was private when the accounts were saved stays so under other settings.
    if (const std::string_view was = snapshot.setting("PrivateData"); !was.empty()) {
        std::string both = std::string{was} + ',' + std::string{site.setting("PrivateData")};
        site.config.insert(site.config.begin(), {"PrivateData", std::move(both)});
    }
    snapshot.config = std::move(site.config);
    snapshot.whole_config = site.whole_config;
    snapshot.plugin = std::move(site.plugin);
    snapshot.nodes = std::move(site.nodes);
    std::ranges::move(site.unseen, std::back_inserter(snapshot.unseen));
    snapshot.has_tables = site.has_tables;
    snapshot.has_pool_shares = site.has_pool_shares;
    snapshot.has_settings = true;

    snapshot.jobs.clear();
    snapshot.has_jobs = false;
    snapshot.reservations.reset();
    snapshot.queue_rules.shared_nodes.clear();
}

}  // namespace fairway
