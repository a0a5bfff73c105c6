// SPDX-License-Identifier: GPL-2.0-or-later
#include "config/reported_settings.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "config/slurm_settings.hpp"
#include "config/slurm_values.hpp"

namespace fairway {
namespace {

/// Beside the priority settings.
constexpr std::string_view settings_read =
    "AccountingStorageEnforce,AccountingStorageTRES,AccountingStorageType,ClusterName,"
    "DefMemPerCPU,DefMemPerNode,GresTypes,PluginDir,PreemptMode,PreemptType,PriorityType,"
    "CliFilterPlugins,DefCpuPerGPU,DefMemPerGPU,JobDefaults,JobSubmitPlugins,MaxArraySize,"
    "MaxMemPerCPU,MaxMemPerNode,MCSParameters,"
    "PrivateData,SchedulerParameters,SchedulerType,SelectType,SelectTypeParameters,SLURM_CONF,"
    "SLURM_VERSION";

}  // namespace

bool is_reported_setting(std::string_view key) {
    static const std::vector<std::string> keys = [] {
        std::vector<std::string> all = priority_setting_names();
        for (const std::string_view name : list_entries(settings_read)) all.emplace_back(name);
        return all;
    }();
    return std::ranges::any_of(
        keys, [&](const std::string& known) { return equal_ignoring_case(key, known); });
}

}  // namespace fairway
