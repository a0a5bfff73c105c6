// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include <chrono>
#include <optional>

#include "model/settings.hpp"

namespace fairway {

/// The local date on which the reset period that holds `date` began; weeks begin on Sunday.
/// Usage is due for a reset when this differs between the last reset and today. Comparing dates
/// rather than adding seconds makes daylight saving irrelevant. Empty for NONE and NOW.
[[nodiscard]] std::optional<std::chrono::local_days> period_start(ResetPeriod period,
                                                                  std::chrono::local_days date);

}  // namespace fairway
