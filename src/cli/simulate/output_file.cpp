// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/simulate/output_file.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

namespace fairway::cli::simulate {

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
    struct stat status {};
    if (lstat(path_.c_str(), &status) != 0 || S_ISREG(status.st_mode)) {
        draft_ = path_ + '.' + std::to_string(getpid()) + ".new";
    }
    stream_ = draft_.empty() ? std::fopen(path_.c_str(), "we") : std::fopen(draft_.c_str(), "wxe");
    if (stream_ == nullptr) fail();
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

void OutputFile::finish() {
    if (std::fclose(std::exchange(stream_, nullptr)) != 0) fail();
    if (!draft_.empty() && std::rename(draft_.c_str(), path_.c_str()) != 0) fail();
    draft_.clear();
}

void write_file(const std::string& path, std::string_view text) {
    OutputFile file{path};
    file.write(text);
    file.finish();
}

}  // namespace fairway::cli::simulate
