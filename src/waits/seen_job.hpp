// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/units.hpp"

namespace fairway::waits {

/// CPUs, GPUs and MB of memory.
using Amounts = std::array<double, 3>;

constexpr void add_amounts(Amounts& sum, const Amounts& amounts, double times = 1) {
    for (std::size_t kind = 0; kind < sum.size(); ++kind) sum[kind] += times * amounts[kind];
}

/// All that a snapshot and a trace's past both show of a job. Nothing else reaches the model.
struct SeenJob {
    /// These three only tell jobs apart; their values mean nothing.
    Index user = 0;
    Index account = 0;
    Index qos = 0;
    /// What it asks for, or holds if it runs.
    Amounts amounts{};
    /// 0 or `unlimited_time` if it has none.
    Seconds time_limit{0};
    Time eligible = no_time;
    /// Only if it runs.
    Time start = no_time;

    /// In seconds, if it runs.
    [[nodiscard]] double wait() const { return std::max(in_seconds(start - eligible), 0.0); }
};

}  // namespace fairway::waits
