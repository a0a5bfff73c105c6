// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/why/rivals/rivals.hpp"

namespace fairway::why {

/// Where a job that nothing else stops stands among its rivals.
struct Turn {
    /// "it waits its turn behind 2 jobs: 5 (ana) and 6 (bo)"; empty if none is ahead.
    std::string clause;
    std::vector<std::string> details;
    JobsAhead ahead;
    /// How long until it has passed all the jobs ahead; empty if it never does, or that is unknown.
    std::optional<Seconds> first_after;
};

/// `entry` has a position and is not stuck.
[[nodiscard]] Turn explain_turn(const Inquiry& inquiry, Rivals& rivals, const QueueEntry& entry);

}  // namespace fairway::why
