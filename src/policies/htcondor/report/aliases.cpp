// SPDX-License-Identifier: GPL-2.0-or-later
#include "config/assignments.hpp"
#include "policies/htcondor/rank/classad/expression.hpp"
#include "policies/htcondor/report/report.hpp"

#include <fmt/format.h>

namespace fairway::htcondor {
namespace {

/// Ties between groups go by name, so the aliases sort as the names do, the root's among them.
void name_groups_in_order(const Config& config, Aliases& accounts) {
    std::vector<std::string_view> sorted;
    for (std::size_t at = 1; at < config.groups.size(); ++at) {
        sorted.emplace_back(config.groups[at].name);
    }
    std::ranges::sort(sorted);
    const std::size_t digits = std::to_string(sorted.size()).size();
    for (std::size_t at = 0; at < sorted.size(); ++at) {
        const bool before_root = sorted[at] < root_group_name;
        accounts.choose(sorted[at],
                        fmt::format("{}group{:0{}}", before_root ? "0" : "", at + 1, digits));
    }
    accounts.choose(root_group_name, std::string{root_group_name});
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
    const std::vector<Token> tokens = tokenise(expression);
    std::string result;
    for (std::size_t at = 0; at + 1 < tokens.size(); ++at) {
        const Token& token = tokens[at];
        if (at > 0 && tokens[at - 1].spelling.end() != token.spelling.begin()) result += ' ';
        if (token.kind != Token::Kind::text) {
            result += token.spelling;
            continue;
        }
        const char quote = token.spelling.front();
        result += quote + renamed_text(token.contents(), accounts) + quote;
    }
    return result;
}

/// An alias has no dots to find its parent by.
void spell_out_parent(Record& record, const Config& config) {
    const auto group = config.group_by_account.find(lower_case(record.front().value));
    if (!equal_ignoring_case(record.front().key, "Group") ||
        group == config.group_by_account.end() || find_assignment(record, "Parent") != nullptr) {
        return;
    }
    const Index parent = config.groups[group->second].parent;
    if (parent == 0) return;
    record.push_back({"Parent", config.groups[parent].name, record.front().line});
}

}  // namespace

/// Only a file that the policy accepts is known to have a number or a keyword under all other keys.
std::optional<std::string> rename(PolicyTables& tables, std::string_view /*saved*/,
                                  SiteAliases& aliases) {
    const Config before = parse_config(tables);
    name_groups_in_order(before, aliases.accounts);
    for (Record& record : tables.records) {
        spell_out_parent(record, before);
        for (auto& [written, value, line] : record) {
            const std::string key = lower_case(written);
            const bool is_group = key == "group" && !equal_ignoring_case(value, "DEFAULT");
            if (is_group || key == "account" || key == "parent") aliases.accounts.replace(value);
            if (key == "user") aliases.users.replace(value);
            if (key == "groupsortexpr") value = renamed_expression(value, aliases.accounts);
        }
    }
    // A pattern, or a part of a name, no longer matches what it did.
    const Config after = parse_config(tables);
    const bool same =
        std::ranges::equal(before.groups, after.groups, {}, &Group::sort, &Group::sort);
    return same ? std::optional<std::string>{""} : std::nullopt;
}

}  // namespace fairway::htcondor
