// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/sbatch/script.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/input_error.hpp"
#include "base/text.hpp"

namespace fairway::sbatch {
namespace {

constexpr std::string_view directive = "#SBATCH";

/// As in a shell, but a backslash also works between quotes, and "#" ends the line within a word.
void add_words(std::string_view rest, std::size_t line, Script& script) {
    std::string word;
    const auto end_word = [&] {
        if (word.empty()) return;
        if (script.words.size() == most_script_words) {
            throw InputError(
                script.file, line,
                fmt::format("the #SBATCH lines pass the limit of {} words", most_script_words));
        }
        script.words.push_back({std::exchange(word, {}), line});
    };
    char quote = 0;
    for (std::size_t at = 0; at < rest.size(); ++at) {
        const char letter = rest[at];
        if (quote == 0 && letter == '#') break;
        if (letter == '\\') {
            if (++at < rest.size()) word += rest[at];
        } else if (quote != 0 ? letter == quote : letter == '"' || letter == '\'') {
            quote = quote != 0 ? '\0' : letter;
        } else if (quote == 0 && (letter == ' ' || letter == '\t')) {
            end_word();
        } else {
            word += letter;
        }
    }
    if (quote != 0) {
        throw InputError(script.file, line,
                         fmt::format("a {} is not closed; close it, or write \\{}", quote, quote));
    }
    end_word();
}

}  // namespace

Script parse_script(std::string_view bytes, const std::string& file) {
    Script script{.file = file};
    const std::string text = clean_text(bytes, file);
    std::size_t number = 0;
    std::size_t first_command = 0;
    std::size_t first_skipped = 0;
    for (std::string_view rest = text; !rest.empty();) {
        const std::string_view line = rest.substr(0, rest.find('\n'));
        rest.remove_prefix(std::min(line.size() + 1, rest.size()));
        ++number;
        const std::string_view bare = trimmed(line);
        if (first_command == 0 && line.starts_with(directive)) {
            add_words(line.substr(directive.size()), number, script);
        } else if (bare.starts_with(directive)) {
            if (first_skipped == 0) first_skipped = number;
        } else if (line.starts_with("#PBS ") || line.starts_with("#BSUB ")) {
            if (script.foreign_line == 0) script.foreign_line = number;
        } else if (first_command == 0 && !bare.empty() && !bare.starts_with('#')) {
            first_command = number;
        }
    }
    if (!text.starts_with("#!") && script.words.empty()) {
        throw InputError(file, 1, "is not a batch script, whose first line begins with #!");
    }
    if (first_skipped > 0) {
        script.notes.push_back(fmt::format(
            "sbatch skips the #SBATCH in line {} of {}: {}.", first_skipped, file,
            first_command > 0 && first_command < first_skipped
                ? fmt::format("it reads none after the first command, in line {}", first_command)
                : "it reads only those at the very start of a line"));
    }
    if (bytes.find("\r\n") != std::string_view::npos) {
        script.notes.push_back(fmt::format(
            "sbatch will refuse {} for its DOS line ends; dos2unix converts them.", file));
    } else if (!bytes.starts_with("#!")) {
        script.notes.push_back(
            fmt::format("sbatch will refuse {}: its very first characters must be #!.", file));
    }
    return script;
}

}  // namespace fairway::sbatch
