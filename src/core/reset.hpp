// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "model/settings.hpp"

namespace fairway {

/// How far a zone's clocks are ahead of UTC at a moment.
using TimeZone = Seconds (*)(Time);

/// When the PriorityUsageResetPeriod that holds `time` began: the first second of its first day in
/// `zone`. Weeks begin on Sunday. `no_time` for NONE and NOW.
[[nodiscard]] Time reset_boundary(ResetPeriod period, Time time, TimeZone zone);

}  // namespace fairway
