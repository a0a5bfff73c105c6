// SPDX-License-Identifier: GPL-2.0-or-later
#include "state/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "base/output_file.hpp"

namespace fairway::state {
namespace {

[[noreturn]] void fail_on(const std::string& path) {
    throw std::system_error{errno, std::generic_category(), path};
}

}  // namespace

// O_NONBLOCK, so that a FIFO in the state folder cannot stall the controller.
OpenFile::OpenFile(const std::string& path, int flags)
    : path_(path), descriptor_(::open(path.c_str(), flags | O_CLOEXEC | O_NONBLOCK, 0600)) {
    if (descriptor_ < 0) fail_on(path_);
}

OpenFile::~OpenFile() {
    ::close(descriptor_);
}

struct stat OpenFile::status() const {
    struct stat result {};
    if (::fstat(descriptor_, &result) != 0) fail_on(path_);
    return result;
}

std::string OpenFile::read(std::size_t limit) const {
    std::string bytes(std::min(limit, static_cast<std::size_t>(status().st_size)), '\0');
    std::size_t done = 0;
    while (done < bytes.size()) {
        const ssize_t count = ::read(descriptor_, bytes.data() + done, bytes.size() - done);
        if (count == 0) break;
        if (count < 0 && errno != EINTR) fail_on(path_);
        if (count > 0) done += static_cast<std::size_t>(count);
    }
    bytes.resize(done);
    return bytes;
}

void OpenFile::write(std::size_t offset, std::string_view bytes, Sync waits) const {
    while (!bytes.empty()) {
        const ssize_t count =
            ::pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
        if (count < 0 && errno == EINTR) continue;
        if (count < 0) fail_on(path_);
        bytes.remove_prefix(static_cast<std::size_t>(count));
        offset += static_cast<std::size_t>(count);
    }
    if (waits == Sync::yes) sync();
}

void OpenFile::truncate(std::size_t size) const {
    if (::ftruncate(descriptor_, static_cast<off_t>(size)) != 0) fail_on(path_);
}

void OpenFile::sync() const {
    // EINVAL: this file system has nothing to sync.
    if (::fsync(descriptor_) != 0 && errno != EINVAL) fail_on(path_);
}

std::optional<std::string> read_file(const std::string& path, std::size_t limit) {
    if (::access(path.c_str(), F_OK) != 0 && errno == ENOENT) return std::nullopt;
    return OpenFile{path, O_RDONLY}.read(limit);
}

void replace_file(const std::string& path, std::string_view bytes) {
    write_file(path, bytes, {.replace_special = true, .mode = 0600, .durable = true});
}

void rename_file(const std::string& from, const std::string& to) {
    if (std::rename(from.c_str(), to.c_str()) != 0) fail_on(to);
}

void extend_file(const std::string& path, std::size_t offset, std::string_view bytes, Sync sync) {
    OpenFile{path, O_WRONLY}.write(offset, bytes, sync);
}

void sync_folder(const std::string& folder) {
    OpenFile{folder, O_RDONLY | O_DIRECTORY}.sync();
}

std::string file_version(const std::string& path) {
    struct stat status {};
    if (::stat(path.c_str(), &status) != 0) return {};
    return fmt::format("{} {} {} {}", status.st_ino, status.st_size, status.st_mtim.tv_sec,
                       status.st_mtim.tv_nsec);
}

}  // namespace fairway::state
