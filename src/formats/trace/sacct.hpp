// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string_view>

#include "formats/trace/line_reader.hpp"
#include "model/trace.hpp"

namespace fairway::trace {

/// Reads the output of `sacct -P` or `-p`, whose `header` `lines` has just given. The columns may
/// come in any order, and unknown ones are ignored.
[[nodiscard]] Trace read_sacct(std::string_view header, LineReader& lines);

}  // namespace fairway::trace
