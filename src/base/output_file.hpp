// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <sys/types.h>

#include <cstdio>
#include <string>
#include <string_view>

namespace fairway {

struct WriteOptions {
    /// Whether a pipe, device or link that stands at the path is replaced, or else written through.
    bool replace_special = false;
    /// For a file that replaces none; less the umask.
    mode_t mode = 0666;
    /// For a daemon's state, which has one writer. The contents reach the disk before they take the
    /// old ones' place, the file always has `mode`, and crashes leave no draft but PATH.new.
    bool durable = false;
};

/// A file that appears whole or not at all. Unless it is durable, it takes over the mode, access
/// list and, as far as the caller may give them, owner and group of the one that it replaces, and
/// until then is closed to others. Every failure throws `std::system_error`.
class OutputFile {
public:
    explicit OutputFile(std::string path, const WriteOptions& options = {});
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
    bool durable_;
    std::FILE* stream_ = nullptr;
};

void write_file(const std::string& path, std::string_view text, const WriteOptions& options = {});

}  // namespace fairway
