// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/slurm_conf/site.hpp"

#include <unordered_map>
#include <utility>

#include "base/text.hpp"
#include "config/assignments.hpp"
#include "config/policy_file.hpp"
#include "config/slurm_settings.hpp"
#include "config/slurm_values.hpp"
#include "formats/slurm_conf/site_lines.hpp"

namespace fairway {
namespace {

std::string_view site_setting(const Site& site, std::string_view key) {
    const Assignment* const given = find_assignment(site.config, key);
    return given == nullptr ? std::string_view{} : given->value;
}

void read_site_settings(const SlurmConf& conf, PolicyNames policies, Site& site) {
    const auto refuse = [&](std::size_t position, const std::string& message) {
        const Origin& origin = conf.settings[position].origin;
        site.errors.emplace_back(origin.file, origin.line, message);
    };
    site.cluster.name = lower_case(site_setting(site, "ClusterName"));
    try {
        site.cluster.tres = tracked_tres(site_setting(site, "AccountingStorageTRES"));
    } catch (const std::invalid_argument& failure) {
        const Assignment* const given = find_assignment(site.config, "AccountingStorageTRES");
        refuse(static_cast<std::size_t>(given - site.config.data()), failure.what());
    }
    ParsedSettings parsed = parse_settings(site.config, site.cluster.tres, policies);
    site.cluster.settings = std::move(parsed.settings);
    for (const BadSetting& bad : parsed.errors) refuse(bad.position, bad.message);
}

/// Later lines may have added kinds of TRES.
void widen_tres_tables(Site& site) {
    const std::size_t kinds = site.cluster.tres.size();
    const auto widen_if_set = [&](std::vector<double>& weights) {
        if (!weights.empty()) weights.resize(kinds);
    };
    widen_if_set(site.cluster.settings.weights.tres);
    for (NodeKind& kind : site.node_kinds) kind.tres.resize(kinds);
    for (Partition& partition : site.cluster.partitions) {
        partition.tres.resize(kinds);
        widen_if_set(partition.billing_weights);
    }
}

/// Fairway can stand in under stock's name, but only from a further folder in PluginDir.
bool names_stock_plugin(const Site& site) {
    const std::string_view plugin = site_setting(site, "PriorityType");
    const bool has_further_folder = site_setting(site, "PluginDir").find(':') != std::string::npos;
    return plugin == "priority/basic" || (plugin == "priority/multifactor" && !has_further_folder);
}

std::vector<Assignment> last_of_each(std::vector<Assignment> config) {
    std::unordered_map<std::string, std::size_t> positions;
    std::vector<Assignment> kept;
    for (Assignment& setting : config) {
        const auto [found, is_new] = positions.emplace(lower_case(setting.key), kept.size());
        (is_new ? kept.emplace_back() : kept[found->second]) = std::move(setting);
    }
    return kept;
}

}  // namespace

Site describe_site(const SlurmConf& conf, PolicyNames policies) {
    Site site;
    site.origins.settings = conf.settings;
    for (const Written& setting : conf.settings) {
        site.config.push_back({setting.key, setting.value, setting.origin.line});
    }
    read_site_settings(conf, policies, site);
    read_nodes(conf, site);
    read_partitions(conf, site);
    widen_tres_tables(site);
    return site;
}

Site load_site(const SlurmConf& conf, PolicyNames policies) {
    Site site = describe_site(conf, policies);
    if (!site.errors.empty()) throw InputError{site.errors.front()};
    if (site.cluster.settings.parameters.policy != default_policy) {
        site.cluster.tables = read_policy_file(policy_file_beside(conf.file));
    }
    return site;
}

Snapshot as_snapshot(Site site) {
    Snapshot snapshot;
    snapshot.plugin = site_setting(site, "PriorityType");
    snapshot.slurm_version = site_setting(site, "SLURM_VERSION");
    if (names_stock_plugin(site)) site.cluster.settings.parameters = {};
    const Parameters& parameters = site.cluster.settings.parameters;
    if (snapshot.plugin == "priority/multifactor" &&
        (parameters.interleave || parameters.policy != default_policy)) {
        snapshot.unseen.emplace_back(stand_in_is_assumed);
    }
    snapshot.cluster = std::move(site.cluster);
    snapshot.config = last_of_each(std::move(site.config));
    snapshot.whole_tree = false;
    snapshot.has_tables = snapshot.cluster.settings.parameters.policy == default_policy ||
                          !snapshot.cluster.tables.records.empty();
    return snapshot;
}

}  // namespace fairway
