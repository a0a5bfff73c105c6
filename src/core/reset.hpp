// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <chrono>
#include <optional>

#include "model/settings.hpp"

namespace fairway {

/// How far a zone's clocks are ahead of UTC at a moment.
using TimeZone = Seconds (*)(Time);

/// The local date on which the reset period that holds `date` began; weeks begin on Sunday. Empty
/// for NONE and NOW.
[[nodiscard]] std::optional<std::chrono::local_days> period_start(ResetPeriod period,
                                                                  std::chrono::local_days date);

/// When the PriorityUsageResetPeriod that holds `time` began: the first second of its first day in
/// `zone`. `no_time` for NONE and NOW.
[[nodiscard]] Time reset_boundary(ResetPeriod period, Time time, TimeZone zone);

}  // namespace fairway
