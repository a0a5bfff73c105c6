// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.hpp"
#include "policies/htcondor/import/macros.hpp"
#include "policies/htcondor/rank/config.hpp"

namespace fairway::htcondor {
namespace {

struct BuiltIn {
    /// With spaces between them.
    std::string_view names;
    std::string_view value;
};

/// As the negotiator sees them.
constexpr auto built_in_macros = std::to_array<BuiltIn>({
    {"MINUTE NEGOTIATOR_INTERVAL NEGOTIATOR_MAX_TIME_PER_SUBMITTER", "60"},
    {"HOUR", "3600"},
    {"DOLLAR", "$"},
    {"STANDARD", "1"},
    {"VANILLA NEGOTIATOR_MIN_INTERVAL", "5"},
    {"MPI", "8"},
    {"VM", "13"},
    {"SUBSYSTEM LOCALNAME", "NEGOTIATOR"},
    {"NEGOTIATOR", "condor_negotiator"},
    {"DAEMON_LIST", "MASTER"},
    {"SLOT_WEIGHT", "Cpus"},
    {"IsNegotiator IsLinux NEGOTIATOR_ALLOW_QUOTA_OVERSUBSCRIPTION NEGOTIATOR_CONSIDER_PREEMPTION "
     "NEGOTIATOR_USE_SLOT_WEIGHTS NEGOTIATOR_USE_WEIGHTED_DEMAND",
     "true"},
    {"IsWindows IsMaster IsCollector IsSchedd IsStartd IsStarter IsShadow IsTool IsSubmit "
     "GROUP_ACCEPT_SURPLUS GROUP_AUTOREGROUP NEGOTIATOR_IGNORE_USER_PRIORITIES",
     "false"},
    {"PRIORITY_HALFLIFE", "86400"},
    {"NICE_USER_PRIO_FACTOR", "1e10"},
    {"REMOTE_PRIO_FACTOR", "1e7"},
    {"GROUP_QUOTA_MAX_ALLOCATION_ROUNDS", "3"},
    {"NEGOTIATOR_TIMEOUT", "30"},
    {"NEGOTIATOR_MAX_TIME_PER_SCHEDD NEGOTIATOR_MAX_TIME_PER_PIESPIN", "120"},
    {"UPDATE_INTERVAL NEGOTIATOR_UPDATE_INTERVAL MASTER_UPDATE_INTERVAL", "300"},
    {"COLLECTOR_UPDATE_INTERVAL", "900"},
    {"CLAIM_WORKLIFE NEGOTIATOR_MAX_TIME_PER_CYCLE", "1200"},
    {"BackgroundLoad", "0.3"},
    {"HighLoad", "0.5"},
    // These are products in HTCondor too, which shows after a division.
    {"StartIdleTime", "15 * $(MINUTE)"},
    {"ContinueIdleTime", "5 * $(MINUTE)"},
    {"MaxSuspendTime MaxVacateTime", "10 * $(MINUTE)"},
});

}  // namespace

void preset_built_in(Macros& macros) {
    for (const auto& [names, value] : built_in_macros) {
        for (const std::string_view name : words_of(names)) macros.preset(name, std::string{value});
    }
    std::string sort = fmt::format("({})", default_sort_expression);
    std::ranges::replace(sort, '\'', '"');
    macros.preset("GROUP_SORT_EXPR", std::move(sort));
    macros.preset("DEFAULT_PRIO_FACTOR", fmt::to_string(Config{}.default_factor));
}

bool comes_from_host(std::string_view name) {
    static const auto names = words_of(
        "hostname full_hostname ip_address ipv4_address ipv6_address uid_domain filesystem_domain "
        "arch tilde username real_uid real_gid pid ppid condor_version num_cpus memory release_dir "
        "local_dir etc bin sbin lib libexec log spool execute lock run");
    const std::string lower = lower_case(name);
    return std::ranges::count(names, lower) > 0 ||
           std::ranges::any_of(std::array{"detected_", "opsys", "uname_", "utsname_"},
                               [&](const char* start) { return lower.starts_with(start); });
}

}  // namespace fairway::htcondor
