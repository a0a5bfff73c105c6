// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/text_file.hpp"

// maui.cfg's syntax: one `NAME value` or `NAME[index] ATTRIBUTE=value ...` to a line.

namespace fairway::maui {

/// Over a file and all that it includes.
inline constexpr std::size_t size_limit = 8 * mebibyte;
inline constexpr std::size_t most_files = 100;
inline constexpr std::size_t most_words = 500'000;
inline constexpr std::size_t longest_index = 255;

struct SourceFile {
    std::string name;
    /// As `clean_text` gives it.
    std::string text;
};

/// Finds the file that an `#INCLUDE` names; empty if there is none.
using FindInclude = std::function<std::optional<SourceFile>(const std::string& path)>;

struct Word {
    std::string text;
    std::size_t line = 0;
};

struct CfgStatement {
    std::string file;
    std::size_t line = 0;
    bool indented = false;
    std::string name;
    std::string index;
    std::vector<Word> words;
};

struct Inclusion {
    std::string file;
    std::size_t line = 0;
    std::string path;
    bool found = false;
};

struct CfgStatements {
    /// An included file's come after those of all files that were named before it.
    std::vector<CfgStatement> all;
    std::vector<Inclusion> inclusions;
};

/// Throws `InputError` past a limit, or if a file is included twice.
[[nodiscard]] CfgStatements read_statements(const SourceFile& first,
                                            const FindInclude& find_include);

}  // namespace fairway::maui
