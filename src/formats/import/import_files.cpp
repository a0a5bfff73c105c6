// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/import/import_files.hpp"

#include <fmt/format.h>

#include "config/assignments.hpp"
#include "config/policy_file.hpp"

namespace fairway {
namespace {

/// Without anything that could end a line or continue it.
std::string comment_line(std::string_view text) {
    std::string line = "# ";
    for (const char letter : text) {
        const bool control = static_cast<unsigned char>(letter) < ' ' || letter == '\x7f';
        line += control ? ' ' : letter;
    }
    line.erase(line.find_last_not_of(" \\") + 1);
    return line + '\n';
}

std::string conf_lines_text(const std::vector<ConfLine>& lines) {
    std::string text;
    for (const ConfLine& line : lines) {
        if (!line.comment.empty()) text += '\n' + comment_line(line.comment);
        std::string pairs;
        for (const Assignment& pair : line.assignments) {
            if (!pairs.empty()) pairs += ' ';
            pairs += pair.key + '=' + written_value(pair.value);
        }
        if (!pairs.empty()) text += line.suggested ? comment_line(pairs) : pairs + '\n';
    }
    return text;
}

std::string shell_word(std::string_view word) {
    constexpr std::string_view plain =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.@+=,:/-";
    if (!word.empty() && word.find_first_not_of(plain) == std::string_view::npos) {
        return std::string{word};
    }
    std::string quoted = "'";
    for (const char letter : word) {
        quoted += letter == '\'' ? std::string{"'\\''"} : std::string{letter};
    }
    return quoted + '\'';
}

// sacctmgr fails when there is nothing to do, which must not stop a second run.
constexpr std::string_view script_start = R"(set -u

failures=0
apply() {
    if reply=$(sacctmgr -i "$@" 2>&1); then return; fi
    case $reply in
    *[Ee]rror* | *"doesn't exist"*) ;;
    *"Nothing "*"added"* | *"Nothing modified"* | *"Already existing"*) return ;;
    esac
    printf 'sacctmgr %s\n%s\n' "$*" "$reply" >&2
    failures=$((failures + 1))
}
)";

}  // namespace

std::string policy_file_text(const Import& import) {
    return fmt::format("# Imported from {}. It goes beside slurm.conf; see fairway.conf(5).\n",
                       import.scheduler) +
           fmt::format("Version={}\n", policy_file_version) + conf_lines_text(import.policy);
}

std::string slurm_include_text(const Import& import) {
    return fmt::format(
               "# Imported from {}. Name it in an Include line of slurm.conf, after the nodes,\n"
               "# and remove the lines there that it repeats.\n",
               import.scheduler) +
           conf_lines_text(import.slurm);
}

std::string accounts_script_text(const Import& import) {
    std::string text = fmt::format(
        "#!/bin/sh\n# Imported from {}. Read it, then run it as a Slurm administrator.\n{}",
        import.scheduler, script_start);
    for (const AccountCommand& command : import.accounts) {
        if (!command.comment.empty()) text += '\n' + comment_line(command.comment);
        if (command.words.empty()) continue;
        text += "apply";
        for (const std::string& word : command.words) text += ' ' + shell_word(word);
        text += '\n';
    }
    return text + "\n[ \"$failures\" -eq 0 ]\n";
}

}  // namespace fairway
