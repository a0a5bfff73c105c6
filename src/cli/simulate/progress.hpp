// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <chrono>

namespace fairway::cli::simulate {

/// A bar on standard error, if that is a terminal. It is wiped away at the end.
class ProgressBar {
public:
    ProgressBar() = default;
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;
    ~ProgressBar();

    /// `part` is from 0 to 1.
    void show(double part);

private:
    std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
    bool shown_ = false;
};

}  // namespace fairway::cli::simulate
