// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

// Durable files. Each function throws `std::system_error` with the path and the cause.

#include <sys/stat.h>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace fairway::state {

/// Whether a write waits for the disk. Without that it outlasts the process, but not the machine.
enum class Sync : bool { no, yes };

class OpenFile {
public:
    /// `flags` are those of open(2). A new file is its owner's alone.
    OpenFile(const std::string& path, int flags);
    OpenFile(const OpenFile&) = delete;
    OpenFile& operator=(const OpenFile&) = delete;
    ~OpenFile();

    [[nodiscard]] int descriptor() const { return descriptor_; }
    [[nodiscard]] struct stat status() const;
    [[nodiscard]] std::string read(std::size_t limit) const;
    void write(std::size_t offset, std::string_view bytes, Sync waits) const;
    void truncate(std::size_t size) const;
    void sync() const;

private:
    std::string path_;
    int descriptor_;
};

/// Empty if there is no such file. Reads no more than `limit` bytes.
[[nodiscard]] std::optional<std::string> read_file(const std::string& path,
                                                   std::size_t limit = std::string::npos);

/// Writes PATH.new and renames it, so that a crash leaves the old contents or the new.
void replace_file(const std::string& path, std::string_view bytes);

void rename_file(const std::string& from, const std::string& to);

/// Writes at `offset`, where the file's good contents end, over anything a failed write left.
void extend_file(const std::string& path, std::size_t offset, std::string_view bytes, Sync sync);

/// Makes the renames in `folder` survive a loss of power.
void sync_folder(const std::string& folder);

/// Differs whenever the file has been written or replaced; empty if there is none.
[[nodiscard]] std::string file_version(const std::string& path);

}  // namespace fairway::state
