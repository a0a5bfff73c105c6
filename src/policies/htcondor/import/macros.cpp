// SPDX-License-Identifier: GPL-2.0-or-later
#include "policies/htcondor/import/macros.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "base/input_error.hpp"
#include "base/text.hpp"
#include "model/credentials.hpp"
#include "policies/htcondor/rank/classad/expression.hpp"

namespace fairway::htcondor {
namespace {

constexpr std::string_view negotiator_prefix = "negotiator.";

/// `$FUNCTION(inside)`, where the function's name may be empty.
struct Reference {
    std::size_t start = 0;
    std::size_t end = 0;
    std::string_view function;
    std::string_view inside;
};

std::optional<Reference> next_reference(std::string_view text) {
    constexpr std::string_view letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_";
    for (std::size_t start = text.find('$'); start < text.size();
         start = text.find('$', start + 1)) {
        const std::size_t open = text.find_first_not_of(letters, start + 1);
        // $$(NAME) is filled in only when a job is matched.
        if (open >= text.size() || text[open] != '(' || (start > 0 && text[start - 1] == '$')) {
            continue;
        }
        std::size_t depth = 0;
        for (std::size_t at = open; at < text.size(); ++at) {
            if (text[at] == '(') ++depth;
            if (text[at] != ')' || --depth > 0) continue;
            return Reference{start, at + 1, text.substr(start + 1, open - start - 1),
                             text.substr(open + 1, at - open - 1)};
        }
        break;
    }
    return std::nullopt;
}

/// `NAME` or `NAME:default`.
std::pair<std::string_view, std::optional<std::string_view>> name_and_default(
    std::string_view inside) {
    const std::size_t colon = inside.find(':');
    if (colon == std::string_view::npos) return {inside, std::nullopt};
    return {inside.substr(0, colon), inside.substr(colon + 1)};
}

}  // namespace

std::optional<double> classad_number(std::string_view text) {
    if (const auto plain = parse_number<double>(text)) return plain;
    try {
        const std::vector<Token> tokens = tokenise(text);
        const auto reads_group = [](const Token& token) {
            return find_attribute(token.spelling).has_value();
        };
        if (std::ranges::any_of(tokens, reads_group)) return std::nullopt;
        std::size_t work = 0;
        const auto number = as_number(Expression{text}.for_group("", work).evaluate({}));
        return number && std::isfinite(*number) ? number : std::nullopt;
    } catch (const ExpressionError&) {
        return std::nullopt;
    }
}

void Macros::preset(std::string_view name, std::string value) {
    macros_[lower_case(name)].value = std::move(value);
}

std::string Macros::without_prefix(const std::string& name) const {
    if (name.starts_with(negotiator_prefix)) return name.substr(negotiator_prefix.size());
    return name.starts_with(local_prefix_) ? name.substr(local_prefix_.size()) : name;
}

void Macros::adopt_local_name(const std::string& name) {
    if (name + '.' == negotiator_prefix) return;
    local_prefix_ = name + '.';
    preset("LOCALNAME", name);
    std::vector<Id> statements;
    std::erase_if(macros_, [&](const auto& entry) {
        const auto& own = entry.second.statements;
        if (!entry.first.starts_with(local_prefix_)) return false;
        statements.insert(statements.end(), own.begin(), own.end());
        return true;
    });
    for (const Id id : statements) {
        define(std::string{negotiator_prefix} + without_prefix(lower_case(setting(id).name)), id);
    }
}

Macros::Id Macros::assign(ImportedSetting statement) {
    const std::string name = lower_case(statement.name);
    const Id id = list(std::move(statement));
    define(name, id);
    return id;
}

void Macros::define(const std::string& name, Id id) {
    const auto [entry, is_new] = macros_.try_emplace(name);
    if (const auto plain = macros_.find(without_prefix(name));
        is_new && plain != entry && plain != macros_.end()) {
        entry->second = plain->second;
    }
    extend(entry->second, without_prefix(name), id);
}

void Macros::extend(Macro& macro, const std::string& name, Id statement) {
    // The pieces of the new value; an empty one stands for the old value.
    std::vector<std::optional<std::string_view>> pieces;
    std::string_view rest = setting(statement).value;
    while (const auto found = next_reference(rest)) {
        const auto [mentioned, otherwise] = name_and_default(found->inside);
        const bool own = found->function.empty() && without_prefix(lower_case(mentioned)) == name;
        if (!own || found->start > 0)
            pieces.emplace_back(rest.substr(0, own ? found->start : found->end));
        if (own)
            pieces.push_back(macro.value.empty() ? otherwise.value_or("")
                                                 : std::optional<std::string_view>{});
        rest.remove_prefix(found->end);
    }
    pieces.emplace_back(rest);

    const auto mentions = std::count(pieces.begin(), pieces.end(), std::nullopt);
    // Lists grow by `X = $(X), more`, which must not copy the list each time.
    const bool grows = mentions == 1 && !pieces.front();
    std::string value = grows ? std::exchange(macro.value, {}) : "";
    for (const auto& piece : pieces) append(value, piece.value_or(macro.value), statement);
    macro.value = std::move(value);
    if (mentions == 0) {
        for (const Id old : std::exchange(macro.statements, {})) {
            settle(
                old, Fate::no_effect,
                fmt::format("{}:{} replaces it", setting(statement).file, setting(statement).line));
        }
    }
    macro.statements.push_back(statement);
}

const Macros::Macro* Macros::in_force(const std::string& name) const {
    auto found = macros_.find(std::string{negotiator_prefix} + name);
    if (found == macros_.end()) found = macros_.find(name);
    return found == macros_.end() ? nullptr : &found->second;
}

bool Macros::defined(std::string_view name) const {
    return !written(name).empty() || comes_from_host(name);
}

std::string_view Macros::written(std::string_view name) const {
    const Macro* const macro = in_force(lower_case(name));
    return macro == nullptr ? std::string_view{} : macro->value;
}

std::string_view Macros::lacking(Id id) const {
    const auto found = lacking_.find(id);
    return found == lacking_.end() ? std::string_view{} : found->second;
}

std::optional<Given<std::string>> Macros::find(std::string_view name) {
    const Macro* const macro = in_force(lower_case(name));
    if (macro == nullptr || macro->statements.empty()) return std::nullopt;
    const Id statement = macro->statements.back();
    std::string text = expand(macro->value, statement);
    if (!text.empty() || comes_from_host(lacking(statement))) {
        return Given<std::string>{statement, std::move(text)};
    }
    settle(statement, Fate::no_effect, "it is empty, which is the same as not setting it");
    return std::nullopt;
}

std::string Macros::expand(std::string_view text, Id where) {
    std::string result;
    expand_into(result, text, where, 0);
    return std::string{trimmed(result)};
}

void Macros::append(std::string& result, std::string_view text, Id where) {
    constexpr std::size_t cost_of_a_step = 32;
    work_ += text.size() + cost_of_a_step;
    if (result.size() + text.size() > macro_size_limit || work_ > expansion_limit) {
        fail(where, fmt::format("macros expand to more than {} MiB in one value or {} MiB in all; "
                                "look for one that repeats another",
                                macro_size_limit >> 20, expansion_limit >> 20));
    }
    result += text;
}

void Macros::expand_into(std::string& result, std::string_view text, Id where, int depth) {
    if (depth > macro_depth_limit) {
        fail(where, fmt::format("its macros form a loop or more than {} levels; correct them",
                                macro_depth_limit));
    }
    work_ += text.size();
    while (const auto found = next_reference(text)) {
        append(result, text.substr(0, found->start), where);
        if (found->function.empty()) {
            substitute(result, found->inside, where, depth + 1);
        } else {
            append(result, call(found->function, found->inside, where, depth + 1), where);
        }
        text.remove_prefix(found->end);
    }
    append(result, text, where);
}

void Macros::substitute(std::string& result, std::string_view inside, Id where, int depth) {
    const auto [written, otherwise] = name_and_default(inside);
    std::string name;
    expand_into(name, written, where, depth);
    const Macro* const macro = in_force(lower_case(name));
    if (macro != nullptr && !macro->statements.empty())
        used_by_.emplace(macro->statements.back(), where);
    if (macro != nullptr && !macro->value.empty())
        return expand_into(result, macro->value, where, depth);
    if (macro == nullptr && comes_from_host(name)) {
        lacking_[where] = name;
        return warn("macro-of-host", where,
                    fmt::format("HTCondor takes the macro {} from its host, so it is unknown here "
                                "and counts as empty. Set it above this line.",
                                excerpt(name)));
    }
    if (otherwise) return expand_into(result, *otherwise, where, depth);
    if (macro != nullptr) return;
    lacking_.emplace(where, name);
    warn("macro-undefined", where,
         fmt::format("The macro {} is not set in these files, so it counts as empty. If HTCondor "
                     "has it built in, set it above this line.",
                     excerpt(name)));
}

std::string Macros::call(std::string_view function, std::string_view inside, Id where, int depth) {
    std::string argument;
    expand_into(argument, inside, where, depth);
    if (function == "ENV") {
        const auto [name, otherwise] = name_and_default(argument);
        warn("environment", where,
             fmt::format("The variable {} was taken from this command's environment. See that the "
                         "negotiator had the same value.",
                         excerpt(name)));
        const char* const value = std::getenv(std::string{name}.c_str());
        return value != nullptr ? value : std::string{otherwise.value_or("")};
    }
    if (function != "INT" && function != "REAL" && function != "EVAL") {
        fail(where, fmt::format("only $(), $INT(), $REAL(), $EVAL() and $ENV() can be worked out, "
                                "not {}; write the value that condor_config_val gives",
                                excerpt(function)));
    }
    // What follows a comma is a printf format, which does not change the number.
    argument.erase(std::min(argument.find(",%"), argument.size()));
    if (defined(argument)) substitute(argument, std::exchange(argument, {}), where, depth);
    const std::optional<double> number = classad_number(argument);
    if (!number) {
        refuse_lacking(where);
        fail(where, fmt::format("{} is no number; correct it", excerpt(argument)));
    }
    return fmt::format("{}", function == "INT" ? std::trunc(*number) : *number);
}

void Macros::warn(std::string id, Id statement, std::string text) {
    if (!warned_.emplace(statement, id).second) return;
    ImportReport::warn(std::move(id), statement, std::move(text));
}

void Macros::fail(Id statement, std::string_view cause) const {
    const ImportedSetting& where = setting(statement);
    throw InputError(where.file, where.line, fmt::format("{}: {}", excerpt(where.name), cause));
}

void Macros::refuse_lacking(Id statement) const {
    const std::string_view name = lacking(statement);
    if (name.empty()) return;
    fail(statement,
         fmt::format("the macro {} {}; set it to what condor_config_val -negotiator gives",
                     excerpt(name),
                     comes_from_host(name) ? "depends on the negotiator's host"
                                           : "is not set in these files"));
}

std::vector<std::pair<std::string, Macros::Id>> Macros::unsettled() const {
    std::vector<std::pair<std::string, Id>> result;
    for (const auto& [name, macro] : macros_) {
        if (macro.statements.empty() || in_force(name) != &macro) continue;
        const Id last = macro.statements.back();
        if (setting(last).note.empty() && !used_by_.contains(last))
            result.emplace_back(without_prefix(name), last);
    }
    return result;
}

ImportReport Macros::finish() && {
    for (const auto& [part, whole] : used_by_) {
        if (!setting(part).note.empty()) continue;
        settle(part, setting(whole).fate, fmt::format("a macro that {} uses", setting(whole).name));
    }
    for (const auto& [name, macro] : macros_) {
        if (macro.statements.empty() || in_force(name) != &macro) continue;
        const ImportedSetting& last = setting(macro.statements.back());
        for (const Id part : macro.statements) {
            if (!setting(part).note.empty()) continue;
            settle(part, last.fate, fmt::format("{}:{} adds to it", last.file, last.line));
        }
    }
    for (Id id = 1; id <= settings.size(); ++id) {
        if (setting(id).note.empty())
            settle(id, Fate::no_effect, "the same name with the negotiator's prefix overrides it");
        std::ranges::replace(settings[id - 1].value, '\n', ' ');
    }
    return {std::move(settings), std::move(warnings)};
}

}  // namespace fairway::htcondor
