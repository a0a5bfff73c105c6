// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <utility>

namespace fairway {

/// Input that cannot be used. `what()` reads "FILE:LINE: cause, and the cure".
class InputError : public std::runtime_error {
public:
    /// `line` counts from 1; 0 means the file as a whole.
    InputError(std::string file, std::size_t line, std::string cause)
        : std::runtime_error(file + (line > 0 ? ":" + std::to_string(line) : "") + ": " + cause),
          file_(std::move(file)),
          line_(line),
          cause_(std::move(cause)) {}

    [[nodiscard]] const std::string& file() const { return file_; }
    [[nodiscard]] std::size_t line() const { return line_; }
    [[nodiscard]] const std::string& cause() const { return cause_; }

private:
    std::string file_;
    std::size_t line_;
    std::string cause_;
};

}  // namespace fairway
