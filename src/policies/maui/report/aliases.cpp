// SPDX-License-Identifier: GPL-2.0-or-later
#include "policies/maui/rank/windows.hpp"
#include "policies/maui/report/report.hpp"

namespace fairway::maui {
namespace {

Aliases& aliases_of(Kind kind, SiteAliases& aliases) {
    const ByKind<Aliases*> all{
        {&aliases.users, &aliases.groups, &aliases.accounts, &aliases.qos, &aliases.partitions}};
    return *all[kind];
}

std::string alias_of(Aliases& aliases, std::string_view name) {
    return name == default_name ? std::string{name} : aliases(name);
}

void rename_value(Assignment& given, SiteAliases& aliases) {
    const std::string key = lower_case(given.key);
    std::string& value = given.value;
    for (const KindName& kind : kinds) {
        if (equal_ignoring_case(key, kind.key))
            value = alias_of(aliases_of(kind.id, aliases), value);
    }
    if (key == "partition") value = alias_of(aliases.partitions, value);
    if (key == "qdef") value = alias_of(aliases.qos, value);
    if (key == "unrequestedqos") aliases.qos.replace(value);
    if (key != "qlist") return;
    const std::size_t mark = std::min(value.find_first_of("&^"), value.size());
    std::string list;
    for (const std::string_view name : split(std::string_view{value}.substr(0, mark), ',')) {
        list += (list.empty() ? "" : ",") + alias_of(aliases.qos, name);
    }
    value = list + value.substr(mark);
}

std::string renamed_windows(std::string_view saved, SiteAliases& aliases) {
    auto windows = parse_saved_windows(saved);
    for (auto& [start, window] : windows) {
        for (const KindName& kind : kinds) {
            for (const auto& [name, usage] : std::exchange(window.usage[kind.id], {})) {
                window.usage[kind.id][alias_of(aliases_of(kind.id, aliases), name)] += usage;
            }
        }
    }
    return save_windows(windows);
}

}  // namespace

/// Only a file that the policy accepts is known to have a number or a keyword under all other keys.
std::optional<std::string> rename(PolicyTables& tables, std::string_view saved,
                                  SiteAliases& aliases) {
    static_cast<void>(parse_rules(tables));
    for (Record& record : tables.records) {
        for (Assignment& given : record) rename_value(given, aliases);
    }
    return renamed_windows(saved, aliases);
}

}  // namespace fairway::maui
