// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include "model/credentials.hpp"
#include "policies/htcondor/import/translation.hpp"
#include "policies/htcondor/rank/classad/expression.hpp"

namespace fairway::htcondor {
namespace {

/// On one line, with texts in single quotes and `undefined` for what HTCondor cannot read either.
std::string respelt(std::string_view expression, std::string& unknown) {
    const std::vector<Token> tokens = tokenise(expression);
    std::string result;
    for (std::size_t at = 0; at + 1 < tokens.size(); ++at) {
        const std::string_view word = tokens[at].spelling;
        if (at > 0 && tokens[at - 1].spelling.end() != word.begin()) result += ' ';
        const bool is_name = tokens[at].kind == Token::Kind::word &&
                             tokens[at + 1].spelling != "(" && !find_constant(word) &&
                             find_operation(binary_operators, word) == nullptr;
        // In HTCondor, single quotes hold the name of an attribute.
        const std::string name = word.starts_with('\'') ? tokens[at].contents() : std::string{word};
        if (is_name || word.starts_with('\'')) {
            result += find_attribute(name) ? name : "undefined";
            if (!find_attribute(name) && unknown.empty()) unknown = name;
        } else if (word.starts_with('"') && word.find_first_of("'\\") == std::string_view::npos) {
            result += '\'' + tokens[at].contents() + '\'';
        } else {
            result += word;
        }
    }
    return result;
}

}  // namespace

void Translation::add_sort_expression() {
    if (config.groups.size() == 1) return;
    const auto given = macros.find("GROUP_SORT_EXPR");
    if (!given) return;
    std::string unknown;
    std::string text;
    try {
        text = respelt(given->value, unknown);
        const Expression expression{text};
        std::size_t work = 0;
        for (const Group& group : config.groups)
            static_cast<void>(expression.for_group(group.name, work));
    } catch (const ExpressionError& failure) {
        macros.settle(given->id, Fate::not_mappable, failure.what());
        return macros.warn("sort-expression-unusable", given->id,
                           "Groups will go in the default order, the most starved first. Write a "
                           "GroupSortExpr in fairway.conf.");
    }
    import.policy.push_back(
        {.comment = "Of the groups below their allocations, the lowest goes first."});
    macros.put(given->id, import.policy.back().assignments, "GroupSortExpr", text);
    if (!unknown.empty()) {
        macros.warn("sort-attribute-undefined", given->id,
                    fmt::format("{} is undefined here, in HTCondor too, and a group whose key "
                                "depends on it goes last. Use only AccountingGroup, GroupQuota, "
                                "GroupResourcesInUse and GroupResourcesAllocated.",
                                excerpt(unknown)));
    }
    if (config.groups[0].autoregroup) {
        macros.warn("regroup-ignores-sort", given->id,
                    "It orders groups up to their allocations. What autoregroup hands out after "
                    "that goes by user priority alone.");
    }
}

}  // namespace fairway::htcondor
