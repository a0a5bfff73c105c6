// SPDX-License-Identifier: GPL-2.0-or-later
#include "core/decay.hpp"

#include "support/property.hpp"

using namespace fairway;
using namespace std::chrono;

SCENARIO(usage_counts_half_after_14_days_and_a_quarter_after_28) {
    EXPECT_NEAR(remaining_after(days{14}, {days{14}}), 0.5, 1e-15);
    EXPECT_NEAR(remaining_after(days{28}, {days{14}}), 0.25, 1e-15);
}

SCENARIO(a_period_as_long_as_the_half_life_is_charged_the_exact_integral) {
    EXPECT_NEAR(accrued(10, hours{1}, {hours{1}}), 10 * 3600 * 0.5 / std::log(2.0), 1e-9);
}

SCENARIO(half_life_zero_keeps_everything) {
    EXPECT_NEAR(remaining_after(days{1000}, {}), 1.0, 0.0);
    EXPECT_NEAR(accrued(4, Seconds{250}, {}), 1000.0, 0.0);
}

SCENARIO(time_that_runs_backwards_neither_charges_nor_inflates) {
    EXPECT_NEAR(remaining_after(hours{-5}, {hours{1}}), 1.0, 0.0);
    EXPECT_NEAR(accrued(4, hours{-5}, {hours{1}}), 0.0, 0.0);
}

PROPERTY(two_half_periods_equal_one_whole) {
    const Seconds half{*rc::gen::inRange(1, 100'000)};
    const HalfLife life{Seconds{*rc::gen::inRange(0, 3'000'000)}};
    const double before = *rc::gen::inRange(0, 1'000'000);
    const auto step = [&](double usage, Seconds span) {
        return usage * remaining_after(span, life) + accrued(7, span, life);
    };
    const double whole = step(before, 2 * half);
    RC_ASSERT(std::abs(step(step(before, half), half) - whole) <= 1e-12 * whole);
}
