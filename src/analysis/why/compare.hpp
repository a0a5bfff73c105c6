// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>
#include <vector>

#include "analysis/why/difference.hpp"
#include "analysis/why/job.hpp"

namespace fairway::why {

/// What decides between two jobs.
struct ComparisonAnswer : Answer {
    JobAnswer first;
    JobAnswer second;
    /// Empty unless both are pending and neither is held.
    std::optional<Precedence> precedence;
    /// Of `first` against `second`.
    std::vector<TermDifference> differences;
    /// How long until the one behind goes ahead, if both wait; empty if it never does.
    std::optional<Seconds> turns_after;
};

/// Compares them in a partition that both asked for, if there is one.
[[nodiscard]] ComparisonAnswer compare_jobs(const Inquiry& inquiry, const JobRecord& first,
                                            const JobRecord& second, const when::Start& first_start,
                                            const when::Start& second_start);

}  // namespace fairway::why
