// SPDX-License-Identifier: GPL-2.0-or-later
#include <fmt/format.h>

#include <algorithm>

#include "base/input_error.hpp"
#include "base/text.hpp"
#include "model/credentials.hpp"
#include "policies/htcondor/import/configuration.hpp"

namespace fairway::htcondor {
namespace {

/// Empty if `text` is no statement. The name of a multi-line value keeps its `@`.
std::optional<Statement> statement_from(std::string_view text) {
    using Kind = Statement::Kind;
    const std::string_view word = text.substr(0, text.find_first_of(" \t=:@!"));
    const std::string_view rest = trimmed(text.substr(word.size()));
    const auto made = [](Kind kind, std::string_view name, std::string_view value) {
        return Statement{kind, std::string{trimmed(name)}, std::string{trimmed(value)}};
    };
    if (word.empty() || word.find_first_of(",\"") != std::string_view::npos) return std::nullopt;
    if (rest.starts_with("@="))
        return made(Kind::assignment, std::string{word} + '@', rest.substr(2));
    if (rest.starts_with('=')) return made(Kind::assignment, word, rest.substr(1));

    const std::string keyword = lower_case(word);
    if (keyword == "if") return made(Kind::if_, word, rest);
    if (keyword == "elif") return made(Kind::elif, word, rest);
    if (keyword == "else") return made(Kind::else_, word, rest);
    if (keyword == "endif") return made(Kind::endif, word, rest);
    const std::size_t colon = text.find(':');
    if (colon == std::string_view::npos) return std::nullopt;
    const auto around_colon = [&](Kind kind) {
        return made(kind, text.substr(0, colon), text.substr(colon + 1));
    };
    if (keyword == "include") return around_colon(Kind::include);
    if (keyword == "use") return around_colon(Kind::use);
    if (keyword == "error" || keyword == "warning") return around_colon(Kind::message);
    // The obsolete NAME : value.
    if (rest.starts_with(':')) return around_colon(Kind::assignment);
    return std::nullopt;
}

class StatementSplitter {
public:
    StatementSplitter(std::string_view text, const std::string& file) : rest_(text), file_(file) {}

    std::vector<Statement> split() {
        std::vector<Statement> statements;
        while (!rest_.empty()) {
            const std::string_view first = take_line();
            if (first.empty() || first.starts_with('#')) continue;
            if (first.starts_with('[') && first.find('=') == std::string_view::npos) continue;
            statements.push_back(statement_at(first));
        }
        return statements;
    }

private:
    [[nodiscard]] std::string_view next_line() const {
        return trimmed(rest_.substr(0, rest_.find('\n')));
    }

    std::string_view take_line() {
        const std::string_view line = next_line();
        rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size() - 1) + 1);
        ++line_;
        return line;
    }

    /// `first` and the lines that continue it.
    std::string joined(std::string_view first, bool& interrupted) {
        std::string text{first};
        while (text.ends_with('\\')) {
            text.pop_back();
            bool ended = false;
            while (next_line().starts_with('#')) ended = !take_line().ends_with('\\') || ended;
            interrupted = interrupted || ended;
            // HTCondor ends the value there, and refuses the file unless a statement follows.
            if (rest_.empty() || (ended && starts_statement(next_line()))) break;
            const std::string_view more = take_line();
            if (more.empty()) break;
            text += more;
        }
        return text;
    }

    static bool starts_statement(std::string_view line) {
        const auto statement = statement_from(line);
        const bool compares = statement && (statement->name.find('(') != std::string::npos ||
                                            statement->value.find_first_of("=?!") == 0);
        return statement && !compares;
    }

    Statement statement_at(std::string_view first) {
        const std::size_t line = line_;
        bool interrupted = false;
        const std::string text = joined(first, interrupted);
        std::optional<Statement> statement = statement_from(text);
        if (!statement) {
            // The text is not quoted, as it may be the rest of a password.
            throw InputError(file_, line,
                             "expected NAME = value; end the line before with \\ to continue it, "
                             "and start a comment with #");
        }
        statement->line = line;
        statement->interrupted = interrupted;
        if (statement->kind == Statement::Kind::assignment && statement->name.ends_with('@'))
            read_block(*statement);
        return std::move(*statement);
    }

    void read_block(Statement& statement) {
        statement.name.pop_back();
        const std::string closing = '@' + std::exchange(statement.value, {});
        while (!rest_.empty()) {
            const std::string_view line = take_line();
            if (line == closing) return;
            if (line.empty() || line.starts_with('#')) continue;
            if (!statement.value.empty()) statement.value += '\n';
            statement.value += joined(line, statement.interrupted);
        }
        throw InputError(file_, statement.line,
                         fmt::format("the value never ends; add the line {}", excerpt(closing)));
    }

    std::string_view rest_;
    const std::string& file_;
    std::size_t line_ = 0;
};

}  // namespace

std::vector<Statement> split_statements(std::string_view text, const std::string& file) {
    return StatementSplitter{text, file}.split();
}

std::optional<bool> truth_word(std::string_view word) {
    const std::string plain = lower_case(word);
    if (plain == "true" || plain == "yes" || plain == "t") return true;
    if (plain == "false" || plain == "no" || plain == "f") return false;
    return std::nullopt;
}

}  // namespace fairway::htcondor
