// SPDX-License-Identifier: GPL-2.0-or-later
#include "sources/commands/database.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>

#include "base/duration.hpp"
#include "base/text.hpp"
#include "config/slurm_values.hpp"
#include "formats/command_output/fields.hpp"
#include "sources/commands/calls.hpp"
#include "sources/commands/parts.hpp"
#include "sources/commands/process.hpp"

namespace fairway::commands {
namespace {

/// slurmdbd counts back in whole hours, days or months.
Time purge_horizon(int count, std::string_view unit) {
    const std::time_t now = std::time(nullptr);
    std::tm local{};
    localtime_r(&now, &local);
    local.tm_sec = local.tm_min = 0;
    local.tm_isdst = -1;
    if (unit != "hours") local.tm_hour = 0;
    if (unit == "months") local.tm_mday = 1;
    (unit == "hours" ? local.tm_hour : unit == "days" ? local.tm_mday : local.tm_mon) -= count;
    return from_epoch(std::mktime(&local));
}

/// From the SQL that a transaction ran. A description is the only free text there, and comes first.
std::optional<double> factor_set_by(std::string_view info) {
    constexpr std::string_view key = "usage_factor=";
    const std::size_t at = info.rfind(key);
    if (at == std::string_view::npos) return std::nullopt;
    info.remove_prefix(at + key.size());
    return parse_number<double>(info.substr(0, info.find(',')));
}

/// From "short", or "(name='short' || name='long')".
std::vector<std::string_view> qos_names_in(std::string_view where) {
    if (!where.starts_with('(')) return {where};
    std::vector<std::string_view> names;
    const std::vector<std::string_view> pieces = split(where, '\'');
    for (std::size_t at = 1; at < pieces.size(); at += 2) names.push_back(pieces[at]);
    return names;
}

/// Whether sacct shows the caller any job that PrivateData=jobs would hide.
bool shows_a_strangers_job(const Snapshot& live, Seconds longest_query) {
    const std::string coordinated =
        output_of({"sacctmgr show user",
                   {"--noheader", "--parsable2", "show", "user", "withcoord", "where",
                    "names=" + live.caller, "format=Coordinators"}});
    const auto has_one = [&](std::string_view text) {
        return std::ranges::any_of(command_output::parsable_rows(text, 2), [&](const auto& cells) {
            return parse_number<uid_t>(cells[0]) != getuid() &&
                   !list_has(trimmed(coordinated), cells[1]);
        });
    };
    // A busy cluster has one among its running jobs, so no reply is long.
    for (const int hours : {0, 24, 24 * 24, 24 * 24 * 24}) {
        const Seconds span =
            std::min<Seconds>(std::chrono::hours{hours}, longest_query - Seconds{2});
        const Call call{
            live.cluster.name,
            "sacct",
            {"--allusers", "--allocations", "--noheader", "--parsable2", "--state=RUNNING",
             "--format=UID,Account", time_option("starttime", live.taken - span - Seconds{1}),
             time_option("endtime", live.taken)}};
        if (call.read(has_one)) return true;
    }
    return false;
}

}  // namespace

std::string time_option(std::string_view name, Time time) {
    return fmt::format("--{}=uts{}", name, to_epoch(time));
}

DatabaseSettings read_database_settings(const Snapshot& live) {
    const std::string config =
        output_of({"sacctmgr show configuration", {"show", "configuration"}});
    DatabaseSettings settings;
    bool is_trusted = getuid() == 0;
    for (const std::string_view line : split(config, '\n')) {
        const std::vector<std::string_view> words = words_of(line, " =,()*");
        if (words.size() < 2) continue;
        const auto has = [&](std::string_view word) { return std::ranges::count(words, word) > 0; };
        // That of slurm.conf comes first, and does not bind slurmdbd.
        if (words[0] == "PrivateData") settings.hides_jobs = has("jobs");
        if (words[0] == "SlurmUser" && has(std::to_string(getuid()))) is_trusted = true;
        if (words[0] == "MaxQueryTimeRange") settings.longest_query = parse_slurm_time(words[1]);
        const auto count = parse_number<std::uint16_t>(words[1]);
        if (words[0] == "PurgeJobAfter" && count && words.size() == 3) {
            settings.purge_after = std::string{words[1]}.append(" ").append(words[2]);
            settings.purged_before = purge_horizon(*count, words[2]);
        }
    }
    if (settings.longest_query >= unlimited_time) settings.longest_query.reset();
    // From 26.05, which also has no BOOT_TIME, sacctmgr prints slurm.conf's PrivateData twice.
    const bool tells_privacy = config.find("BOOT_TIME") != std::string::npos;
    const bool may_be_held_back = settings.hides_jobs || settings.longest_query || !tells_privacy;
    if (may_be_held_back && (is_trusted || is_operator(live.chosen_cluster, live.caller))) {
        settings.hides_jobs = false;
        settings.longest_query.reset();
    } else if (!tells_privacy) {
        settings.hides_jobs =
            !shows_a_strangers_job(live, settings.longest_query.value_or(unlimited_time));
    }
    return settings;
}

std::map<std::string, std::vector<FactorChange>> read_factor_changes() {
    // Info may have line breaks, so a row ends with its time and that time's mark.
    const Call call{"",
                    "sacctmgr show transactions",
                    {"--noheader", "--parsable2"},
                    {"action=Add QOS,Modify QOS", "format=Where,Info,TimeStamp%40"}};
    std::map<std::string, std::vector<FactorChange>> changes;
    call.read([&](std::string_view text) {
        for (command_output::SeparatedRows rows{text, call.mark(), 1}; rows.next();) {
            const std::string_view row = rows.cells().front();
            const bool is_new = !row.starts_with('(');
            const std::string_view where = row.substr(0, row.find(is_new ? "|" : ")|"));
            const std::size_t bar = row.rfind('|');
            const std::string_view info = row.substr(0, bar);
            const std::optional<double> factor = factor_set_by(info);
            if (!factor && !is_new) continue;
            const Time at = command_output::time_in(row.substr(bar + 1));
            for (const std::string_view name : qos_names_in(where)) {
                changes[std::string{name}].push_back({at, factor.value_or(1), is_new});
            }
        }
    });
    for (auto& [name, list] : changes) std::ranges::stable_sort(list, {}, &FactorChange::at);
    return changes;
}

std::map<std::string, std::uint32_t> read_qos_ids() {
    std::map<std::string, std::uint32_t> ids;
    Call{"", "sacctmgr show qos", {"--noheader", "--parsable2"}, {"format=ID,Name"}}.read(
        [&](std::string_view text) {
            for (const auto& cells : command_output::parsable_rows(text, 2)) {
                ids.emplace(cells[1], command_output::number_in<std::uint32_t>(cells[0], "ID"));
            }
        });
    return ids;
}

bool totals_show_jobs(const std::string& cluster, Time from, Time until) {
    from = std::chrono::ceil<std::chrono::hours>(std::max(from, earliest_record));
    // slurmdbd's hours are those of its own time zone, which may begin at half past.
    until = std::chrono::floor<std::chrono::hours>(until) - std::chrono::hours{1};
    if (until <= from) return false;
    const Call call{"",
                    "sreport cluster utilization",
                    {"--noheader", "--parsable2", "--tres=cpu", "-tseconds"},
                    {"cluster=" + cluster, fmt::format("start=uts{}", to_epoch(from)),
                     fmt::format("end=uts{}", to_epoch(until)), "format=Allocated"}};
    return call.read(
        [](std::string_view text) { return parse_number<double>(trimmed(text)) > 0.0; });
}

std::map<std::string, std::string> read_account_parents(const std::string& cluster) {
    const Call call{
        "",
        "sacctmgr show associations",
        {"--noheader", "--parsable2"},
        {"cluster=" + cluster, "withdeleted", "woplimits", "format=Account,ParentName"}};
    std::map<std::string, std::string> parents;
    call.read([&](std::string_view text) {
        for (const auto& cells : command_output::parsable_rows(text, 2)) {
            if (!cells[1].empty()) parents.emplace(cells[0], cells[1]);
        }
    });
    return parents;
}

}  // namespace fairway::commands
