// SPDX-License-Identifier: GPL-2.0-or-later
#include "policies/htcondor/import/conditions.hpp"

#include <optional>

#include "base/input_error.hpp"
#include "base/text.hpp"

namespace fairway::htcondor {
namespace {

/// Of a test such as ">= 8.1", in which parts that are left out match any.
std::optional<bool> version_holds(std::string_view test) {
    const std::string_view relation = test.substr(0, test.find_first_not_of("<>=!"));
    const auto parts = split(trimmed(test.substr(relation.size())), '.');
    if (relation.empty() || parts.size() > assumed_version.size()) return std::nullopt;
    auto wanted = assumed_version;
    for (std::size_t at = 0; at < parts.size(); ++at) {
        const auto number = parse_number<int>(parts[at]);
        if (!number) return std::nullopt;
        wanted.at(at) = *number;
    }
    const char outcome = assumed_version == wanted ? '=' : (assumed_version < wanted ? '<' : '>');
    return (relation.find(outcome) != std::string_view::npos) != relation.starts_with('!');
}

std::optional<bool> condition_holds(std::string_view text, const Macros& macros) {
    if (text.empty()) return false;
    const std::string_view word = text.substr(0, text.find_first_of(" \t<>=!"));
    const std::string_view rest = trimmed(text.substr(word.size()));
    if (equal_ignoring_case(word, "version")) return version_holds(rest);
    if (equal_ignoring_case(word, "defined")) {
        return macros.defined(rest) || truth_word(rest).has_value() ||
               parse_number<double>(rest).has_value();
    }
    if (const auto truth = truth_word(text)) return truth;
    if (const auto number = classad_number(text)) return *number != 0;
    return std::nullopt;
}

}  // namespace

bool Branches::holds(const Statement& statement, Macros& macros) const {
    const Macros::Id id =
        macros.list({file_, statement.line, statement.name + ' ' + statement.value});
    const std::string expanded = macros.expand(statement.value, id);
    const bool negated = expanded.starts_with('!');
    const auto truth =
        condition_holds(trimmed(std::string_view{expanded}.substr(negated ? 1 : 0)), macros);
    if (!truth) macros.fail(id, "give defined NAME, version >= 8.1, a boolean or a number");
    macros.settle(id, Fate::mapped, *truth != negated ? "it holds" : "it does not hold");
    return *truth != negated;
}

bool Branches::follow(const Statement& statement, Macros& macros) {
    using Kind = Statement::Kind;
    if (statement.kind < Kind::if_) return false;
    if (statement.kind == Kind::if_)
        open_.push_back({.line = statement.line, .decided = !active()});
    if (open_.empty() || (open_.back().had_else && statement.kind != Kind::endif)) {
        throw InputError(file_, statement.line,
                         "this " + statement.name + " belongs to no if; add one, or remove it");
    }
    if (statement.kind == Kind::endif) {
        open_.pop_back();
        return true;
    }
    Branch& branch = open_.back();
    branch.had_else = statement.kind == Kind::else_;
    if (branch.had_else && !statement.value.empty() && !statement.value.starts_with('#')) {
        throw InputError(file_, statement.line, "else takes no condition; write elif");
    }
    branch.active = !branch.decided && (branch.had_else || holds(statement, macros));
    branch.decided = branch.decided || branch.active;
    return true;
}

void Branches::finish() const {
    if (!open_.empty()) throw InputError(file_, open_.back().line, "this if never ends; add endif");
}

}  // namespace fairway::htcondor
