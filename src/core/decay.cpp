// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/decay.hpp"

#include <cmath>
#include <numbers>

namespace fairway {

double remaining_after(Seconds span, HalfLife half_life) {
    if (half_life.length <= Seconds{0} || span <= Seconds{0}) return 1;
    return std::exp2(-in_seconds(span) / in_seconds(half_life.length));
}

Usage accrued(BillingRate rate, Seconds span, HalfLife half_life) {
    if (span <= Seconds{0}) return 0;
    if (half_life.length <= Seconds{0}) return rate * in_seconds(span);
    // expm1 keeps the digits that 1 - exp() would lose over a span far below the half-life.
    const double mean_life = in_seconds(half_life.length) / std::numbers::ln2;
    return -rate * mean_life * std::expm1(-in_seconds(span) / mean_life);
}

Usage accrued(BillingRate rate, Time from, Time until, Time as_of, HalfLife half_life) {
    return accrued(rate, until - from, half_life) * remaining_after(as_of - until, half_life);
}

}  // namespace fairway
