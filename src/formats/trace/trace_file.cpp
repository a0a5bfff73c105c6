// SPDX-License-Identifier: GPL-2.0-or-later
#include "formats/trace/trace_file.hpp"

#include <fmt/format.h>
#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <memory>
#include <optional>
#include <system_error>

#include "base/input_error.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "formats/trace/trace_builder.hpp"

namespace fairway {
namespace {

/// A comment of SWF, or a line of numbers alone, as no title is.
bool begins_swf(std::string_view line) {
    constexpr std::size_t fewest_fields = 3;
    if (line.starts_with(';')) return true;
    line = line.substr(0, line.find(';'));
    return line.find_first_not_of("0123456789.- \t") == std::string_view::npos &&
           line.front() != '-' && words_of(line).size() >= fewest_fields;
}

/// Why a line is no header. If none is, the one that is most like a header is named.
struct Misfit {
    int likeness = 0;
    std::string cause;
    std::size_t line = 0;
};

Misfit misfit_of(std::string_view line, const std::optional<trace::SacctHeader>& header) {
    if (!header && line.find('|') == std::string_view::npos) {
        return {1, "this is neither SWF nor a header with '|' between columns; run sacct with -P"};
    }
    return {
        header ? 3 : 2,
        fmt::format("the header has no {}; run sacct -P, without -n, with -o JobID,User,Account,"
                    "Partition,QOS,Submit,Eligible,Start,End,Timelimit,AllocTRES",
                    header ? header->missing() : "JobID")};
}

}  // namespace

Trace parse_trace(trace::ByteSource source, const std::string& file,
                  std::span<const std::string> clusters, Unfinished unfinished) {
    constexpr std::size_t most_title_lines = 100;
    trace::LineReader lines{std::move(source), file};
    Misfit best{.cause = "it is empty; give the output of sacct -P, or an SWF file"};
    for (std::size_t titles = 0; titles < most_title_lines;) {
        const auto line = lines.next();
        if (!line) break;
        const std::string_view text = trimmed(*line);
        if (text.starts_with('#') || text.find_first_not_of(';') == std::string_view::npos)
            continue;
        auto header = trace::parse_sacct_header(*line);
        if (header && header->missing().empty()) {
            return trace::read_sacct(std::move(*header), lines, clusters, unfinished);
        }
        if (begins_swf(text)) return trace::read_swf(text, lines, unfinished);
        Misfit misfit = misfit_of(text, header);
        misfit.line = lines.line();
        if (misfit.likeness > best.likeness) best = std::move(misfit);
        ++titles;
    }
    throw InputError(file, best.line, best.cause);
}

trace::ByteSource unpacked_bytes(const std::string& path) {
    const std::string file = input_name(path);
    const auto unreadable = [file] {
        return InputError(file, 0, "cannot read it: " + std::generic_category().message(errno));
    };
    gzFile opened = path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rbe");
    if (opened == nullptr) throw unreadable();
    return
        [=, stream = std::shared_ptr<gzFile_s>{opened, gzclose}](char* buffer, std::size_t size) {
            const int count = gzread(stream.get(), buffer, static_cast<unsigned>(size));
            int status = Z_OK;
            gzerror(stream.get(), &status);
            if (status == Z_OK) return static_cast<std::size_t>(count);
            if (status == Z_ERRNO) throw unreadable();
            throw InputError(file, 0, "its gzip data is damaged or cut short; copy the file again");
        };
}

Trace read_trace(const std::string& path, std::span<const std::string> clusters,
                 Unfinished unfinished) {
    return parse_trace(unpacked_bytes(path), input_name(path), clusters, unfinished);
}

}  // namespace fairway
