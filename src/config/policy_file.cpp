// SPDX-License-Identifier: GPL-2.0-or-later
#include "config/policy_file.hpp"

#include <unistd.h>

#include <cerrno>
#include <utility>

#include "base/input_error.hpp"
#include "base/text.hpp"
#include "config/assignments.hpp"

namespace fairway {
namespace {

void check_policy_file_version(const Record& record, const std::string& file) {
    const Assignment& given = record.front();
    const std::string known = std::to_string(policy_file_version);
    const auto version = parse_number<unsigned>(given.value);
    if (!version || *version == 0 || record.size() > 1) {
        throw InputError(file, given.line, "write Version=" + known + " on a line of its own");
    }
    if (*version > policy_file_version) {
        throw InputError(file, given.line,
                         "Version=" + given.value + " is newer than this release reads (" + known +
                             "); upgrade Fairway");
    }
}

}  // namespace

PolicyTables parse_policy_file(std::string_view text, std::string file) {
    PolicyTables tables{std::move(file), {}};
    // Line by line, so that a newer file is refused for its version and not for its syntax.
    for (const LogicalLine& line : logical_lines(text)) {
        Record record = parse_record(line, tables.file);
        if (equal_ignoring_case(record.front().key, "Version")) {
            check_policy_file_version(record, tables.file);
        } else {
            tables.records.push_back(std::move(record));
        }
    }
    return tables;
}

std::string policy_file_beside(std::string_view slurm_conf_path) {
    return std::string{slurm_conf_path.substr(0, slurm_conf_path.rfind('/') + 1)} + "fairway.conf";
}

std::optional<std::string> find_policy_text(const std::string& path) {
    if (access(path.c_str(), F_OK) != 0 && errno == ENOENT) return std::nullopt;
    std::optional<std::string> text = read_regular_file(path, policy_file_size_limit);
    if (text && logical_lines(*text).empty()) return std::nullopt;
    return text;
}

PolicyTables read_policy_file(const std::string& path) {
    return parse_policy_file(find_policy_text(path).value_or(""), path);
}

}  // namespace fairway
