// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/anonymise/anonymise.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <unordered_map>
#include <utility>

#include "analysis/anonymise/resources.hpp"
#include "analysis/anonymise/vocabulary.hpp"
#include "base/input_error.hpp"
#include "config/parameters.hpp"
#include "config/reported_settings.hpp"
#include "config/slurm_values.hpp"
#include "engine/pools.hpp"
#include "report/policy_report.hpp"

namespace fairway {
namespace anonymous {
namespace {

class Anonymiser {
public:
    explicit Anonymiser(Snapshot& snapshot) : snapshot_(snapshot), cluster_(snapshot.cluster) {}

    void run() {
        if (rename_in_policy()) {
            cluster_.tables.file = "fairway.conf";
        } else {
            snapshot_.has_tables = snapshot_.has_tables && cluster_.tables.records.empty();
            if (std::ranges::any_of(cluster_.tables.records, is_pool_line))
                snapshot_.has_pool_shares = false;
            cluster_.tables = {};
        }
        rename_cluster();
        rename_pools();
        for (JobRecord& job : snapshot_.jobs) rename_job(job);
        std::map<std::uint32_t, std::string> groups;
        for (const auto& [id, name] : cluster_.groups) {
            groups[renumbered(group_ids_, id)] = names_.groups(name);
        }
        cluster_.groups = std::move(groups);
        names_.users.replace(snapshot_.caller);
        if (snapshot_.nodes) {
            for (Node& node : *snapshot_.nodes) {
                if (node.owner) node.owner = renumbered(user_ids_, *node.owner);
            }
        }
        rename_resources(snapshot_, names_);
        reword_settings();
        restate_unseen();
    }

private:
    static std::uint32_t renumbered(std::map<std::uint32_t, std::uint32_t>& ids, std::uint32_t id) {
        return ids.try_emplace(id, static_cast<std::uint32_t>(ids.size() + 1)).first->second;
    }

    bool rename_in_policy() {
        const std::string saved = std::exchange(snapshot_.policy_state, {});
        try {
            const auto renamed =
                report_of(cluster_.settings).rename(cluster_.tables, saved, names_);
            snapshot_.policy_state = renamed.value_or("");
            return renamed.has_value();
        } catch (const InputError&) {
            return false;
        }
    }

    void rename_cluster() {
        if (!cluster_.name.empty()) cluster_.name = "cluster";
        for (Partition& partition : cluster_.partitions) names_.partitions.replace(partition.name);
        for (Qos& qos : cluster_.qos) names_.qos.replace(qos.name);
        for (Qos& qos : cluster_.qos) {
            replace_all(qos.preempts, names_.qos);
        }
        for (AssociationName& name : cluster_.names) {
            names_.accounts.replace(name.account);
            names_.users.replace(name.user);
            names_.partitions.replace(name.partition);
        }
        for (auto& [association, access] : cluster_.access) {
            names_.qos.replace(access.default_qos);
            if (access.qos) replace_all(*access.qos, names_.qos);
        }
        for (Partition& partition : cluster_.partitions) {
            if (partition.rules) rename_rules(*partition.rules);
        }
    }

    void rename_pool(PoolSetting& pool) {
        names_.pools.replace(pool.name);
        replace_all(pool.partitions, names_.partitions);
    }

    void rename_pools() {
        for (PoolSetting& pool : cluster_.settings.parameters.pools) rename_pool(pool);
        for (auto& [pool, usage] : std::exchange(cluster_.pool_usage.by_pool, {}))
            cluster_.pool_usage.by_pool[names_.pools(pool)] = std::move(usage);
        // Reading the snapshot puts them in force again.
        cluster_.pools.clear();
    }

    std::string reworded_parameters(std::string_view text) {
        std::vector<std::string> entries;
        for (const std::string_view entry : split(text, ',')) {
            std::vector<PoolSetting> pools =
                parse_parameters(entry, policy_names()).parameters.pools;
            if (!pools.empty()) rename_pool(pools.front());
            entries.push_back(pools.empty() ? with_known_words(entry)
                                            : written_pool(pools.front()));
        }
        return fmt::to_string(fmt::join(entries, ","));
    }

    static void replace_all(std::vector<std::string>& names, Aliases& aliases) {
        for (std::string& name : names) aliases.replace(name);
    }

    void rename_rules(PartitionRules& rules) {
        replace_all(rules.allow_accounts, names_.accounts);
        replace_all(rules.deny_accounts, names_.accounts);
        replace_all(rules.allow_qos, names_.qos);
        replace_all(rules.deny_qos, names_.qos);
        replace_all(rules.allow_groups, names_.groups);
        rules.select_parameters = with_known_words(rules.select_parameters);
    }

    void rename_job(JobRecord& job) {
        job.name.clear();
        names_.users.replace(job.user);
        names_.accounts.replace(job.account);
        // A million jobs have a dozen reasons.
        const auto [reason, is_new] = reasons_.try_emplace(job.reason);
        if (is_new) reason->second = with_known_words(job.reason);
        job.reason = reason->second;
        job.dependency = with_known_words(job.dependency);
        job.array_tasks = with_known_words(job.array_tasks);
        job.job.user_id = renumbered(user_ids_, job.job.user_id);
        job.job.group_id = renumbered(group_ids_, job.job.group_id);
    }

    void reword_settings() {
        snapshot_.plugin = with_known_words(snapshot_.plugin);
        snapshot_.slurm_version = with_known_words(snapshot_.slurm_version);
        std::erase_if(snapshot_.config, [](const Assignment& setting) {
            return !is_reported_setting(setting.key) ||
                   list_has("ClusterName,PluginDir,SLURM_CONF", setting.key);
        });
        for (Assignment& setting : snapshot_.config) {
            if (list_has("AccountingStorageTRES,PriorityWeightTRES", setting.key)) continue;
            setting.value = equal_ignoring_case(setting.key, "PriorityParameters")
                                ? reworded_parameters(setting.value)
                                : with_known_words(setting.value);
        }
    }

    /// The source's own sentences can quote names and paths.
    void restate_unseen() {
        const bool was_private = std::ranges::any_of(snapshot_.unseen, [](const std::string& text) {
            return text.starts_with("PrivateData");
        });
        snapshot_.unseen.clear();
        if (was_private) snapshot_.unseen.emplace_back("PrivateData hid a part of the cluster.");
        const std::array gaps{
            std::pair{snapshot_.whole_tree, "some associations"},
            std::pair{snapshot_.whole_queue, "some jobs"},
            std::pair{snapshot_.whole_reservations, "some reservations"},
            std::pair{snapshot_.has_tables && snapshot_.has_pool_shares, "fairway.conf"}};
        for (const auto& [present, part] : gaps) {
            if (!present)
                snapshot_.unseen.push_back(std::string{"The snapshot lacks "} + part + ".");
        }
    }

    Snapshot& snapshot_;
    Cluster& cluster_;
    SiteAliases names_;
    std::unordered_map<std::string, std::string> reasons_;
    std::map<std::uint32_t, std::uint32_t> user_ids_;
    std::map<std::uint32_t, std::uint32_t> group_ids_;
};

}  // namespace
}  // namespace anonymous

void anonymise(Snapshot& snapshot) {
    anonymous::Anonymiser{snapshot}.run();
}

}  // namespace fairway
