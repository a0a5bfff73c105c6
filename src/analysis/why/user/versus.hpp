// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <optional>

#include "analysis/why/difference.hpp"
#include "analysis/why/user/user.hpp"

namespace fairway::why {

/// Why one association stands above or below another.
struct VersusAnswer : Answer {
    /// On their paths, `decides` marks the level that decides between the two.
    StandingAnswer first;
    StandingAnswer second;
    std::optional<std::uint32_t> ranks_apart;
    /// What the gap is worth in a job's priority; empty if the weights are not known.
    std::optional<double> points;
    /// The wait that gains as many points; empty if none does.
    std::optional<Seconds> equal_wait;
};

[[nodiscard]] VersusAnswer compare_standings(const Inquiry& inquiry, StandingAnswer first,
                                             StandingAnswer second);

/// Compares the best association of each.
[[nodiscard]] VersusAnswer compare_people(const Inquiry& inquiry, const UserAnswer& first,
                                          const UserAnswer& second);

}  // namespace fairway::why
