// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <optional>

#include "engine/policy.hpp"

namespace fairway::maui {

struct PriorityReading {
    Explanation explanation;
    /// The priority that Maui itself would show.
    std::int64_t own_figure = 0;
};

/// The priority that the controller really gave, and what its reader lacks.
struct ReportedPriority {
    std::uint32_t priority = 0;
    /// Whether the policy was given the controller's saved windows.
    bool has_windows = false;
};

/// `Ranking::explain` with Maui's own figure. `ranking` must be this policy's.
///
/// With `reported`, the figure is that of the real priority and the terms add up to it: those
/// that only the controller knows become one term, which is what remains.
[[nodiscard]] PriorityReading read_priority(
    const Ranking& ranking, const Cluster& cluster, const Job& job, Time now,
    std::optional<ReportedPriority> reported = std::nullopt);

}  // namespace fairway::maui
