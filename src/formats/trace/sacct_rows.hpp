// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "formats/trace/line_reader.hpp"
#include "formats/trace/sacct_header.hpp"

namespace fairway::trace {

/// The lines that sacct printed for one job or step.
struct SacctRow {
    /// The last one above it.
    std::shared_ptr<const SacctHeader> header;
    /// Where it begins.
    std::size_t line = 0;
    std::string text;
    /// Whether its first lines may still be the last cell of the row above.
    bool follows_text = false;
};

/// Calls `use` for each row below `header`, which `lines` has just given. Further headers, prompts,
/// comments and empty rows are left out. Lines that fit no row come as a row, for `use` to refuse.
void for_each_row(SacctHeader header, LineReader& lines,
                  const std::function<void(const SacctRow&)>& use);

}  // namespace fairway::trace
