// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>
#include <string_view>

#include "formats/trace/line_reader.hpp"
#include "model/trace.hpp"

namespace fairway::trace {

/// What stands between the columns of a header: sacct's '|', or a spreadsheet's tab, ';' or ','.
[[nodiscard]] std::optional<char> sacct_separator(std::string_view header);

/// Reads the output of `sacct -P` or `-p`, whose `header` `lines` has just given. The columns may
/// come in any order, and unknown ones are ignored.
[[nodiscard]] Trace read_sacct(std::string_view header, LineReader& lines);

}  // namespace fairway::trace
