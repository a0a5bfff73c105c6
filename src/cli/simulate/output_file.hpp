// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdio>
#include <string>
#include <string_view>

namespace fairway::cli::simulate {

/// A file that appears whole or not at all. A pipe, device or link is written through instead.
/// Every failure throws `std::system_error`.
class OutputFile {
public:
    explicit OutputFile(std::string path);
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    ~OutputFile();

    void write(std::string_view text);
    /// Puts the file in its place.
    void finish();

private:
    [[noreturn]] void fail() const;

    std::string path_;
    /// Empty if `path_` is written through.
    std::string draft_;
    std::FILE* stream_ = nullptr;
};

void write_file(const std::string& path, std::string_view text);

}  // namespace fairway::cli::simulate
