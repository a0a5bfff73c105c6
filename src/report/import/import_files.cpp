// SPDX-License-Identifier: GPL-2.0-or-later
#include "report/import/import_files.hpp"

#include <fmt/format.h>

#include <array>
#include <filesystem>
#include <stdexcept>
#include <system_error>

#include "base/output_file.hpp"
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

std::string slurm_include_text(const Import& import) {
    return fmt::format(
               "# Imported from {}. Name it in an Include line of slurm.conf, after the nodes,\n"
               "# and remove the lines there that it repeats.\n",
               import.scheduler) +
           conf_lines_text(import.slurm);
}

struct ImportedFile {
    std::filesystem::path path;
    std::string text;
    mode_t mode = 0666;
};

bool would_lose_contents(const ImportedFile& file) {
    const auto status = std::filesystem::symlink_status(file.path);
    if (!exists(status)) return false;
    return !is_regular_file(status) || file_size(file.path) != file.text.size() ||
           read_bytes(file.path, file.text.size()) != file.text;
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

std::vector<std::string> write_import(const Import& import, const std::string& folder,
                                      bool replace) {
    const std::filesystem::path root{folder};
    std::error_code failure;
    create_directories(root, failure);
    if (failure) throw std::system_error(failure, "cannot make the folder " + folder);

    const std::array files{
        ImportedFile{root / "fairway.conf", policy_file_text(import)},
        ImportedFile{root / "slurm.conf.inc", slurm_include_text(import)},
        ImportedFile{root / "accounts.sh", accounts_script_text(import), 0777},
    };
    for (const ImportedFile& file : files) {
        if (replace || !would_lose_contents(file)) continue;
        throw std::runtime_error(fmt::format(
            "{} exists, so nothing was written; choose another --out, or add --force to replace it",
            file.path.string()));
    }
    std::vector<std::string> paths;
    for (const ImportedFile& file : files) {
        // A link may lead to the file that is in force, which an import never changes.
        write_file(file.path, file.text, {.replace_special = true, .mode = file.mode});
        paths.push_back(file.path);
    }
    return paths;
}

}  // namespace fairway
