// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/text_file.hpp"

namespace fairway::trace {

inline constexpr std::size_t longest_line = mebibyte;

/// Fills the buffer unless the input ends first, and returns how many bytes it gave.
using ByteSource = std::function<std::size_t(char* buffer, std::size_t size)>;

/// Gives the lines of a stream as `clean_text` makes them, holding a block at a time.
class LineReader {
public:
    LineReader(ByteSource source, std::string file)
        : source_(std::move(source)), file_(std::move(file)) {}

    /// The next line that is not empty. It lasts until the next call.
    [[nodiscard]] std::optional<std::string_view> next();

    /// The number of the line last given, from 1.
    [[nodiscard]] std::size_t line() const { return line_; }

    /// Makes `fail` name an earlier line, or with 0 the whole file, until the next line is given.
    void point_at(std::size_t line) { pointed_at_ = line; }

    /// Throws an `InputError` that names the line last given.
    [[noreturn]] void fail(const std::string& cause) const;

private:
    bool refill();

    ByteSource source_;
    std::string file_;
    /// Bytes after the last line end.
    std::string unfinished_;
    std::string text_;
    std::string_view unread_;
    std::size_t line_ = 0;
    std::size_t pointed_at_ = 0;
    std::size_t bytes_ = 0;
    bool ended_ = false;
};

}  // namespace fairway::trace
