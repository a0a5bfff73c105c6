// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <cstdint>
#include <limits>

#include "base/units.hpp"

namespace fairway::simulator {

/// Seconds since a replay began. Backfill compares every node's times for every job, and 32 bits
/// let the processor do that several nodes at once.
using Tick = std::int32_t;

inline constexpr Tick never = std::numeric_limits<Tick>::max();

/// A replay stops here, so that a tick plus a run time or a window cannot overflow.
inline constexpr Seconds longest_replay = std::chrono::years{55};

[[nodiscard]] constexpr Tick ticks(Seconds span) {
    return static_cast<Tick>(span.count());
}

/// The first multiple of `step` that is not before `time`.
[[nodiscard]] constexpr Tick rounded_up(Tick time, Tick step) {
    return (time + step - 1) / step * step;
}

}  // namespace fairway::simulator
