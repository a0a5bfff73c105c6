// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/trace/trace_file.hpp"

#include "base/text_file.hpp"
#include "formats/table_row.hpp"
#include "formats/trace/sacct.hpp"
#include "formats/trace/swf.hpp"

namespace fairway {

Trace parse_trace(trace::ByteSource source, const std::string& file) {
    trace::LineReader lines{std::move(source), file};
    auto first = lines.next();
    while (first && first->starts_with('#')) first = lines.next();
    if (!first) lines.fail("it is empty; give the output of sacct -P, or an SWF file");
    const bool is_numeric = first->front() >= '0' && first->front() <= '9';
    if (first->starts_with(';') || (is_numeric && first->find('|') == std::string_view::npos)) {
        return trace::read_swf(*first, lines);
    }
    if (table_separator(*first)) return trace::read_sacct(*first, lines);
    lines.fail("this is neither SWF nor a header with '|' between columns; run sacct with -P");
}

Trace read_trace(const std::string& path) {
    return parse_trace(trace::open_bytes(path), input_name(path));
}

}  // namespace fairway
