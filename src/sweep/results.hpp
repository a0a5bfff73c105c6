// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "simulator/results/summary.hpp"
#include "sweep/goal.hpp"

namespace fairway::sweep {

/// The outcome of one replay.
struct RunResult {
    /// Its place in the sweep, from 1.
    std::size_t number = 0;
    std::string name;
    std::string config;
    /// What `--vary` set.
    std::map<std::string, std::string> varied;
    /// Each setting that is not the same in all runs of the sweep, with its value in this one.
    std::map<std::string, std::string> settings;
    std::string policy;
    SkipCounts skipped;
    std::vector<std::string> not_modelled;
    std::vector<std::string> notes;
    simulator::Summary summary;
};

struct TraceFacts {
    std::string file;
    std::size_t jobs = 0;
    SkipCounts skipped;

    friend bool operator==(const TraceFacts&, const TraceFacts&) = default;
};

struct Results {
    TraceFacts trace;
    /// The others are compared with the first.
    std::vector<RunResult> runs;
    Goal goal;
};

}  // namespace fairway::sweep
