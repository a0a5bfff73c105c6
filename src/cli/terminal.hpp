// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

namespace fairway::cli {

/// Writes to standard output as it is. Throws `std::system_error` if that fails.
void print(std::string_view text);

/// Keeps an object's members in the order in which they were added.
using Json = nlohmann::ordered_json;

/// Prints the object `report` with `"schema": 1` first. Infinity and NaN become null, and bytes
/// that are not UTF-8 become U+FFFD.
void print_json(Json report);

/// Flushes standard output. Throws `std::system_error` if any write to it has failed.
void finish_output();

/// Writes "fairway: MESSAGE" to standard error, each line `printable`.
void print_message(std::string_view message);

/// Users' text, made safe for a terminal: control characters (line ends too), marks that reverse
/// the direction of writing, and bytes that are not UTF-8 are spelt out, as in `\x1b`.
[[nodiscard]] std::string printable(std::string_view text);

/// `printable` text as a cell of CSV. An apostrophe keeps a spreadsheet from taking a name for a
/// formula. Some split at semicolons.
[[nodiscard]] std::string csv_cell(std::string_view text);

/// The columns that `printable` text takes.
[[nodiscard]] std::size_t display_width(std::string_view text);

enum class Style : std::uint8_t { plain, bold, dim, red, green, yellow, blue, magenta, cyan };

/// Whether standard output is a terminal that shows colour, and NO_COLOR is unset or empty.
[[nodiscard]] bool colour_wanted();

/// `text` in that style if `colour_wanted()`, else as it is.
[[nodiscard]] std::string styled(std::string_view text, Style style);

}  // namespace fairway::cli
