// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/anonymise/policy_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/input_error.hpp"
#include "config/assignments.hpp"
#include "policies/htcondor/rank/config.hpp"
#include "policies/htcondor/rank/tokens.hpp"
#include "policies/maui/rank/rules.hpp"
#include "policies/maui/rank/saved_windows.hpp"

// Only a file that its policy accepts is known to have a number or a keyword under all other keys.

namespace fairway::anonymous {
namespace {

Aliases& aliases_of(maui::Kind kind, Names& names) {
    switch (kind) {
        case maui::Kind::user: return names.users;
        case maui::Kind::group: return names.groups;
        case maui::Kind::account: return names.accounts;
        case maui::Kind::job_class: return names.partitions;
        case maui::Kind::qos: break;
    }
    return names.qos;
}

std::string maui_alias(Aliases& aliases, std::string_view name) {
    return name == maui::default_name ? std::string{name} : aliases(name);
}

void rename_for_maui(Assignment& given, Names& names) {
    const std::string key = lower_case(given.key);
    std::string& value = given.value;
    for (const maui::KindName& kind : maui::kinds) {
        if (equal_ignoring_case(key, kind.key))
            value = maui_alias(aliases_of(kind.id, names), value);
    }
    if (key == "partition") value = maui_alias(names.partitions, value);
    if (key == "qdef") value = maui_alias(names.qos, value);
    if (key == "unrequestedqos") names.qos.replace(value);
    if (key != "qlist") return;
    const std::size_t mark = std::min(value.find_first_of("&^"), value.size());
    std::string list;
    for (const std::string_view name : split(std::string_view{value}.substr(0, mark), ',')) {
        list += (list.empty() ? "" : ",") + maui_alias(names.qos, name);
    }
    value = list + value.substr(mark);
}

std::string renamed_windows(std::string_view saved, Names& names) {
    auto windows = maui::parse_saved_windows(saved);
    for (auto& [start, window] : windows) {
        for (const maui::KindName& kind : maui::kinds) {
            for (const auto& [name, usage] : std::exchange(window.usage[kind.id], {})) {
                window.usage[kind.id][maui_alias(aliases_of(kind.id, names), name)] += usage;
            }
        }
    }
    return maui::save_windows(windows);
}

/// Ties between groups go by name, so the aliases sort as the names do, the root's among them.
void name_groups_in_order(const htcondor::Config& config, Aliases& accounts) {
    std::vector<std::string_view> sorted;
    for (std::size_t at = 1; at < config.groups.size(); ++at) {
        sorted.emplace_back(config.groups[at].name);
    }
    std::ranges::sort(sorted);
    const std::size_t digits = std::to_string(sorted.size()).size();
    for (std::size_t at = 0; at < sorted.size(); ++at) {
        const bool before_root = sorted[at] < htcondor::root_group_name;
        accounts.choose(sorted[at],
                        fmt::format("{}group{:0{}}", before_root ? "0" : "", at + 1, digits));
    }
    accounts.choose(htcondor::root_group_name, std::string{htcondor::root_group_name});
}

/// Takes `text` for one name, or else for a list of them.
std::string renamed_text(std::string_view text, Aliases& accounts) {
    if (accounts.knows(text)) return accounts(text);
    std::string result;
    for (std::size_t at = 0; at < text.size();) {
        const std::size_t end = std::min(text.find_first_of(", ", at), text.size());
        result.append(accounts(text.substr(at, end - at))).append(text.substr(end, 1));
        at = end + 1;
    }
    return result;
}

/// Without its comments.
std::string renamed_expression(std::string_view expression, Aliases& accounts) {
    const std::vector<htcondor::Token> tokens = htcondor::tokenise(expression);
    std::string result;
    for (std::size_t at = 0; at + 1 < tokens.size(); ++at) {
        const htcondor::Token& token = tokens[at];
        if (at > 0 && tokens[at - 1].spelling.end() != token.spelling.begin()) result += ' ';
        if (token.kind != htcondor::Token::Kind::text) {
            result += token.spelling;
            continue;
        }
        const char quote = token.spelling.front();
        result += quote + renamed_text(token.contents(), accounts) + quote;
    }
    return result;
}

/// An alias has no dots to find its parent by.
void spell_out_parent(Record& record, const htcondor::Config& config) {
    const auto group = config.group_by_account.find(lower_case(record.front().value));
    if (!equal_ignoring_case(record.front().key, "Group") ||
        group == config.group_by_account.end() || find_assignment(record, "Parent") != nullptr) {
        return;
    }
    const Index parent = config.groups[group->second].parent;
    if (parent == 0) return;
    record.push_back({"Parent", config.groups[parent].name, record.front().line});
}

bool rename_for_htcondor(PolicyTables& tables, Names& names) {
    const htcondor::Config before = htcondor::parse_config(tables);
    name_groups_in_order(before, names.accounts);
    for (Record& record : tables.records) {
        spell_out_parent(record, before);
        for (auto& [written, value, line] : record) {
            const std::string key = lower_case(written);
            const bool is_group = key == "group" && !equal_ignoring_case(value, "DEFAULT");
            if (is_group || key == "account" || key == "parent") names.accounts.replace(value);
            if (key == "user") names.users.replace(value);
            if (key == "groupsortexpr") value = renamed_expression(value, names.accounts);
        }
    }
    // A pattern, or a part of a name, no longer matches what it did.
    const htcondor::Config after = htcondor::parse_config(tables);
    return std::ranges::equal(before.groups, after.groups, {}, &htcondor::Group::sort,
                              &htcondor::Group::sort);
}

}  // namespace

bool rename_in_policy(Cluster& cluster, std::string& policy_state, Names& names) {
    const std::string saved = std::exchange(policy_state, {});
    const std::string_view policy = cluster.settings.parameters.policy;
    try {
        if (policy == "htcondor") return rename_for_htcondor(cluster.tables, names);
        if (policy != "maui") return false;
        static_cast<void>(maui::parse_rules(cluster.tables));
        for (Record& record : cluster.tables.records) {
            for (Assignment& given : record) rename_for_maui(given, names);
        }
        policy_state = renamed_windows(saved, names);
        return true;
    } catch (const InputError&) {
        return false;
    }
}

}  // namespace fairway::anonymous
