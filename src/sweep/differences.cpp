// SPDX-License-Identifier: GPL-2.0-or-later
#include "sweep/differences.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/text.hpp"
#include "config/slurm_values.hpp"
#include "engine/pools.hpp"
#include "model/credentials.hpp"
#include "simulator/scheduler_settings.hpp"
#include "sources/files.hpp"

namespace fairway::sweep {
namespace {

void add_under(KeyScope scope, const std::string& subject, const WrittenSettings& settings,
               WrittenSettings& all) {
    for (const auto& [name, value] : settings) {
        if (!value.empty()) all[VariedKey{scope, subject, name}.text()] = value;
    }
}

void add_entries(std::string_view list, WrittenSettings& all) {
    const std::string shown = without_credentials(list);
    for (const std::string_view entry : list_entries(shown)) {
        const std::size_t equals = entry.find('=');
        const std::string key = lower_case(entry.substr(0, equals));
        std::string& value = all[key];
        // Each pool has an entry of its own.
        if (key != "pool") value.clear();
        if (!value.empty()) value += '+';
        value += equals == std::string_view::npos ? "on" : entry.substr(equals + 1);
    }
}

void add_cluster_wide(const Snapshot& site, WrittenSettings& all) {
    const std::vector<std::string> modelled = simulator::modelled_settings();
    for (const Assignment& setting : site.config) {
        const std::string& key = setting.key;
        const std::string& value = setting.value;
        const auto known = std::ranges::find(modelled, lower_case(key), lower_case);
        if (equal_ignoring_case(key, "SchedulerParameters")) {
            add_entries(value, all);
        } else if (known != modelled.end() || !simulator::is_plumbing(key)) {
            all[known != modelled.end() ? *known : key] =
                simulator::named_setting(key, value).substr(key.size() + 1);
        }
    }
    for (auto& [key, value] : written_settings(site.cluster)) all[key] = std::move(value);
    add_entries(all.extract("PriorityParameters").mapped(), all);
    for (const Record& record : site.cluster.tables.records) {
        const std::string subject = subject_of(record);
        const bool is_pool = is_pool_line(record);
        for (std::size_t at = is_pool || subject.empty() ? 0 : 1; at < record.size(); ++at) {
            if (is_pool && list_has("Pool,Account,User", record[at].key)) continue;
            add_under(KeyScope::policy_file, subject, {{record[at].key, record[at].value}}, all);
        }
    }
}

/// Each key's values, for runs of like nodes: "1 (n1 to n32); 5 (gpu1)".
class NodeRuns {
public:
    void add(const std::string& key, const std::string& value, const Node& node) {
        Run& run = runs_[key];
        if (run.last == nullptr || run.last + 1 != &node || run.value != value) {
            close(run);
            run.value = value;
            run.first = &node;
        }
        run.last = &node;
    }

    void finish(WrittenSettings& all) && {
        for (auto& [key, run] : runs_) {
            close(run);
            all[key] = std::move(run.text);
        }
    }

private:
    struct Run {
        std::string text;
        std::string value;
        const Node* first = nullptr;
        const Node* last = nullptr;
    };

    static void close(Run& run) {
        if (run.first == nullptr) return;
        std::string names = run.first->name;
        if (run.last != run.first) names += " to " + run.last->name;
        run.text.append(run.text.empty() ? "" : "; ") +=
            run.value.empty() ? names : fmt::format("{} ({})", run.value, names);
    }

