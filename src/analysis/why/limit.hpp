// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <optional>
#include <string>

#include "rules/queue_order.hpp"

namespace fairway::why {

/// A limit that a job has run into. Times are in minutes, and memory is in MB.
struct LimitReached {
    /// Such as "account lab1", "ana in lab1" or "QOS normal".
    std::string owner;
    /// sacctmgr's name for it, such as "GrpTRES".
    std::string name;
    /// Empty for a limit on jobs or on time.
    std::string tres;
    double limit = 0;
    /// Empty for a limit on each single job.
    std::optional<double> used;
    double asked = 0;
};

/// The limit behind the job's reason; empty if none that can be seen fits.
[[nodiscard]] std::optional<LimitReached> find_limit(const Snapshot& snapshot,
                                                     const QueueEntry& entry);

/// As a clause: "account lab1 has GrpTRES cpu=100, 96 are in use, and the job needs 8".
[[nodiscard]] std::string describe(const LimitReached& limit);

}  // namespace fairway::why
