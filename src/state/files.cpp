// SPDX-License-Identifier: GPL-2.0-or-later
#include "state/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "base/output_file.hpp"

namespace fairway::state {
namespace {

[[noreturn]] void fail_on(const std::string& path) {
    throw std::system_error{errno, std::generic_category(), path};
}

class OpenFile {
public:
    // O_NONBLOCK, so that a FIFO in the state folder cannot stall the controller.
    OpenFile(const std::string& path, int flags)
        : path_(path), descriptor_(::open(path.c_str(), flags | O_CLOEXEC | O_NONBLOCK)) {
        if (descriptor_ < 0) fail_on(path_);
    }
    OpenFile(const OpenFile&) = delete;
    OpenFile& operator=(const OpenFile&) = delete;
    ~OpenFile() { ::close(descriptor_); }

    [[nodiscard]] std::string read(std::size_t limit) const {
        struct stat status {};
        if (::fstat(descriptor_, &status) != 0) fail_on(path_);
        std::string bytes(std::min(limit, static_cast<std::size_t>(status.st_size)), '\0');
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

    void write(std::size_t offset, std::string_view bytes, Sync waits) const {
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

    void sync() const {
        // EINVAL: this file system has nothing to sync.
        if (::fsync(descriptor_) != 0 && errno != EINVAL) fail_on(path_);
    }

private:
    std::string path_;
    int descriptor_;
};

}  // namespace

std::optional<std::string> read_file(const std::string& path, std::size_t limit) {
    if (::access(path.c_str(), F_OK) != 0 && errno == ENOENT) return std::nullopt;
    return OpenFile{path, O_RDONLY}.read(limit);
}

void replace_file(const std::string& path, std::string_view bytes) {
    write_file(path, bytes, {.replace_special = true, .mode = 0600, .durable = true});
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
