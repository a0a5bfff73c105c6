// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "config/text_file.hpp"
#include "model/policy_tables.hpp"

namespace fairway {

/// The `Version=` that this release writes, and the newest that it reads.
inline constexpr unsigned policy_file_version = 1;
inline constexpr std::size_t policy_file_size_limit = 16 * mebibyte;

/// Reads fairway.conf from clean text, leaving out its `Version=` line. Throws `InputError`.
[[nodiscard]] PolicyTables parse_policy_file(std::string_view text, std::string file);

/// The path of the fairway.conf that belongs to a slurm.conf.
[[nodiscard]] std::string policy_file_beside(std::string_view slurm_conf_path);

/// Reads the file at `path`; one that does not exist has no records. Throws `InputError`.
[[nodiscard]] PolicyTables read_policy_file(const std::string& path);

}  // namespace fairway
