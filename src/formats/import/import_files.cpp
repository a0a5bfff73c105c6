// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/import/import_files.hpp"

#include <fmt/format.h>

#include "config/assignments.hpp"
#include "config/policy_file.hpp"

namespace fairway {
namespace {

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

}  // namespace

std::string comment_line(std::string_view text) {
    std::string line = "# ";
    for (const char letter : text) {
        const bool control = static_cast<unsigned char>(letter) < ' ' || letter == '\x7f';
        line += control ? ' ' : letter;
    }
    line.erase(line.find_last_not_of(" \\") + 1);
    return line + '\n';
}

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

}  // namespace fairway