    std::map<std::string, Run> runs_;
};

WrittenSettings settings_of_site(const Snapshot& site) {
    WrittenSettings all;
    add_cluster_wide(site, all);
    const std::vector<Partition>& partitions = site.cluster.partitions;
    for (const Partition& each : partitions) {
        add_under(KeyScope::partition, each.name, written_partition(each, site.cluster), all);
        if (each.rules) add_under(KeyScope::partition, each.name, written_rules(*each.rules), all);
    }
    if (!site.nodes) return all;
    NodeRuns runs;
    for (const Node& node : *site.nodes) {
        for (const auto& [key, value] : written_node(node)) {
            if (!value.empty()) runs.add("node:" + key, value, node);
        }
        for (const Index at : node.partitions) {
            runs.add(VariedKey{KeyScope::partition, partitions[at].name, "Nodes"}.text(), "", node);
        }
    }
    std::move(runs).finish(all);
    return all;
}

WrittenSettings settings_of_accounts(const Snapshot& site) {
    WrittenSettings all;
    const Cluster& cluster = site.cluster;
    for (Index at = 0; at < cluster.tree.size(); ++at) {
        const Association& figures = cluster.tree[at];
        const auto limits = cluster.limits.find(at);
        WrittenSettings own = written_association(
            figures, limits == cluster.limits.end() ? nullptr : &limits->second);
        const AssociationName& name = cluster.names[at];
        if (!figures.is_user) {
            if (at > 0) own["Parent"] = cluster.names[figures.parent].account;
            add_under(KeyScope::account, name.account, own, all);
            continue;
        }
        const auto access = cluster.access.find(at);
        if (access != cluster.access.end()) own["DefaultQOS"] = access->second.default_qos;
        const std::string where = name.partition.empty() ? "" : '/' + name.partition;
        add_under(KeyScope::user, name.user + '@' + name.account + where, own, all);
    }
    for (Index at = 0; at < cluster.qos.size(); ++at) {
        const bool within = std::ranges::count(site.queue_rules.preempt_within, at) > 0;
        const Qos& qos = cluster.qos[at];
        if (qos.defined) add_under(KeyScope::qos, qos.name, written_qos(qos, within), all);
    }
    return all;
}

/// Leaves in each file's settings the first keys in which the files differ, and counts the rest.
std::size_t keep_differences(std::vector<WrittenSettings>& files, const Sweep& sweep) {
    constexpr std::size_t most_keys = 200;
    constexpr std::size_t longest_value = 500;
    const auto value_in = [](const WrittenSettings& file, const std::string& key) {
        const auto found = file.find(key);
        return found == file.end() ? std::string_view{} : std::string_view{found->second};
    };
    std::set<std::string> keys;
    for (const WrittenSettings& file : files) {
        for (const auto& [key, value] : file) {
            if (value_in(files.front(), key) != value) keys.insert(key);
        }
        for (const auto& [key, value] : files.front()) {
            if (value_in(file, key) != value) keys.insert(key);
        }
    }
    for (const Sweep::Axis& axis : sweep.axes()) keys.erase(axis.key.text());
    for (WrittenSettings& file : files) {
        WrittenSettings kept;
        for (auto key = keys.begin(); key != keys.end() && kept.size() < most_keys; ++key) {
            const std::string_view value = value_in(file, *key);
            (kept[*key] = value.substr(0, longest_value)) +=
                value.size() > longest_value ? "..." : "";
        }
        file = std::move(kept);
    }
    return keys.size() - std::min(keys.size(), most_keys);
}

}  // namespace

Differences::Differences(const Inputs& inputs, const Sweep& sweep)
    : configs_(std::max<std::size_t>(inputs.configs.size(), 1)), accounts_(inputs.accounts.size()) {
    for (std::size_t at = 0; configs_.size() > 1 && at < configs_.size(); ++at) {
        configs_[at] = settings_of_site(load_settings(inputs.configs[at], StandIn::present));
    }
    for (std::size_t at = 0; accounts_.size() > 1 && at < accounts_.size(); ++at) {
        const Snapshot& site = inputs.accounts[at].snapshot;
        accounts_[at] = settings_of_accounts(site);
        if (inputs.configs.empty()) accounts_[at].merge(settings_of_site(site));
    }
    unlisted_ = keep_differences(configs_, sweep) + keep_differences(accounts_, sweep);
    for (const auto& [key, values] : sweep.axes()) {
        if (std::ranges::count(values, values.front()) < std::ssize(values))
            varied_.insert(key.text());
    }
}

WrittenSettings Differences::of(const Variant& variant) const {
    WrittenSettings settings = configs_[variant.config];
    settings.insert(accounts_[variant.accounts].begin(), accounts_[variant.accounts].end());
    for (const auto& [key, value] : variant.changes) {
        if (varied_.contains(key.text())) settings[key.text()] = without_credentials(value);
    }
    if (unlisted_ > 0)
        settings[fmt::format("{} more settings", unlisted_)] = "as in " + variant.name;
    return settings;
}

}  // namespace fairway::sweep
