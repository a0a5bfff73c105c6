// SPDX-License-Identifier: GPL-2.0-or-later
#include <set>
#include <tuple>

#include "analysis/lint/lint.hpp"
#include "base/closest_name.hpp"
#include "base/text.hpp"
#include "base/usage_error.hpp"
#include "config/slurm_values.hpp"
#include "model/credentials.hpp"

namespace fairway::lint {
namespace {

/// Rule, file and line; the last two are empty and 0 for everywhere.
using Switches = std::set<std::tuple<std::string, std::string, std::size_t>>;

/// Why `name` cannot be switched off; empty if it can.
std::string objection_to(std::string_view name) {
    if (name == "syntax") return "'syntax' cannot be switched off, as nothing else is checked then";
    if (find_rule(name) != nullptr) return {};
    std::vector<std::string> names;
    for (const LintRule& rule : rules()) names.emplace_back(rule.name);
    const std::string hint = did_you_mean(name, names);
    return "lint has no rule " + excerpt(name) + (hint.empty() ? "; see --list-rules" : hint);
}

/// Adds a finding for each comment that it cannot obey.
void read_comments(const std::string& file, std::string_view text, Switches& off,
                   std::vector<Finding>& findings) {
    constexpr std::string_view mark = "fairway-lint:";
    std::size_t number = 0;
    for (const std::string_view line : split(text, '\n')) {
        ++number;
        const auto comment = line.rfind('#');
        if (comment == std::string_view::npos) continue;
        const std::string words = lower_case(trimmed(line.substr(comment + 1)));
        if (!words.starts_with(mark)) continue;
        const auto refuse = [&](std::string message) {
            findings.push_back(
                {{file, number}, "bad-switch", Severity::warning, std::move(message)});
        };
        const auto parts = split(std::string_view{words}.substr(mark.size()), '=');
        if (parts.size() != 2 || trimmed(parts[0]) != "disable") {
            refuse("this comment does nothing; write '# fairway-lint: disable=RULE,RULE'");
            continue;
        }
        const bool alone = trimmed(line).starts_with('#');
        for (const std::string_view name : list_entries(parts[1])) {
            if (std::string objection = objection_to(name); !objection.empty()) {
                refuse(std::move(objection));
            } else {
                off.emplace(name, alone ? "" : file, alone ? 0 : number);
            }
        }
    }
}

}  // namespace

std::string rule_to_disable(std::string_view typed) {
    std::string name = lower_case(typed);
    if (const std::string objection = objection_to(name); !objection.empty())
        throw UsageError(objection);
    return name;
}

void drop_disabled(std::vector<Finding>& findings, const Texts& texts,
                   const std::vector<std::string>& disabled) {
    Switches off;
    for (const std::string& rule : disabled) off.emplace(rule, "", 0);
    for (const auto& [file, text] : texts) read_comments(file, text, off, findings);
    std::erase_if(findings, [&](const Finding& one) {
        const std::string rule{one.rule};
        return off.contains({rule, "", 0}) ||
               off.contains({rule, one.origin.file, one.origin.line});
    });
}

}  // namespace fairway::lint
