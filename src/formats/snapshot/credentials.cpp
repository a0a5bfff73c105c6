// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/snapshot/credentials.hpp"

#include <algorithm>

#include "config/slurm_settings.hpp"
#include "config/slurm_values.hpp"
#include "model/credentials.hpp"
#include "model/text.hpp"

namespace fairway {
namespace {

/// Beside the priority settings. A report that reads another key must add it here.
constexpr std::string_view saved_settings =
    "AccountingStorageEnforce,AccountingStorageTRES,AccountingStorageType,ClusterName,"
    "DefMemPerCPU,DefMemPerNode,GresTypes,PluginDir,PreemptMode,PreemptType,PriorityType,"
    "PrivateData,SchedulerParameters,SchedulerType,SelectType,SelectTypeParameters,SLURM_CONF,"
    "SLURM_VERSION";

bool is_saved(std::string_view key) {
    static const std::vector<std::string> keys = [] {
        std::vector<std::string> all = priority_setting_names();
        for (const std::string_view name : list_entries(saved_settings)) all.emplace_back(name);
        return all;
    }();
    return std::ranges::any_of(
        keys, [&](const std::string& known) { return equal_ignoring_case(key, known); });
}

}  // namespace

void drop_credentials(Snapshot& snapshot) {
    std::erase_if(snapshot.config, [](const Assignment& one) { return !is_saved(one.key); });
    for (Assignment& setting : snapshot.config) {
        // These hold names of TRES, such as license/tokens.
        if (list_has("AccountingStorageTRES,PriorityWeightTRES", setting.key)) continue;
        setting.value = without_credentials(setting.value);
    }
    snapshot.plugin = without_credentials(snapshot.plugin);
    for (Record& record : snapshot.cluster.tables.records) {
        for (Assignment& given : record) {
            if (equal_ignoring_case(given.key, "GroupSortExpr")) continue;
            given.value = without_credentials(given.key, given.value);
        }
    }
    for (std::string& sentence : snapshot.unseen) sentence = without_credentials(sentence);
}

}  // namespace fairway
