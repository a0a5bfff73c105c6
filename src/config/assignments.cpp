// SPDX-License-Identifier: GPL-2.0-or-later
#include "config/assignments.hpp"

#include <algorithm>

#include "base/input_error.hpp"
#include "base/text.hpp"
#include "model/credentials.hpp"

namespace fairway {
namespace {

constexpr std::string_view blank_characters = " \t\v\f";
constexpr std::string_view key_characters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-+/[]";

/// The position of the first of `wanted` from `from` on that has no backslash, else the size.
std::size_t find_unescaped(std::string_view text, std::size_t from, std::string_view wanted) {
    for (std::size_t at = from; at < text.size(); ++at) {
        if (text[at] == '\\') {
            ++at;
        } else if (wanted.find(text[at]) != std::string_view::npos) {
            return at;
        }
    }
    return text.size();
}

std::string without_escapes(std::string_view text) {
    std::string result;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] == '\\' && at + 1 < text.size()) ++at;
        result += text[at];
    }
    return result;
}

std::size_t skip_blanks(std::string_view text, std::size_t from) {
    return std::min(text.find_first_not_of(blank_characters, from), text.size());
}

template <typename Setting>
const Setting* last_of_key(const std::vector<Setting>& settings, std::string_view key) {
    const auto found = std::find_if(settings.rbegin(), settings.rend(), [&](const Setting& one) {
        return equal_ignoring_case(one.key, key);
    });
    return found == settings.rend() ? nullptr : &*found;
}

}  // namespace

std::vector<LogicalLine> logical_lines(std::string_view text) {
    std::vector<LogicalLine> lines;
    LogicalLine current;
    for (std::size_t number = 1; !text.empty(); ++number) {
        std::string_view line = text.substr(0, text.find('\n'));
        text.remove_prefix(std::min(line.size() + 1, text.size()));
        line = line.substr(0, find_unescaped(line, 0, "#"));
        line = line.substr(0, line.find_last_not_of(blank_characters) + 1);
        const bool continues = (line.size() - (line.find_last_not_of('\\') + 1)) % 2 == 1;
        if (continues) line.remove_suffix(1);

        if (current.line == 0) {
            current.line = number;
        } else {
            current.continuations.push_back(current.text.size());
        }
        current.text += line;
        if (continues && !text.empty()) continue;
        if (!trimmed(current.text).empty()) lines.push_back(std::move(current));
        current = {};
    }
    return lines;
}

Record parse_record(const LogicalLine& line, const std::string& file) {
    const std::string_view text = line.text;
    if (trimmed(text).starts_with('"')) throw InputError(file, line.line, std::string{quoted_line});
    Record record;
    std::size_t continued = 0;
    for (std::size_t at = skip_blanks(text, 0); at < text.size(); at = skip_blanks(text, at)) {
        while (continued < line.continuations.size() && line.continuations[continued] <= at) {
            ++continued;
        }
        const std::size_t number = line.line + continued;
        std::string key{text.substr(at, text.find_first_not_of(key_characters, at) - at)};
        at = skip_blanks(text, at + key.size());
        if (key.empty() || at == text.size() || text[at] != '=') {
            // The text is not quoted, as it may be the rest of a password.
            const std::string place = record.empty() ? "" : " after " + record.back().key + "=...";
            throw InputError(file, number,
                             "expected Key=Value" + place +
                                 "; quote a value with spaces, and start a comment with #");
        }
        at = skip_blanks(text, at + 1);
        if (text.substr(at).starts_with("\u201c")) {
            throw InputError(file, number, key + " has typographic quotes; use plain ones (\")");
        }
        const bool quoted = text.substr(at).starts_with('"');
        if (quoted) ++at;
        const std::size_t end = find_unescaped(text, at, quoted ? "\"" : blank_characters);
        if (quoted && end == text.size()) {
            throw InputError(file, number,
                             key + " has no closing quote; add it, and write any # as \\#");
        }
        record.push_back({std::move(key), without_escapes(text.substr(at, end - at)), number});
        at = quoted ? end + 1 : end;
    }
    return record;
}

const Assignment* find_assignment(const std::vector<Assignment>& assignments,
                                  std::string_view key) {
    return last_of_key(assignments, key);
}

const Written* last_written(const std::vector<Written>& settings, std::string_view key) {
    return last_of_key(settings, key);
}

std::string written_value(std::string_view value) {
    std::string result;
    for (const char letter : value) {
        if (letter == '"' || letter == '#' || letter == '\\') result += '\\';
        result += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
    }
    const bool plain =
        !result.empty() && result.find(' ') == std::string::npos && !result.starts_with("\u201c");
    return plain ? result : '"' + result + '"';
}

}  // namespace fairway
