// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/output_file.hpp"

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

namespace fairway {

OutputFile::OutputFile(std::string path, const WriteOptions& options)
    : path_(std::move(path)), durable_(options.durable) {
    struct stat old {};
    if (!options.replace_special && lstat(path_.c_str(), &old) == 0 && !S_ISREG(old.st_mode)) {
        stream_ = std::fopen(path_.c_str(), "we");
        if (stream_ == nullptr) fail();
        return;
    }
    const bool inherits = !durable_ && stat(path_.c_str(), &old) == 0 && S_ISREG(old.st_mode);
    draft_ = path_ + (durable_ ? "" : '.' + std::to_string(getpid())) + ".new";
    // A crash may have left one, which stock Slurm's way of saving links to the file itself.
    if (durable_) unlink(draft_.c_str());
    const int descriptor = open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                                inherits ? old.st_mode & S_IRWXU : options.mode);
    if (descriptor < 0) fail();
    stream_ = fdopen(descriptor, "w");
    if (stream_ != nullptr) return;
    close(descriptor);
    unlink(draft_.c_str());
    fail();
}

OutputFile::~OutputFile() {
    if (stream_ != nullptr) static_cast<void>(std::fclose(stream_));
    if (!draft_.empty()) unlink(draft_.c_str());
}

void OutputFile::fail() const {
    throw std::system_error(errno, std::generic_category(), "cannot write " + path_);
}

void OutputFile::write(std::string_view text) {
    if (std::fwrite(text.data(), 1, text.size(), stream_) != text.size()) fail();
}

void OutputFile::take_over_access() const {
    struct stat old {};
    if (stat(path_.c_str(), &old) != 0 || !S_ISREG(old.st_mode)) return;
    const int draft = fileno(stream_);
    const bool same_group = fchown(draft, old.st_uid, old.st_gid) == 0 ||
                            fchown(draft, static_cast<uid_t>(-1), old.st_gid) == 0;
    // Under an access list the group's bits are its mask, so the mode alone would give too much.
    const char* const list_name = "system.posix_acl_access";
    std::string list(XATTR_SIZE_MAX, '\0');
    const ssize_t size = getxattr(path_.c_str(), list_name, list.data(), list.size());
    if (size > 0 && same_group) {
        if (fsetxattr(draft, list_name, list.data(), static_cast<std::size_t>(size), 0) != 0)
            fail();
    } else {
        fremovexattr(draft, list_name);
    }
    mode_t mode = old.st_mode & ALLPERMS;
    // Another group gets no more than everybody had.
    if (!same_group) mode &= ~static_cast<mode_t>(S_IRWXG) | (mode & S_IRWXO) << 3U;
    if (fchmod(draft, mode) != 0) fail();
}

void OutputFile::finish() {
    if (std::fflush(stream_) != 0) fail();
    // EINVAL: this file system has nothing to sync.
    if (durable_ && fsync(fileno(stream_)) != 0 && errno != EINVAL) fail();
    if (!durable_ && !draft_.empty()) take_over_access();
    if (std::fclose(std::exchange(stream_, nullptr)) != 0) fail();
    if (!draft_.empty() && std::rename(draft_.c_str(), path_.c_str()) != 0) fail();
    draft_.clear();
}

void write_file(const std::string& path, std::string_view text, const WriteOptions& options) {
    OutputFile file{path, options};
    file.write(text);
    file.finish();
}

}  // namespace fairway
