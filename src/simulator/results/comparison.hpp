// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "simulator/results/summary.hpp"

namespace fairway::simulator {

/// How the mean wait of some jobs, in seconds, differs between two replays.
struct WaitChange {
    std::string name;
    std::size_t jobs = 0;
    double before = 0;
    double after = 0;

    /// The waiting that all these jobs are spared; negative for a loser.
    [[nodiscard]] double gain() const { return (before - after) * static_cast<double>(jobs); }
};

/// For the names that ran jobs in both replays, the largest `gain` first.
[[nodiscard]] std::vector<WaitChange> compare(const std::vector<Figures>& before,
                                              const std::vector<Figures>& after);

}  // namespace fairway::simulator
