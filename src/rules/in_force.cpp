// SPDX-License-Identifier: GPL-2.0-or-later
#include "rules/in_force.hpp"

#include <algorithm>
#include <numeric>
#include <string>

#include "base/text.hpp"

namespace fairway {
namespace {

Preemption preemption_of(const Snapshot& snapshot) {
    const std::string_view mode = snapshot.setting("PreemptMode");
    if (equal_ignoring_case(mode, "OFF") || mode.empty()) {
        return Preemption::none;
    }
    const std::string_view type = snapshot.setting("PreemptType");
    if (type.ends_with("qos")) return Preemption::qos;
    return type.ends_with("partition_prio") ? Preemption::partition_tier : Preemption::none;
}

HetPriority het_priority_of(const Snapshot& snapshot) {
    const std::string parameters = lower_case(snapshot.setting("SchedulerParameters"));
    const auto has = [&](std::string_view word) {
        return parameters.find(word) < parameters.size();
    };
    if (snapshot.setting("SchedulerType").ends_with("builtin")) return HetPriority::own;
    if (has("bf_hetjob_prio=max")) return HetPriority::highest;
    if (has("bf_hetjob_prio=avg")) return HetPriority::average;
    if (has("bf_hetjob_prio=min") || has("bf_hetjob_immediate")) return HetPriority::lowest;
    return HetPriority::own;
}

}  // namespace

void set_queue_rules(Snapshot& snapshot, bool preempts_within) {
    QueueRules& rules = snapshot.queue_rules;
    rules.preemption = preemption_of(snapshot);
    rules.het_priority = het_priority_of(snapshot);
    if (!preempts_within) return;
    rules.preempt_within.resize(snapshot.cluster.qos.size());
    std::iota(rules.preempt_within.begin(), rules.preempt_within.end(), 0);
}

bool runs_basic(const Snapshot& snapshot) {
    return snapshot.plugin == "priority/basic";
}

bool runs_basic(const SiteView& site) {
    return runs_basic(site.snapshot);
}

bool has_room_for_stand_in(const Snapshot& snapshot) {
    return snapshot.plugin == "priority/multifactor" &&
           snapshot.setting("PluginDir").find(':') != std::string_view::npos;
}

bool runs_fairway(const Snapshot& snapshot, StandIn stand_in) {
    if (stand_in == StandIn::absent) return snapshot.plugin == "priority/fairway";
    if (stand_in == StandIn::unknown && snapshot.plugin == "priority/multifactor") {
        return has_room_for_stand_in(snapshot);
    }
    return !runs_basic(snapshot);
}

bool has_database(const Snapshot& snapshot) {
    const std::string_view storage = snapshot.setting("AccountingStorageType");
    if (storage.empty()) return snapshot.config.empty() || !snapshot.knows("AccountingStorageType");
    return storage.ends_with("slurmdbd");
}

bool has_database(const SiteView& site) {
    return has_database(site.snapshot);
}

bool knows_enforcement(const Snapshot& snapshot) {
    return !snapshot.setting("AccountingStorageEnforce").empty() ||
           (!snapshot.has_jobs && snapshot.knows("AccountingStorageEnforce") &&
            !snapshot.setting("AccountingStorageType").empty());
}

Enforcement enforcement_in_force(const Snapshot& snapshot) {
    if (!knows_enforcement(snapshot)) return Enforcement::safe;
    return enforcement_of(snapshot.setting("AccountingStorageEnforce"));
}

bool enforces_associations(const Snapshot& snapshot) {
    const std::string setting = lower_case(snapshot.setting("AccountingStorageEnforce"));
    return enforces_qos(snapshot) || enforcement_of(setting) != Enforcement::none ||
           setting.find("associations") != std::string::npos ||
           setting.find("wckeys") != std::string::npos;
}

bool enforces_qos(const Snapshot& snapshot) {
    const std::string setting = lower_case(snapshot.setting("AccountingStorageEnforce"));
    return !knows_enforcement(snapshot) || setting.find("qos") != std::string::npos ||
           setting.find("all") != std::string::npos;
}

Weights weights_in_force(Weights configured, bool with_database) {
    if (!with_database) configured.age = configured.fair_share = 0;
    return configured;
}

Weights weights_in_force(const SiteView& site) {
    return weights_in_force(site.snapshot.cluster.settings.weights, has_database(site));
}

std::uint32_t ranked_users(const SiteView& site) {
    const ShareTree& tree = site.snapshot.cluster.tree;
    if (!site.snapshot.whole_tree) return 0;
    return static_cast<std::uint32_t>(std::count_if(
        tree.begin(), tree.end(), [](const Association& row) { return row.is_user; }));
}

}  // namespace fairway
