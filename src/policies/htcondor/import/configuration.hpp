// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "policies/htcondor/import/macros.hpp"

namespace fairway::htcondor {

/// Of all files together.
inline constexpr std::size_t configuration_size_limit = std::size_t{16} << 20;
inline constexpr std::size_t configuration_file_limit = 2000;
inline constexpr int include_depth_limit = 20;

/// Where the files of a configuration come from.
class ConfigFiles {
public:
    virtual ~ConfigFiles() = default;

    [[nodiscard]] virtual bool is_file(const std::string& path) const = 0;
    /// As `clean_text` gives it. Throws `InputError`.
    [[nodiscard]] virtual std::string text(const std::string& path) const = 0;
    /// The names in a folder, in any order; empty if it is no folder.
    [[nodiscard]] virtual std::optional<std::vector<std::string>> names_in(
        const std::string& path) const = 0;
};

/// The file system, and standard input for "-".
[[nodiscard]] const ConfigFiles& files_on_disk();

/// Reads the file or the folder at `path` as the negotiator would: with its includes, and then
/// LOCAL_CONFIG_DIR and LOCAL_CONFIG_FILE. It runs nothing. Throws `InputError`.
[[nodiscard]] Macros read_configuration(const std::string& path, const ConfigFiles& files);

}  // namespace fairway::htcondor
