// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "base/units.hpp"

namespace fairway {

/// PriorityDecayHalfLife; 0 means that usage never decays.
struct HalfLife {
    Seconds length{0};
};

/// The part of some usage that still counts after `span`: 0 to 1. A negative span counts as 0.
[[nodiscard]] double remaining_after(Seconds span, HalfLife half_life);

/// Usage still counted at the end of `span`, for a job billed at `rate` throughout it.
[[nodiscard]] Usage accrued(BillingRate rate, Seconds span, HalfLife half_life);

/// Usage still counted at `as_of`, for a job billed at `rate` from `from` until `until`.
[[nodiscard]] Usage accrued(BillingRate rate, Time from, Time until, Time as_of,
                            HalfLife half_life);

}  // namespace fairway
