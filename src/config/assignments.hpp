// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "model/credentials.hpp"
#include "model/origins.hpp"
#include "model/policy_tables.hpp"

// slurm.conf's syntax: `Key=Value` pairs between white space. `#` starts a comment, a backslash
// at the end of a line continues it, and elsewhere makes the next character plain. A value with
// spaces goes in double quotes.

namespace fairway {

/// What to say of a line that begins with a double quote.
inline constexpr std::string_view quoted_line =
    "the line is in quotes, as a spreadsheet saves it; remove them, or save it as plain text";

/// A line with its continuations joined and its comments gone; never blank.
struct LogicalLine {
    std::string text;
    /// Where it starts, counting from 1.
    std::size_t line = 0;
    /// The positions in `text` at which later lines of the file begin.
    std::vector<std::size_t> continuations;
};

/// `text` is as `clean_text` gives it.
[[nodiscard]] std::vector<LogicalLine> logical_lines(std::string_view text);

/// Throws `InputError` unless all of `line` is assignments.
[[nodiscard]] Record parse_record(const LogicalLine& line, const std::string& file);

/// The last assignment to `key`, in any letter case, or null.
[[nodiscard]] const Assignment* find_assignment(const std::vector<Assignment>& assignments,
                                                std::string_view key);

/// The same among settings that know their file.
[[nodiscard]] const Written* last_written(const std::vector<Written>& settings,
                                          std::string_view key);

/// `value` as it must be written to be read back. Control characters become spaces.
[[nodiscard]] std::string written_value(std::string_view value);

}  // namespace fairway
