// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/simulate/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>

#include "base/duration.hpp"

namespace fairway::cli::simulate {
namespace {

/// Padding wipes the last line on terminals that know no escape sequence.
void redraw(std::string_view line) {
    static_cast<void>(std::fputs(fmt::format("\r{:<72}\r", line).c_str(), stderr));
}

}  // namespace

ProgressBar::~ProgressBar() {
    if (shown_) redraw("");
}

void ProgressBar::show(double part) {
    if (isatty(STDERR_FILENO) == 0) return;
    constexpr int width = 30;
    std::string line =
        fmt::format("[{:.<{}}] {:3.0f}%", std::string(static_cast<std::size_t>(part * width), '#'),
                    width, part * 100);
    if (part >= 0.01) {
        const auto left = (std::chrono::steady_clock::now() - began_) * (1 - part) / part;
        line += ", " + in_words(std::chrono::ceil<Seconds>(left)) + " left";
    }
    redraw(line);
    shown_ = true;
}

}  // namespace fairway::cli::simulate
