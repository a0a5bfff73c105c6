// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/lint/switches.hpp"

#include "analysis/lint/lint.hpp"
#include "base/closest_name.hpp"
#include "base/text.hpp"
#include "base/usage_error.hpp"
#include "config/slurm_values.hpp"
#include "model/credentials.hpp"

namespace fairway::lint {
namespace {

/// Why `name` cannot be switched off; empty if it can.
std::string objection_to(std::string_view name) {
    if (name == "syntax") return "'syntax' cannot be switched off, as nothing else is checked then";
    if (find_rule(name) != nullptr) return {};
    std::vector<std::string> names;
    for (const LintRule& rule : rules()) names.emplace_back(rule.name);
    const std::string hint = did_you_mean(name, names);
    return "lint has no rule " + excerpt(name) + (hint.empty() ? "; see --list-rules" : hint);
}

}  // namespace

void Switches::disable(std::string_view typed) {
    const std::string name = lower_case(typed);
    if (const std::string objection = objection_to(name); !objection.empty())
        throw UsageError(objection);
    off_.emplace(name, "", 0);
}

std::vector<Finding> Switches::read_comments(const std::string& file, std::string_view text) {
    constexpr std::string_view mark = "fairway-lint:";
    std::vector<Finding> slips;
    std::size_t number = 0;
    for (const std::string_view line : split(text, '\n')) {
        ++number;
        const auto comment = line.rfind('#');
        if (comment == std::string_view::npos) continue;
        const std::string words = lower_case(trimmed(line.substr(comment + 1)));
        if (!words.starts_with(mark)) continue;
        const auto refuse = [&](std::string message) {
            slips.push_back({{file, number}, "bad-switch", Severity::warning, std::move(message)});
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
                off_.emplace(name, alone ? "" : file, alone ? 0 : number);
            }
        }
    }
    return slips;
}

bool Switches::silences(const Finding& finding) const {
    const std::string rule{finding.rule};
    return off_.contains({rule, "", 0}) ||
           off_.contains({rule, finding.origin.file, finding.origin.line});
}

}  // namespace fairway::lint
