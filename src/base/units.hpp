// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <chrono>
#include <cstdint>
#include <limits>

namespace fairway {

using Seconds = std::chrono::seconds;
using Time = std::chrono::sys_seconds;

/// Billing units times seconds; with no TRESBillingWeights, CPU-seconds.
using Usage = double;
/// Billing units: the usage that a running job adds each second.
using BillingRate = double;

/// A position in one of `Cluster`'s tables.
using Index = std::uint32_t;
inline constexpr Index no_index = std::numeric_limits<Index>::max();

/// A time that has not been set, which Slurm writes as 0.
inline constexpr Time no_time{};

/// Slurm's UNLIMITED: the largest 32-bit count of minutes.
inline constexpr Seconds unlimited_time = std::chrono::minutes{0xffffffffLL};

[[nodiscard]] constexpr Time from_epoch(std::int64_t seconds) {
    return Time{Seconds{seconds}};
}
[[nodiscard]] constexpr std::int64_t to_epoch(Time time) {
    return time.time_since_epoch().count();
}
[[nodiscard]] constexpr double in_seconds(Seconds span) {
    return static_cast<double>(span.count());
}

}  // namespace fairway
