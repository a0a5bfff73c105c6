// SPDX-License-Identifier: GPL-2.0-or-later
#include "rules/in_force.hpp"

#include <algorithm>

namespace fairway {

bool has_database(const SiteView& site) {
    const std::string_view storage = site.snapshot.setting("AccountingStorageType");
    if (storage.empty()) return !site.snapshot.has_settings || !site.whole_config;
    return storage.ends_with("slurmdbd");
}

bool runs_basic(const SiteView& site) {
    return site.snapshot.plugin == "priority/basic";
}

Weights weights_in_force(const SiteView& site) {
    Weights result = site.snapshot.cluster.settings.weights;
    if (!has_database(site)) result.age = result.fair_share = 0;
    return result;
}

std::uint32_t ranked_users(const SiteView& site) {
    const ShareTree& tree = site.snapshot.cluster.tree;
    if (!site.snapshot.whole_tree) return 0;
    return static_cast<std::uint32_t>(std::count_if(
        tree.begin(), tree.end(), [](const Association& row) { return row.is_user; }));
}

}  // namespace fairway
