// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "policies/htcondor/import/macros.hpp"

namespace fairway::htcondor {

/// Of all files together.
inline constexpr std::size_t configuration_size_limit = std::size_t{16} << 20;
inline constexpr std::size_t configuration_file_limit = 2000;
inline constexpr int include_depth_limit = 20;

/// What may stand between the items of a list.
inline constexpr std::string_view list_gaps = ", \t\n";

/// One statement of an HTCondor configuration file, with its continuations joined.
struct Statement {
    enum class Kind : std::uint8_t { assignment, include, use, message, if_, elif, else_, endif };
    Kind kind = Kind::assignment;
    /// The macro, or the words before the colon, or the keyword.
    std::string name;
    std::string value;
    std::size_t line = 0;
    /// A comment with no backslash stood inside it, on which HTCondor stumbles.
    bool interrupted = false;
};

/// `text` is as `clean_text` gives it. Throws `InputError`.
[[nodiscard]] std::vector<Statement> split_statements(std::string_view text,
                                                      const std::string& file);

/// True, false, yes, no, t or f, in any letter case.
[[nodiscard]] std::optional<bool> truth_word(std::string_view word);

/// The name that `DAEMON_ARGS` gives a daemon with `-local-name`, in lower case; else its own.
[[nodiscard]] std::string local_name_of(std::string_view daemon, Macros& macros);

/// The file system, and standard input for "-". The fuzzer overrides it, to open no real file.
class ConfigFiles {
public:
    virtual ~ConfigFiles() = default;

    [[nodiscard]] virtual bool is_file(const std::string& path) const;
    /// As `clean_text` gives it. Throws `InputError`.
    [[nodiscard]] virtual std::string text(const std::string& path) const;
    /// The names in a folder, in any order; empty if it is no folder.
    [[nodiscard]] virtual std::optional<std::vector<std::string>> names_in(
        const std::string& path) const;
};

/// Reads the file or the folder at `path` as the negotiator would: with its includes, and then
/// LOCAL_CONFIG_DIR and LOCAL_CONFIG_FILE. It runs nothing. Throws `InputError`.
[[nodiscard]] Macros read_configuration(const std::string& path, const ConfigFiles& files);

}  // namespace fairway::htcondor
