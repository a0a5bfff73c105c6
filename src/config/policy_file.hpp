// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "base/text_file.hpp"
#include "model/policy_tables.hpp"

namespace fairway {

/// The `Version=` that this release writes, and the newest that it reads.
inline constexpr unsigned policy_file_version = 1;
inline constexpr std::size_t policy_file_size_limit = 16 * mebibyte;

/// Reads fairway.conf from clean text, leaving out its `Version=` line. Throws `InputError`.
[[nodiscard]] PolicyTables parse_policy_file(std::string_view text, std::string file);

/// The path of the fairway.conf that belongs to a slurm.conf.
[[nodiscard]] std::string policy_file_beside(std::string_view slurm_conf_path);

/// The clean text of the fairway.conf at `path`, or nothing if it counts as missing: it is not
/// there, is no regular file, or holds only blanks and comments, as a failed copy or template
/// leaves it. It never waits. Throws `InputError`.
[[nodiscard]] std::optional<std::string> find_policy_text(const std::string& path);

/// Parses that text; a missing file has no records. Throws `InputError`.
[[nodiscard]] PolicyTables read_policy_file(const std::string& path);

}  // namespace fairway
