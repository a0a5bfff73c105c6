// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>

namespace fairway {

/// What becomes of a pipe, device or link that stands where a file is to be written.
enum class SpecialFile : std::uint8_t { written_through, replaced };

/// A file that appears whole or not at all. It takes over the mode, access list and, as far as the
/// caller may give them, owner and group of the one that it replaces, and until then is closed to
/// others. Every failure throws `std::system_error`.
class OutputFile {
public:
    /// `new_mode`, less the umask, is for a file that replaces none.
    explicit OutputFile(std::string path, SpecialFile special = SpecialFile::written_through,
                        mode_t new_mode = 0666);
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    ~OutputFile();

    void write(std::string_view text);
    /// Puts the file in its place.
    void finish();

private:
    [[noreturn]] void fail() const;
    void take_over_access() const;

    std::string path_;
    /// Empty if `path_` is written through.
    std::string draft_;
    std::FILE* stream_ = nullptr;
};

void write_file(const std::string& path, std::string_view text);

}  // namespace fairway
