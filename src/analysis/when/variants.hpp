// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <string>
#include <vector>

#include "analysis/why/inquiry.hpp"
#include "model/submission.hpp"

namespace fairway::when {

/// A request with one thing changed.
struct Variant {
    Submission submission;
    /// What makes that change for sbatch.
    std::vector<std::string> options;
};

/// Changes of one thing, from the least to the greatest. Never empty.
using Ladder = std::vector<Variant>;

/// The requests near `submission`, which makes the job `record`, the likeliest to help first.
[[nodiscard]] std::vector<Ladder> variants_of(const why::Inquiry& inquiry,
                                              const Submission& submission,
                                              const JobRecord& record);

}  // namespace fairway::when
