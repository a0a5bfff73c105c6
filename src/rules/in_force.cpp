// SPDX-License-Identifier: GPL-2.0-or-later
#include "rules/in_force.hpp"

#include <algorithm>
#include <string>

#include "base/text.hpp"

namespace fairway {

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
