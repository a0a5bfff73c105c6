// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <vector>

#include "analysis/when/request.hpp"

namespace fairway::when {

/// A change to a request with which it would start much sooner.
struct Sooner {
    /// For sbatch, such as {"--nodes=2", "--ntasks=16"}.
    std::vector<std::string> options;
    Start start;
    /// What it costs besides, as sentences.
    std::string drawbacks;
};

struct Nearby {
    /// The soonest first.
    std::vector<Sooner> sooner;
    /// How many requests were planned, and whether the queue was too long to plan all.
    unsigned tried = 0;
    bool is_cut_short = false;
};

/// Changes one thing at a time: the time limit, an amount, the partition or the QOS. Of each, it
/// gives the least change that halves the wait of `job`, which has `start`.
[[nodiscard]] Nearby find_nearby(Estimator& estimator, Submitter& submitter,
                                 const Submission& submission, const NewJob& job,
                                 const Start& start);

}  // namespace fairway::when
