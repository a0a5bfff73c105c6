// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/trace/trace_file.hpp"

#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <memory>
#include <system_error>

#include "base/input_error.hpp"
#include "base/text_file.hpp"
#include "formats/table_row.hpp"
#include "formats/trace/trace_builder.hpp"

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
    const std::string file = input_name(path);
    const auto unreadable = [&] {
        return InputError(file, 0, "cannot read it: " + std::generic_category().message(errno));
    };
    const std::unique_ptr<gzFile_s, int (*)(gzFile)> stream{
        path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rbe"), gzclose};
    if (!stream) throw unreadable();
    const auto unpack = [&](char* buffer, std::size_t size) {
        const int count = gzread(stream.get(), buffer, static_cast<unsigned>(size));
        int status = Z_OK;
        gzerror(stream.get(), &status);
        if (status == Z_OK) return static_cast<std::size_t>(count);
        if (status == Z_ERRNO) throw unreadable();
        throw InputError(file, 0, "its gzip data is damaged or cut short; copy the file again");
    };
    return parse_trace(unpack, file);
}

}  // namespace fairway
